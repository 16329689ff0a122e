"""The fixes for an import's refusals and warnings, in the terms of the page's boxes."""

from collections.abc import Mapping
from typing import Any

_MORE = "under “More about the file”"
_FIXES = {
    "date_order": "Choose how the file writes dates.",
    "decimal_mark": "Choose how the file writes numbers.",
    "amount_sign": "Choose what a positive amount is.",
    "no_type_given": "Choose a type, or type the name of a new one.",
    "wrong_type": "Leave “What does it hold?” empty.",
    "too_many_types": "Rename that key if it does not name the type, and choose a type.",
    "several_arrays": "Pick a type with the name of one, save each as a file of its own, or put [ ] around the whole "
    "to import it as one record.",
    "database_file": "If it is a Neotoma store or backup, start Neotoma with its path. Otherwise export the data as "
    "CSV or JSON, and import that.",
    "wrong_encoding": f"Mend that line, save the file as UTF-8, or name its encoding {_MORE}.",
    "unknown_encoding": "Give a name such as utf-8, cp1252 or shift_jis.",
    "guessed_encoding": f"If that is wrong, name its encoding {_MORE}.",
    "guessed_column": "If it is not, use “Change a column” in the preview.",
    "imported_with_others": "Drop all of those files here, or first undo that import under Changes.",
    "no_account": f"If you have several accounts or cards, name each statement's account {_MORE}.",
    "maybe_same_payments": f"If it is, undo this and give both files the same account {_MORE}.",
    "account_remembered": f"If it is another account's, import it with that one's name {_MORE}.",
    "account_unclear": f"Name its account {_MORE}.",
    "account_recognised": f"If it is another account's, undo this and name that one {_MORE}.",
}


def cause_for(code: str) -> str | None:
    """Return the page's words for a warning whose own would show ids."""
    return "This reading takes the place of the earlier import of the same file." if code == "replaces_import" else None


def fix_for(code: str, details: Mapping[str, Any]) -> str | None:
    """Return the page's fix for a refusal or a warning of an import, or None if the one that it carries will do."""
    if code in ("date_order", "decimal_mark") and "proven" in details:
        return "Choose the other answer, or mend that cell."
    if code == "no_type_given" and details.get("likely"):
        return f"It looks like {' or '.join(details['likely'])}. Choose its type."
    return _FIXES.get(code)
