"""The base of every result, a page of a list, and a warning."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from neotoma_core.model.values.text import Json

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


class Notice(Result):
    """A warning. Its parts are those of a `NeotomaError`, so `fix` is worded for the command line."""

    code: str
    cause: str
    fix: str = ""
    details: dict[str, Json] = Field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}" if self.fix else self.cause
