"""The ids that people and programs see."""

import hashlib
import re

from neotoma_core.errors import NotFound
from neotoma_core.model.values.text import clip, quoted

_ENTITY_ID = re.compile(r"ent_[0-9a-f]{16}")
_NUMBERED = {
    "chg": ("change", "`neotoma changes` lists them."),
    "src": ("source", "`neotoma sources` lists them."),
    "obs": ("observation", "`neotoma observations ENTITY` lists them."),
    "rul": ("rule", "`neotoma filing list` lists them."),
    "thm": ("theme", ""),
}


def entity_id(entity_type: str, seed: str, count: int = 1) -> str:
    """Return the id of the `count`th entity of a type that started from the same key or name."""
    return "ent_" + hashlib.sha256(f"{entity_type}\n{count}\n{seed}".encode()).hexdigest()[:16]


def is_entity_id(text: str) -> bool:
    """Tell whether text has the form of an entity's id."""
    return _ENTITY_ID.fullmatch(text) is not None


def entity_ids_in(text: str) -> list[str]:
    """Return the entities' ids that stand in a text."""
    return _ENTITY_ID.findall(text)


def suggestion_id(*subject: str) -> str:
    """Return the id of the one suggestion about a subject."""
    return "sug_" + hashlib.sha256("\n".join(subject).encode()).hexdigest()[:12]


def with_version(suggestion: str, version: str) -> str:
    """Return the id of one version of a suggestion, so that a decision on what was shown cannot reach a later one."""
    return f"{subject_of(suggestion)}_{hashlib.sha256((suggestion + version).encode()).hexdigest()[:6]}"


def subject_of(suggestion: str) -> str:
    """Return a suggestion's id without its version. Verdicts and advice go by that."""
    return "_".join(suggestion.split("_")[:2])


def change_id(number: int) -> str:
    """Return the id of a change."""
    return f"chg_{number}"


def rule_id(number: int) -> str:
    """Return the id of a filing rule."""
    return f"rul_{number}"


def observation_id(seq: int) -> str:
    """Return the id of the log entry at a position."""
    return f"obs_{seq}"


def missing(prefix: str, given: str, fix: str = "") -> NotFound:
    """Return the refusal of a change, source, observation, rule or theme that does not exist."""
    noun, listing = _NUMBERED[prefix]
    return NotFound(f"There is no {noun} {given}.", code=f"no_{noun}", fix=fix or listing, **{f"{noun}_id": given})


def number_of(given: object, prefix: str, fix: str = "") -> int:
    """Return the number in an id such as `chg_12`; the bare number is accepted too."""
    if found := re.fullmatch(rf"(?:{prefix}_)?([0-9]{{1,15}})", str(given).strip()):
        return int(found[1])
    error = missing(prefix, clip(str(given), 80), fix)
    raise NotFound(
        f"{quoted(str(given))} is not an id such as {prefix}_12.",
        code=error.code,
        fix=error.fix,
        malformed=True,
        **error.details,
    )
