"""Words the core's refusals for the pages, from their codes and details, with links in place of commands."""

from collections.abc import Callable
from functools import partial
from typing import Any

from neotoma_core import NeotomaError, Notice
from neotoma_core.model.values.text import quoted
from neotoma_core.ui import address
from neotoma_core.ui.markup import Content, Html, joined, tag, text

Details = dict[str, Any]


def _to(words: str, page: str, **parameters: address.Value) -> Html:
    return tag("a", words, href=address.to(page, **parameters))


def _its_page(about: Details) -> Html:
    return _to("its page", "entity", id=about["entity_id"])


def _change(words: str, change_id: str) -> Html:
    return _to(words, "sources", change=change_id)


def _search() -> Html:
    return _to("the search on Home", "")


def _preserved(about: Details) -> Content:
    if about["rejected"]:
        return "Its suggestion was rejected; ", _search(), " still finds the values."
    return "A suggestion to admit it waits in ", _to("Review", "review", id=about["suggestion_id"]), "."


def _missing(noun: str, about: Details) -> Content:
    if about.get("malformed"):
        return text(quoted(about[f"{noun}_id"])), " names nothing here."
    return f"There is no such {noun}."


def _namesakes(about: Details) -> Content:
    options = ((_to("this one", "entity", id=one["id"]), " (", text(one["detail"]), ")") for one in about["choices"])
    more = " and more" if about.get("more") else None
    return text(quoted(about["name"])), " names several entities: ", joined(", ", options), more, "."


def _suggestions(about: Details) -> Content:
    pairs = zip(about["choices"], about["titles"], strict=True)
    return "That names several suggestions: ", joined(", ", (_to(title, "review", id=one) for one, title in pairs)), "."


CAUSES: dict[str, Callable[[Details], Content]] = {
    "no_entity": lambda d: "No entity has that id." if "entity_id" in d else None,
    "entity_undone": lambda d: "Nothing is left of that entity: what made it was undone.",
    "ambiguous_name": _namesakes,
    "several_suggestions": _suggestions,
    "several_fit": lambda d: "Several fit equally well.",
    "which_target": lambda d: ("This may be ", joined(" or ", map(text, d["titles"])), "."),
    "no_change": partial(_missing, "change"),
    "no_rule": partial(_missing, "rule"),
    "no_source": partial(_missing, "source"),
    "no_observation": partial(_missing, "observation"),
    "busy": lambda d: (
        "Your memory is busy with a long operation, so this was not done. "
        "What you entered is still here: try again once that has ended."
    ),
    "undo_setup": lambda d: "That change set up the store and cannot be undone.",
    "undo_erase": lambda d: "That change erased an entity, and cannot be undone. Only an earlier backup still has it.",
    "already_undone": lambda d: (_change("That change", d["change_id"]), " is already undone."),
    "undo_blocked": lambda d: (
        (_change("That change", d["change_id"]), " cannot be undone, because ", _change("a later one", d["blocker"])),
        (" (", text(d["summary"]), ") builds on it."),
    ),
    "base_undone": lambda d: (
        (_change("That change", d["change_id"]), " builds on ", _change("an earlier one", d["base"])),
        ", which is undone. Bring that back first.",
    ),
}
"""By code, the causes whose own sentence names an id or a path. None keeps that sentence."""

