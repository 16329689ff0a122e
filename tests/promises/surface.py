"""Lists what programs can rely on. `python tests/promises/surface.py` adds what is new to surface.txt."""

import inspect
import re
import tempfile
import typing
from pathlib import Path

from pydantic import BaseModel

import neotoma_core
from neotoma_core import Memory
from neotoma_core.cli import reference
from neotoma_core.mcp import reading, recalling, reviewing, writing
from neotoma_core.paths import ROOT
from neotoma_core.results import Matches

PINNED = Path(__file__).with_name("surface.txt")


def doors():
    """Return `Memory` and the class of each of its public parts, such as `review`."""
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "memory.db")) as memory:
        parts = {f"Memory.{name}": type(part) for name, part in vars(memory).items() if not name.startswith("_")}
    return {"Memory": Memory} | parts


def arguments(function):
    """Yield each argument with its position, if it has one, and its default."""
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        if one.kind is one.VAR_KEYWORD:
            unpacked = typing.get_args(one.annotation)
            yield "**"
            yield from (f"{key}=" for typed in unpacked for key in typed.__annotations__)
        elif one.name != "self":
            position = "" if one.kind is one.KEYWORD_ONLY else f"{place}:"
            yield position + one.name + ("" if one.default is one.empty else f"={one.default!r}")


def results(annotation, found):
    """Add the attributes of every model that an annotation leads to."""
    is_model = inspect.isclass(annotation) and issubclass(annotation, BaseModel)
    if is_model and (name := f"result {annotation.__name__}") not in found:
        found[name] = {*annotation.model_fields, *annotation.model_computed_fields}
        for field in annotation.model_fields.values():
            results(field.annotation, found)
    for part in typing.get_args(annotation):
        results(part, found)


def python():
    found = {"module neotoma_core": set(neotoma_core.__all__), "python Memory": set(arguments(Memory.__init__))}
    results(Matches, found)
    for door, kind in doors().items():
        for name, member in inspect.getmembers(kind):
            if not name.startswith("_"):
                function = getattr(member, "fget", member)
                found[f"python {door}.{name}"] = set(arguments(function))
                results(typing.get_type_hints(function)["return"], found)
    return found


def flags(command):
    positional = [one for one in command.params if one.param_type_name == "argument"]
    yield from (f"{place}:{one.name}" + "=" * (not one.required) for place, one in enumerate(positional, 1))
    for one in command.params:
        if one not in positional:
            yield from (name + "=" * (not one.required) for name in (*one.opts, *one.secondary_opts))


def present():
    """Return each subject with its parts. A part with `=` may be left out by a caller."""
    found = python() | {f"command {name}": set(flags(command)) for name, command in reference.commands()}
    for tool in (*reading.TOOLS, *recalling.TOOLS, *writing.TOOLS, *reviewing.TOOLS):
        fields = tool.takes.model_fields.items()
        found[f"tool {tool.name}"] = {name + "=" * (not field.is_required()) for name, field in fields}
        found[f"reply {tool.name}"] = set(tool.gives)
    source = "".join(path.read_text("utf-8") for path in (ROOT / "neotoma_core").rglob("*.py"))
    found["variables"] = set(re.findall(r"\bNEOTOMA_[A-Z_]+[A-Z]\b", source))
    found["pages"] = {path.stem for path in (ROOT / "pages").glob("*.py")}
    return found


def pinned():
    lines = (line.partition(" |") for line in PINNED.read_text("utf-8").splitlines())
    return {subject: set(parts.split()) for subject, _, parts in lines}


def lacking(these, those):
    """Return the subjects and parts of one listing that another does not have."""
    # An argument that a caller had to give may become one that they can leave out.
    missing = {
        subject: {part for part in parts if those.get(subject, set()).isdisjoint((part, f"{part}="))}
        for subject, parts in these.items()
    }
    return {subject: parts for subject, parts in missing.items() if parts or subject not in those}


if __name__ == "__main__":
    both = pinned()
    for subject, parts in present().items():
        both[subject] = both.get(subject, set()) | parts
    PINNED.write_text(
        "".join(" ".join([subject, "|", *sorted(both[subject])]) + "\n" for subject in sorted(both)), "utf-8"
    )
