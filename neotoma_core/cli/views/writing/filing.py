"""Filing rules, and what they do."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import paging
from neotoma_core.cli.views.review import previews
from neotoma_core.cli.views.writing import receipts
from neotoma_core.model.values.text import counted
from neotoma_core.wording import Wording, approval_of, long, short

if TYPE_CHECKING:
    from neotoma_core.results import FilingPreview, FilingReceipt, FilingRule, Page, Provenance


def _where(rule: FilingRule) -> list[str]:
    named = ((text, [name for one, name in rule.names.items() if one in text]) for text in rule.where)
    return [f"{text} ({short(names[0])})" if names else text for text, names in named]


def _set(rule: FilingRule, wording: Wording) -> list[str]:
    return [f"{name}={short(wording.of_field(rule.type, name, one, rule.names))}" for name, one in rule.set.items()]


def rules(page: Page[FilingRule], wording: Wording) -> None:
    """Print each rule with its count, and then what is out of use."""
    rows = [
        (one.id, one.type, "\n".join(_where(one)), "\n".join(_set(one, wording)), f"{one.count:,}")
        for one in page.items
    ]
    terminal.table(("id", "type", "where", "set", "files"), rows, right=["files"])
    paging.total(len(rows), page.total, page.offset, "filing rule")
    for one in page.items:
        for problem in one.problems:
            terminal.line(f"Warning: {one.id}: {problem}")


def receipt(result: FilingReceipt, wording: Wording) -> None:
    """Print a change to a rule, and the rule's reach."""
    receipts.receipt(result, wording)
    terminal.line(f"{result.rule_id} files {counted(result.count, 'entity', 'entities')} so far.")


def preview(result: FilingPreview, wording: Wording) -> None:
    """Print what a rule would do."""
    fitting = counted(result.fits, "entity fits", "entities fit")
    terminal.line(f"{fitting} the conditions, and {result.count:,} would have a value from this rule.")
    if result.count < result.fits:
        terminal.line("The others keep a value of their own, or one from a later rule.")
    previews.preview(result, wording)


def behind_value(why: Provenance, rule: FilingRule, wording: Wording) -> None:
    """Print the rule that gave a value, what it matched, and who made it."""
    terminal.line(f"Rule {rule.id}: where {' and '.join(_where(rule))}, set {', '.join(_set(rule, wording))}")
    for name, value in why.matched.items():
        terminal.line(f"Matched the {name}: {long(wording.of_field(rule.type, name, value, why.names))}")
    made = f"{approval_of(rule)} by {rule.actor}, {wording.time(rule.recorded_at)}, in {rule.change_id}"
    terminal.line(f"{made}: {rule.suggestion}" if rule.suggestion else f"{made}.")