FIXES: dict[str, Callable[[Details], Content]] = {
    # Entities
    "no_entity": lambda d: ("Look for it with ", _search(), "."),
    "entity_undone": lambda d: ("See ", _to("Sources", "sources"), "."),
    "ambiguous_name": lambda d: "Open the one you mean.",
    "deleted": lambda d: ("Bring it back on ", _its_page(d), "."),
    "no_element": lambda d: ("See ", _its_page(d), "."),
    "no_link": lambda d: ("See ", _its_page(d), "."),
    "no_observation": lambda d: ("See ", _its_page(d) if "entity_id" in d else "the entity's page", "."),
    "bad_split": lambda d: ("See ", _its_page(d), "."),
    "not_a_ref": lambda d: "Add a link on the entity's page instead.",
    "owner_not_contact": lambda d: "Choose a contact.",
    # Schemas and suggestions
    "no_type": lambda d: (_to("Browse", "browse"), " shows the types."),
    "no_schema": lambda d: ("Approve its suggestion in ", _to("Review", "review"), "."),
    "bad_schema": lambda d: ("For an example, see ", _to("the schema of tasks", "schemas", type="task"), "."),
    "date_order": lambda d: "Choose above how to read it.",
    "field_preserved": _preserved,
    "none_named": lambda d: (_to("The queue", "review"), " lists them."),
    "no_suggestion": lambda d: (_to("The queue", "review"), " lists those that are."),
    "which_target": lambda d: "Choose under “File under”, or reject it.",
    "several_suggestions": lambda d: "Open the one you mean.",
    "stale_suggestion": lambda d: ("Look at ", _to("the new one", "review", id=d["suggestion_id"]), "."),
    "no_rejected_suggestion": lambda d: (_to("The history", "review", view="history"), " lists them."),
    "no_decision": lambda d: (_to("The history", "review", view="history"), " lists them."),
    "several_decided": lambda d: (_to("The history", "review", view="history"), " lists them."),
    "several_rejected": lambda d: (_to("The history", "review", view="history"), " lists them."),
    "already_rejected": lambda d: ("To decide again, reopen it in ", _to("the history", "review", view="history"), "."),
    "already_approved": lambda d: ("To take that back, undo it in ", _to("Sources", "sources"), "."),
    "several_fit": lambda d: "Choose it above.",
    "counted_twice": lambda d: (
        _to(
            f"Settle {'it' if d['count'] == 1 else 'the first'} in Review",
            "review",
            id=d["suggestion_ids"][0],
        ),
        ".",
    ),
    "no_model": lambda d: (
        ("Connect any OpenAI-compatible server in ", _to("Settings", "settings")),
        ". If it needs a key, put that in NEOTOMA_LLM_KEY.",
    ),
    "needs_consent": lambda d: ("See the preview in ", _to("Ask a model", "review", view="adviser"), ", and agree."),
    "no_rule": lambda d: (_to("Filing", "filing"), " lists them."),
    # Recall
    "left_out": lambda d: "Raise the budget.",
    "folded": lambda d: (_to("The search on Home", ""), " lists them all."),
    "not_consolidated": lambda d: (_to("Consolidate", "ask", view="themes"), "."),
    "model_not_downloaded": lambda d: (_to("Consolidate", "ask", view="themes"), " downloads it."),
    # Changes
    "no_change": lambda d: (_to("Sources", "sources"), " lists them."),
    "no_source": lambda d: (_to("Files", "sources", view="files"), " lists them."),
    "undo_setup": lambda d: ("Change a type in ", _to("Schemas", "schemas"), "."),
    "already_undone": lambda d: ("To bring it back, ", _change("take back its undo", d["undone_by"]), "."),
    "undo_blocked": lambda d: (_change("Undo the later one", d["blocker"]), " first."),
    # The store
    "needs_rebuild": lambda d: ("Run “rebuild” in ", _to("Settings", "settings", view="checks"), "."),
    "damaged": lambda d: (
        ("Keep a copy of the store, then run “verify” in ", _to("Settings", "settings", view="checks")),
        " or go back to a backup.",
    ),
    "not_a_store": lambda d: "Start Neotoma again with the path of another file.",
    "store_not_empty": lambda d: "Start Neotoma with the path of a new store, and import it there.",
}
"""By code, the fixes whose own sentence names a command, a flag or an id."""


def explained(error: NeotomaError | Notice) -> Content:
    """Return the cause and the fix of a refusal or a warning, in the terms of the pages."""
    # Imported here, since the import form shows its refusals through this module.
    from neotoma_core.ui.importing.wording import fix_for

    code, about = error.code, error.details
    cause = (CAUSES[code](about) if code in CAUSES else None) or text(error.cause)
    fix = FIXES[code](about) if error.fix and code in FIXES else fix_for(code, about) or error.fix
    return error.context if isinstance(error, NeotomaError) else None, joined(" ", [cause, fix])
