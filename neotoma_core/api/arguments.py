"""Refuses an argument that is too large, or a callback that is none, before any method looks at it."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import check_size

_Class = TypeVar("_Class", bound=type)

_DATA = ("self", "records", "value")
"""Data is checked as it is made plain JSON, which keeps far longer numbers, as text."""


def with_checked_arguments(cls: _Class) -> _Class:
    """Make a class's constructor and public methods check the size of their arguments."""
    for name, method in list(vars(cls).items()):
        if name.startswith("_") and name != "__init__":
            continue
        if isinstance(method, staticmethod):
            setattr(cls, name, staticmethod(_checked(method.__func__)))
        elif inspect.isfunction(method):
            setattr(cls, name, _checked(method))
    return cls


def _checked(method: Callable[..., object]) -> Callable[..., object]:
    names = list(inspect.signature(method).parameters)

    @wraps(method)
    def checked(*args: object, **keywords: object) -> object:
        for name, given in (*zip(names, args, strict=False), *keywords.items()):
            if name not in _DATA:
                check_size(given, name)
            if name == "progress" and not (given is None or callable(given)):
                cause = "progress must be a function that takes how much is done and the total."
                raise NeotomaError(cause, code="bad_argument", argument=name)
        return method(*args, **keywords)

    return checked
