"""The `Tool` record, and the decorator that makes one from a function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from neotoma_core.api.memory import Memory
from neotoma_core.mcp.arguments import Arguments
from neotoma_core.mcp.replies import Reply

Offset = Annotated[int, Field(ge=0)]
Limit = Annotated[int, Field(ge=0)]
Effect = Literal["reads", "adds", "removes"]
Given = TypeVar("Given", bound=Arguments)

PAGED = {"items": "array", "total": "integer", "next_offset": "integer"}
WRITTEN = {"change_id": "string", "summary": "string", "queued": "boolean"}
RECEIPT = WRITTEN | {"entities": "array", "total": "integer", "held": "boolean"}


@dataclass(frozen=True)
class Tool:
    """A function over `Memory`. Its name and docstring are what agents see; `gives` types its reply's keys."""

    run: Callable[[Memory, Any], Reply]
    takes: type[Arguments]
    gives: Mapping[str, str]
    effect: Effect
    prose: Callable[[Reply], str] | None = None
    """Words a reply's text, which is otherwise its JSON."""

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def description(self) -> str:
        return " ".join((self.run.__doc__ or "").split())


def tool(
    takes: type[Given],
    gives: Mapping[str, str],
    effect: Effect = "reads",
    *,
    prose: Callable[[Reply], str] | None = None,
) -> Callable[[Callable[[Memory, Given], Reply]], Tool]:
    """Make a function a tool."""
    return lambda run: Tool(_warning_of_hidden(run) if effect == "reads" else run, takes, gives, effect, prose)


def _warning_of_hidden(read: Callable[[Memory, Given], Reply]) -> Callable[[Memory, Given], Reply]:
    """Make a tool say so whenever its answer may leave out what is hidden from the agent."""

    @wraps(read)
    def run(memory: Memory, call: Given) -> Reply:
        reply, notice = read(memory, call), memory.agents.notice()
        return reply | {"notes": [*reply.get("notes", ()), str(notice)]} if notice else reply

    return run
