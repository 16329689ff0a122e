"""What a receipt must add to be true: entities that were created, and values that did not take effect."""

from collections.abc import Iterable, Iterator

from neotoma_core import wording
from neotoma_core.model.schema.lens import UNRESOLVED
from neotoma_core.results import Outcome
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import Content, text


def created(one: Outcome) -> Content:
    """Return that an entity was created."""
    return "Created the ", text(one.type.replace("_", " ")), " ", mention(one.id, one.name), "."


def not_taken(outcomes: Iterable[Outcome], display: Display) -> Iterator[Content]:
    """Yield a sentence for each value that was written, but that its field does not show."""
    for one in outcomes:
        unfit = [name for name in one.preserved if name in display.fields(one.type)]
        unlinked = [name for name in unfit if one.reasons.get(name) == UNRESOLVED]
        for names, what in (
            (unlinked, "is kept as text, without a link"),
            ([name for name in unfit if name not in unlinked], "does not fit its field, so it is preserved as typed"),
            (one.overruled, "keeps your pinned correction"),
            (one.superseded, "keeps its value by the field's rule; correct it to overrule that"),
        ):
            yield from ((text(wording.label(name)), f" {what}.") for name in names)
