import importlib
import pkgutil
import warnings

import pytest

import neotoma_core


def test_every_module_imports():
    names = [one.name for one in pkgutil.walk_packages(neotoma_core.__path__, "neotoma_core.")]
    assert len([importlib.import_module(name) for name in names if not name.endswith("__main__")]) > 300


def test_a_deprecation_that_our_code_causes_is_an_error():
    with pytest.raises(DeprecationWarning):
        warnings.warn_explicit("old", DeprecationWarning, "database.py", 1, module="neotoma_core.store.file.database")
