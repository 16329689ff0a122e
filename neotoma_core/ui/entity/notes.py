"""A note's Markdown as HTML. It is built from the parser's tokens by `tag`, so no text of the note is ever markup."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from neotoma_core import Memory
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.types import text_key
from neotoma_core.model.vault.markdown import WIKILINK, as_shown, target_of
from neotoma_core.model.vault.names import Use, cited_as, names_in
from neotoma_core.results import Entity, Relative
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display
from neotoma_core.ui.entity.travel import When
from neotoma_core.ui.markup import Content, Html, joined, tag

_LONGEST, _LINKS, _DEEPEST = 50_000, 1_000, 40
_CHECKBOX = re.compile(r"^\[([ xX/-])\] ")
_BOXES = {"x": "☑", "X": "☑", "-": "☒"}
_OUTSIDE = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE)
# The page's own headings go down to the third level.
_ELEMENTS = {"h1": "h4", "h2": "h5", "h3": "h6", "h4": "h6", "h5": "h6"}

Resolve = Callable[[str], str | None]


def text_of(entity: Entity) -> str:
    """Return an entity's Markdown, which only a note has."""
    words = entity.fields.get("text") if entity.type == "note" else None
    return words if isinstance(words, str) else ""


def body_of(note: Entity) -> str:
    """Return a note's Markdown without the heading that is its title."""
    first, _, rest = text_of(note).lstrip().partition("\n")
    return rest if first.strip() == f"# {note.name}" else text_of(note)


def formatted(note: Entity, when: When, display: Display) -> Html:
    """Return a note's text, in which each wikilink leads to the linked entity that it names."""

    @cache
    def addresses() -> dict[str, str]:
        linked = cached(display.memory, Memory.neighbours, note.id, at=when.observed, known_at=when.known, limit=_LINKS)
        cited = {one.id: one for page in linked.types.values() for one in page.items if _is_target(one)}
        found: dict[str, str] = {}
        for one in cited.values():
            # A wikilink to the note about a person links to both, and leads to the person.
            about = display.memory.related(one.id, relation="about").items if one.type == "note" else []
            subjects = [other for other in about if other.id in cited and other.type != "note"]
            found |= dict.fromkeys(_names(one, display), when.address_of(subjects[0] if len(subjects) == 1 else one))
        return found

    def resolve(target: str) -> str | None:
        return addresses().get(cited_as(target).name)

    return markdown(body_of(note), resolve)


def _is_target(neighbour: Relative) -> bool:
    return any(link.to_id == neighbour.id for link in neighbour.links)


def _names(entity: Entity, display: Display) -> list[str]:
    """Return the names by which a wikilink reaches an entity."""
    values, lens = Snapshot(entity.fields, entity.preserved, {}, {}), Lens(entity.type, display.schema(entity.type))
    return [text_key(entity.name), *(one.name for one in names_in(values, lens) if one.use < Use.CITED)]


def markdown(source: str, resolve: Resolve) -> Html:
    """Return Markdown as HTML. An image is only named, and a link goes to the web, to mail or to an entity."""
    left_out = len(source) - _LONGEST
    rest = tag("p.muted", f"… and {left_out:,} more characters") if left_out > 0 else None
    return tag("div.prose", _built(_parser().parse(source[:_LONGEST]), resolve), rest, dir="auto")


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    return parser


def _wikilink(state: StateInline, silent: bool) -> bool:
    if not (found := WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("wikilink", "a", 0)
        token.info, token.content = target_of(found), as_shown(found[0])
    state.pos = found.end()
    return True


def _built(tokens: Sequence[Token], resolve: Resolve) -> list[Content]:
    """Turn a flat run of tokens into elements, with a stack, since emphasis can be nested without limit."""
    opened: list[Token] = []
    contents: list[list[Content]] = [[]]
    for token in tokens:
        if token.nesting > 0:
            opened.append(token)
            contents.append([])
        elif token.nesting < 0:
            inside, opening = joined(None, contents.pop()), opened.pop()
            contents[-1].append(inside if opening.hidden or len(opened) > _DEEPEST else _element(opening, inside))
        else:
            starts_item = [one.type for one in opened[-2:]] == ["list_item_open", "paragraph_open"] and not contents[-2]
            contents[-1].append(_leaf(token, resolve, starts_item))
    return contents[0]


def _element(opening: Token, inside: Html) -> Html:
    if opening.tag == "a":
        href = str(opening.attrs.get("href", ""))
        if not _OUTSIDE.match(href):
            return inside
        return tag("a.outside", inside, href=href, title=href, target="_blank", rel="noopener noreferrer")
    start = opening.attrs.get("start")
    element = tag(_ELEMENTS.get(opening.tag, opening.tag), inside, start=None if start is None else str(start))
    return tag("div.scroll", element) if opening.tag == "table" else element


def _leaf(token: Token, resolve: Resolve, starts_item: bool) -> Content:
    match token.type:
        case "inline":
            children, box = token.children or [], None
            if (
                starts_item
                and children
                and children[0].type == "text"
                and (found := _CHECKBOX.match(children[0].content))
            ):
                children[0].content, box = (
                    children[0].content[found.end() :],
                    tag("span.box", _BOXES.get(found[1], "☐")),
                )
            return box, _built(children, resolve)
        case "wikilink":
            href = resolve(token.info)
            return tag("a", token.content, href=href) if href else tag("span.unlinked", token.content)
        case "image":
            return tag("span.muted", f"[Image: {token.content or token.attrs.get('src', '')}]")
        case "code_inline":
            return tag("code", token.content)
        case "fence" | "code_block":
            return tag("pre", tag("code", token.content))
        case "hr":
            return tag("div.rule", role="separator")
        case "softbreak" | "hardbreak":
            return "\n"
    return token.content


def plain(source: str) -> str:
    """Return the words of some Markdown, without its marks."""
    parts = (token.children or [token] for token in _parser().parse(source))
    lines = ("".join(" " if one.type.endswith("break") else one.content for one in part) for part in parts)
    return " ".join(_CHECKBOX.sub(lambda box: _BOXES.get(box[1], "☐") + " ", line) for line in lines if line)
