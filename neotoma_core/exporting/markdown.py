"""An entity as a Markdown file that links to the files of others."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, as_text, slug
from neotoma_core.model.values.types import elements
from neotoma_core.results import Entity, Mention

# An underscore inside a word and an ampersand before a space are no markup, and read better bare.
_INLINE = re.compile(r"[\\`*\[\]<>#|$~]|&(?! )|(?<![^\W_])_|_(?![^\W_])")
_BLOCK = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=]))")
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def file_name(text: str) -> str:
    """Return text as a name that every file system takes."""
    name = slug(text).encode()[:200].decode(errors="ignore")
    return f"{name}_" if _DEVICES.fullmatch(name) else name


def path_of(entity: Mention) -> str:
    """Return an entity's file, which its id keeps apart from those of its namesakes."""
    stem = "-".join(filter(None, (file_name(entity.name[:40]), entity.id)))
    return f"{file_name(entity.type)}/{stem}.md"


def _literal(value: Json) -> str:
    first, *rest = (_INLINE.sub(r"\\\g<0>", line.strip()) for line in re.split(r"\r\n?|\n", as_text(value)))
    # The first line follows a label, so only the others can start a list or underline a heading.
    return "  \n  ".join([first, *(_BLOCK.sub(r"\1\\", line) for line in rest)])


def _link(other: Mention) -> str:
    return f"[{_literal(other.name)}](../{quote(path_of(other))})"


def page(entity: Entity, lens: Lens, links: Iterable[tuple[str, bool, Mention]]) -> str:
    """Return an entity's file. Each link is a relation, whether it leads away from the entity, and its other end."""
    links = list(links)
    targets = {other.id: other for _, _, other in links}
    lines = ["---", f"id: {entity.id}", f'type: "{entity.type}"', "---", "", f"# {_literal(entity.name)}"]
    lines += [""] if entity.fields else []
    for name, value in entity.fields.items():
        field = lens.fields[name]
        parts = elements(value) if field.list else [value]
        if field.type == "ref":
            shown = [_link(targets[one]) if one in targets else _literal(entity.names.get(one, one)) for one in parts]
        else:
            shown = list(map(_literal, parts))
        lines.append(f"- **{_literal(name)}**: {', '.join(shown)}")
    sections = {
        "Preserved": [f"- **{_literal(name)}**: {_literal(value)}" for name, value in entity.preserved.items()],
        "Links": [
            f"- **{_literal(how)}**: {_link(other)}" for how, out, other in links if out and how not in entity.fields
        ],
        "Linked from": [f"- {_link(other)} ({_literal(how)})" for how, out, other in links if not out],
    }
    for heading, items in sections.items():
        lines += ["", f"## {heading}", "", *items] if items else []
    return "\n".join(lines) + "\n"
