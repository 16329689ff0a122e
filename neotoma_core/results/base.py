"""The base of every result, and a page of a list."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

Item = TypeVar("Item")


class Result(BaseModel):
    """The base of every result."""

    # Validators are built on first use, which keeps the command's start quick.
    model_config = ConfigDict(defer_build=True)


class Page(Result, Generic[Item]):
    """Part of a list, with the exact size of the whole."""

    items: list[Item]
    total: int
    offset: int = 0
