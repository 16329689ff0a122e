"""Loads what every server of the browser tests needs, once, in the process from which they are forked."""

import gc
import importlib
import pkgutil

import altair

from neotoma_core import ui

LIBRARIES = ("streamlit.web.cli", "uvicorn", "pandas", "pyarrow")

for name in (*LIBRARIES, *(module.name for module in pkgutil.walk_packages(ui.__path__, "neotoma_core.ui."))):
    importlib.import_module(name)
altair.Chart(altair.Data(values=[])).mark_bar().to_dict()
gc.freeze()
