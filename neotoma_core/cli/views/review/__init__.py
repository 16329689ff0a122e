"""Suggestions, and the decisions on them."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import agents, paging
from neotoma_core.model.values.text import Json, clip, counted
from neotoma_core.wording import Wording, long, short

if TYPE_CHECKING:
    from neotoma_core.results import Advice, Confidence, Decision, Page, Promoted, ProposedFiling, Suggestion

NEXT = "Look with `neotoma review show ID` or `preview ID`, then `approve` or `reject`."


def suggestions(page: Page[Suggestion], wording: Wording) -> None:
    """Print the review queue."""
    table(page.items, wording)
    paging.total(len(page.items), page.total, page.offset, "pending suggestion")
    if page.items:
        terminal.line(NEXT)


def table(cards: Sequence[Suggestion], wording: Wording) -> None:
    """Print suggestions a row each, with any advice under the title."""
    rows = [
        (one.id, one.kind, f"{one.impact:,}", _score(one.confidence), _summary(one), _samples(one, wording))
        for one in cards
    ]
    terminal.table(
        ("id", "kind", "entities", "confidence", "suggestion", "values"), rows, right=["entities", "confidence"]
    )


def _score(confidence: Confidence) -> str:
    return f"{confidence.score:.2f}" if confidence.looked_at else "no data"


def _author(advice: Advice) -> str:
    about = filter(None, (advice.origin, advice.model, advice.demo and "demo data"))
    return f"{advice.by} ({', '.join(map(str, about))})"


def _summary(one: Suggestion) -> str:
    advice = [
        f"from {_author(said)}" if said.summary == one.title else f"{_author(said)}: {short(said.summary, 50)}"
        for said in one.advice
    ]
    return "\n".join([short(one.title, 200), *advice])


def _worded(one: Suggestion, value: Json, wording: Wording) -> str:
    return wording.of_field(one.entity_type, (one.field or "") if one.kind == "conflict" else "", value)


def _samples(one: Suggestion, wording: Wording) -> str:
    texts = dict.fromkeys(short(_worded(one, sample.value, wording), 24) for sample in one.samples)
    return "; ".join(list(texts)[:3])


def card(one: Suggestion, wording: Wording) -> None:
    """Print a suggestion with its evidence and the advice on it."""
    from neotoma_core.model.schema.evolution import kind_of

    terminal.line(one.title)
    terminal.line(f"{one.id}, {one.kind}, from {'a rule' if one.origin == 'rule' else _author(one.advice[0])}")
    terminal.line(one.reason)
    if one.write:
        agents.quotes(one.write.messages)
        if one.write.given:
            terminal.line(f"It was given: {clip(one.write.given, 2_000)}")
        terminal.line(
            f"Said {wording.time(one.write.said_at)}. See what it does with `neotoma review preview {one.id}`."
        )
        return
    terminal.line(_parts(one.confidence, one.kind))
    if one.kind == "conflict" and one.choices:
        terminal.line(f"To take the other value, approve with --onto {shlex.quote(one.choices[1])}.")
    if one.type_definition and not one.onto:
        terminal.line()
        terminal.table(("field", "type"), [(name, kind_of(f)) for name, f in one.type_definition.fields.items()])
    if one.kind == "duplicate":
        _side_by_side(one, wording)
    elif one.filing:
        _filing(one, one.filing)
    elif one.samples:
        terminal.line()
        rows = [
            (s.entity_id, short(s.entity_name, 40), short(_worded(one, s.value, wording), 200), s.note, str(s.source))
            for s in one.samples
        ]
        terminal.table(("id", "name", "value", "note", "source"), rows)
    for advice in one.advice:
        if (advice.by, advice.summary) == (one.by, one.title):
            continue
        terminal.line()
        terminal.line(f"Advice from {_author(advice)}: {advice.summary}")
        if description := advice.edits.get("description"):
            terminal.line(f"  Description: {description}")
        if advice.reason and advice.reason != one.reason:
            terminal.line(f"  Why: {advice.reason}")
        if advice.confidence != one.confidence:
            terminal.line(f"  {_parts(advice.confidence, one.kind)}")
    for ruled in one.replaces:
        terminal.line(f"It stands in for the rule's {ruled.id}, which you can approve instead: {ruled.title}")
    if one.origin == "rule" and any(advice.edits for advice in one.advice):
        terminal.line("To take the advice, pass --advice to `neotoma review preview` or `approve`.")


def _parts(confidence: Confidence, kind: str) -> str:
    if not confidence.looked_at:
        return "No values speak for it yet."
    parts = [counted(confidence.entities, "entity", "entities"), counted(confidence.sources, "source")]
    if kind == "duplicate":
        parts.append(f"a match of {confidence.share:.0%} by name and keys")
    elif kind not in ("conflict", "fact", "filing"):
        whole = round(confidence.share * confidence.looked_at)
        parts.append(f"{whole:,} of {counted(confidence.looked_at, 'value')} read without loss")
    elif kind != "filing" and confidence.share < 1:
        parts.append("the value itself is not in the quote")
    return f"Confidence {_score(confidence)}: {', '.join(parts)}."


def _filing(one: Suggestion, filing: ProposedFiling) -> None:
    terminal.line()
    terminal.table(
        ("written as", "records"), [(short(v.value, 80), f"{v.count:,}") for v in one.values], right=["records"]
    )
    terminal.line()
    rules = [(rule.entity_type, long("\n".join(rule.where)), rule.field) for rule in filing.rules]
    terminal.table(("rule for", "where", "sets"), rules)
    if filing.category:
        terminal.line(f"The category is {filing.category}{', as in an earlier rule' * (one.origin == 'rule')}.")
    if others := [pair for pair in filing.labels.items() if pair[0] != filing.target]:
        terminal.line()
        terminal.table(("id", "or" if filing.target or filing.new_company else "may be"), others)
        terminal.line(f"To choose, run `neotoma review approve {one.id} --onto ID`.")


def _side_by_side(one: Suggestion, wording: Wording) -> None:
    sides = [wording.memory.get(entity.id) for entity in one.entities]
    values = [side.preserved | side.fields for side in sides]
    rows = [["id", *(side.id for side in sides)], ["first source", *(str(sample.source) for sample in one.samples)]]
    for name in {**values[0], **values[1]}:
        rows.append(
            [name, *(long(wording.of_field(one.entity_type, name, v[name])) if name in v else "" for v in values)]
        )
    terminal.line()
    terminal.table(("", "kept", "merged into it"), rows)


def decisions(page: Page[Decision], wording: Wording) -> None:
    """Print the verdicts so far."""
    rows = [
        (
            one.change_id,
            wording.time(one.recorded_at),
            one.actor,
            one.verdict + (" (undone)" if one.undone else "" if one.standing else " (replaced)"),
            one.suggestion_id,
            short(one.title, 200),
            short(one.reason, 200),
        )
        for one in page.items
    ]
    terminal.table(("change", "when", "by", "verdict", "id", "suggestion", "reason"), rows)
    paging.total(len(rows), page.total, page.offset, "decision")


def promoted(result: Promoted, wording: Wording) -> None:
    """Print what the promotion rule did, and what it left to the owner."""
    terminal.line(
        f"{result.change_id}: Promoted {counted(result.total, 'field')}" if result.change_id else "No field qualifies."
    )
    rows = [(f"{one.entity_type}.{one.field}", one.field_type or "", f"{one.impact:,}") for one in result.items]
    terminal.table(("field", "type", "entities"), rows, right=["entities"])
    if result.held_back:
        terminal.line()
        terminal.table(("held back", "because"), list(result.held_back.items()))
