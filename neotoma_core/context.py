"""Gives a context variable a value for the length of a block."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

_Value = TypeVar("_Value")


@contextmanager
def set_to(variable: ContextVar[_Value], value: _Value) -> Iterator[None]:
    """Run a block in which a variable has a value. It has its earlier one again afterwards."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
