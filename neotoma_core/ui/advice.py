"""Rewords the store's messages, which name commands, flags and ids, as plain words and the pages that they point to."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Piece(NamedTuple):
    """Some words of a message, with the page that they lead to, if any."""

    words: str
    page: str | None = None
    query: str = ""


_LINK = re.compile(r"\[([^]]+)\]\(/(\w*)\??([^)]*)\)")

# In a replacement, [words](/page?query) is a link. What one rule has matched, the later ones leave alone.
_RULES = (
    (r'type = "choice" and choices go together', "a choice field needs its choices"),
    (r'("[^"]*")', r"\1"),  # Quotation marks hold the owner's own text.
    # Importing
    (r"with --(day|month|decimal)-(\w+)\. Pass --(\w+)-(\w+)", r'as "\1 \2". Choose "\3 \4"'),
    (r"[Pp]ass --day-first or --month-first", "Choose how the file writes dates"),
    (r" \(--account\)", " under “More about the file”"),
    (r"[Pp]ass --decimal-point or --decimal-comma", "Choose how the file writes numbers"),
    (r"Pass --type with a new type's name, or one of: .*", "Choose a type, or type the name of a new one."),
    (r": pass --type \S+ if so, or another type's name", ". Choose its type"),
    (r"([Pp])ass --type with the name", r"\1ick a type with the name"),
    (r"pass --type", "choose a type"),
    (r"pass --encoding NAME", "name its encoding"),
    (r"Pass --encoding with a name", "Give a name"),
    # Entities
    (r"Look (?:it up|for it) with `neotoma search`(?:, and use its id)?", "Look for it with [the search on Home](/)"),
    (r"`neotoma search` still finds", "[the search on Home](/) still finds"),
    (r"No entity has the id ent_\w+", "No entity has that id"),
    (r"Nothing is left of ent_\w+", "Nothing is left of that entity"),
    (r"with `neotoma restore (ent_\w+)`", r"on [its page](/entity?id=\1)"),
    (r"`neotoma (?:get|related|observations) (ent_\w+)`", r"[its page](/entity?id=\1)"),
    (r"`neotoma observations ENTITY`", "The entity's page"),
    (r"Use `neotoma link`", "Add a link on the entity's page instead"),
    (r"\b(ent_[0-9a-f]{16}) \(", r"[this one](/entity?id=\1) ("),
    (r"Use the id of the one you mean", "Open the one you mean"),
    (r"owner_id must be a contact", "The owner must be a contact"),
    # Schemas and suggestions
    (r"`neotoma schema list` shows", "[Browse](/browse) shows"),
    (r"`neotoma schema show task` prints", "[the schema of tasks](/schemas?type=task) is"),
    (r"with `neotoma schema apply`", "in [Schemas](/schemas)"),
    (r"`neotoma review pending` lists", "[The queue](/review) lists"),
    (r"`neotoma review decisions` lists their ids", "[The history](/review?view=history) lists them"),
    (r"run `neotoma review reopen [^`]+`", "reopen it in [the history](/review?view=history)"),
    (r"is pending: `neotoma review approve ([^`]+)`", r"waits in [Review](/review?id=\1)"),
    (r"Its suggestion sug_\S+ was", "Its suggestion was"),
    (
        r"^sug_\S+ is stale: later writes have made it (\S+)",
        r"Later writes have changed [this suggestion](/review?id=\1)",
    ),
    (r"^sug_\S+ was already", "This suggestion was already"),
    (r"`neotoma settings set [^`]*`", "[Settings](/settings)"),
    (r"`neotoma review suggest --dry-run`", "the preview in [Ask a model](/review?view=adviser)"),
    (r"agree once with `--allow-remote`", "agree there"),
    # Changes
    (r"\b(chg_\d+) cannot be undone, because", r"[That change](/sources?change=\1) cannot be undone, because"),
    (r"^ (chg_\d+) \(", r" [a later one](/sources?change=\1) ("),
    (r"Undo (chg_\d+) first", r"[Undo the later one](/sources?change=\1) first"),
    (r"\b(chg_\d+) is already undone", r"[That change](/sources?change=\1) is already undone"),
    (r"back, undo (chg_\d+)", r"back, [take back its undo](/sources?change=\1)"),
    (r"\b(chg_\d+) builds on", r"[That change](/sources?change=\1) builds on"),
    (r"^ (chg_\d+), which is undone", r" [an earlier one](/sources?change=\1), which is undone"),
    (r"\bchg_\d+ set up the store", "That change set up the store"),
    (r"There is no (change|source) (?:chg|src)_\d+", r"There is no such \1"),
    (r" is not an id such as (?:chg|src|obs)_12", " names nothing here"),
    (r"Undid chg_\d+: ", "Undid: "),
    (r"Undid the undo chg_\d+", "Took back an undo"),
    (r"^Merged ent_\w+ into", "Merged a duplicate into"),
    (r"`neotoma changes`", "[Sources](/sources)"),
    (r"`neotoma sources`", "[Files](/sources?view=files)"),
    # The store
    (r"([Rr])un `neotoma (verify|rebuild)`", r"\1un “\2” in [Settings](/settings?view=checks)"),
    (r"Choose another path with --db or NEOTOMA_DB", "Start Neotoma again with the path of another file"),
)


def pieces(message: str) -> list[Piece]:
    """Return a message of the store in the words of the pages."""
    parts: list[str | Piece] = [message]
    for pattern, replacement in _RULES:
        parts = [new for part in parts for new in _apply(pattern, replacement, part)]
    return [Piece(part) if isinstance(part, str) else part for part in parts if part]


def _apply(pattern: str, replacement: str, part: str | Piece) -> Iterator[str | Piece]:
    if isinstance(part, Piece):
        yield part
        return
    end = 0
    for found in re.finditer(pattern, part):
        yield part[end : found.start()]
        # The replacement is split before it is filled in, so that no stored text can become a link.
        first, *rest = _LINK.split(replacement)
        yield Piece(found.expand(first))
        for words, page, query, after in zip(*[iter(rest)] * 4, strict=True):
            yield from (Piece(words, page, found.expand(query)), Piece(found.expand(after)))
        end = found.end()
    yield part[end:]


def plain(message: str) -> str:
    """Return a message of the store without the ids and flags of the command line."""
    return "".join(piece.words for piece in pieces(message))
