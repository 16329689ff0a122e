"""Caches the results of slow reads until the store changes."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar, cast

import streamlit as st

from neotoma_core import Memory

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


def cached(
    memory: Memory,
    read: Callable[Concatenate[Memory, _Arguments], _Answer],
    /,
    *args: _Arguments.args,
    **kwargs: _Arguments.kwargs,
) -> _Answer:
    """Return `read(memory, ...)`, which all tabs share and so must not be changed."""
    return cast(_Answer, _kept(key_of(memory, read, args, kwargs), lambda: read(memory, *args, **kwargs)))


def key_of(memory: Memory, read: Callable[..., object], args: object, kwargs: object) -> str:
    """Return what tells a read apart from others, and from the same read of a changed store."""
    state = str(memory.path), memory.revision(), memory.timezone.key
    return ascii((state, read.__module__, read.__qualname__, args, kwargs))


@st.cache_resource(max_entries=64, show_spinner=False)
def _kept(key: str, _read: Callable[[], object]) -> object:
    return _read()
