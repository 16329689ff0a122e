import inspect
import random
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import partial
from typing import get_args, get_origin, get_type_hints

import pytest

from neotoma_core import Memory, NeotomaError
from tests.promises.surface import doors

HUGE, DEEP, LOOP = 10**5000, [], []
for _ in range(5000):
    DEEP = [DEEP]
LOOP.append(LOOP)
AWKWARD = {
    "huge": HUGE,
    "deep": DEEP,
    "huge in a list": [HUGE],
    "huge in an object": {"name": HUGE},
    "object": object(),
    "loop": LOOP,
    "negative": -HUGE,
    "huge key": {HUGE: 1},
    "deep in an object": {"name": DEEP},
    "64 bits": 2**63,
    "minus one": -1,
    "none": None,
    "true": True,
    "nan": float("nan"),
    "infinite": float("inf"),
    "signalling": Decimal("sNaN"),
    "empty": "",
    "nul": "a\0b",
    "surrogate": "\ud800",
    "digits": "9" * 5000,
    "bytes": b"\xff",
    "empty list": [],
    "list of none": [None],
    "set": {1},
    "first moment": datetime.min.replace(tzinfo=UTC),
    "last day": date.max,
}
TASK = {"entity_type": "task", "title": "Paint"}
SOUND = {
    **dict.fromkeys(["entity_id", "from_id", "keep_id"], "Paint"),
    **dict.fromkeys(["text", "query", "question", "value", "actor"], "Paint"),
    **{"to_id": "Ana", "drop_id": "Sand", "entity_type": "task", "field": "title", "relation": "assignee"},
    **{"change_id": "chg_2", "source_id": "src_1", "theme_id": "thm_1", "observation_id": "obs_1", "version": 1},
    **{"records": [TASK], "observation_ids": [], "suggestion_id": "effort", "kind": "field", "schema": {"name": "pet"}},
    **{"path": "new.jsonl"},
}
SOUND_IN = {"import_file": {"path": "tasks.csv"}, "plan_add": {"field": "size"}, "plan_create": {"entity_type": "pet"}}


def public_methods():
    for door, owner in doors().items():
        part = door.partition(".")[2]
        for name, method in inspect.getmembers(owner, inspect.isfunction):
            if not name.startswith("_") and len(inspect.signature(method).parameters) > 1:
                yield pytest.param(part, name, id=f"{part}.{name}".lstrip("."))


def arguments_of(method):
    """Return the names of a method's arguments, those behind `**` too, and those of the ones that it needs."""
    names, needed = [], []
    for name, parameter in inspect.signature(method).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            hint = get_type_hints(method)[name]
            names += get_type_hints(get_args(hint)[0]) if get_origin(hint) else []
        else:
            names.append(name)
            needed += [name] * (parameter.default is parameter.empty)
    return names, needed


def faults(call, label, awkward, revision=lambda: None):
    """Yield what went wrong, other than a short refusal that stores nothing."""
    for kind, value in awkward.items():
        before = revision()
        try:
            call(value)
        except NeotomaError as error:
            if revision() != before or len(str(error)) > 6000:
                yield f"{label}={kind}: a refusal that is long, or stored something"
        except Exception as error:
            yield f"{label}={kind}: {type(error).__name__} in {inspect.trace(0)[-1].function}"


def drawn(seed):
    """Return the values in an order of their own, since one that is accepted changes what the next one meets."""
    return dict(random.Random(seed).sample(list(AWKWARD.items()), len(AWKWARD)))


@pytest.mark.parametrize(("part", "name"), list(public_methods()))
def test_any_argument_gives_a_result_or_a_refusal(memory, tmp_path, monkeypatch, part, name):
    monkeypatch.chdir(tmp_path)
    memory.store([TASK | {"effort": 3}, TASK | {"title": "Sand"}, {"entity_type": "contact", "name": "Ana"}])
    method = getattr(getattr(memory, part) if part else memory, name)
    names, needed = arguments_of(method)
    sound = {one: (SOUND | SOUND_IN.get(name, {})).get(one, "Paint") for one in needed}

    def call(argument, value):
        (tmp_path / "tasks.csv").write_text(f"title,due\nSweep {memory.revision()},2027-01-31\n")
        (tmp_path / "new.jsonl").unlink(missing_ok=True)
        method(**sound | {argument: value})

    found = [fault for one in names for fault in faults(partial(call, one), one, drawn(name + one), memory.revision)]
    assert found == []


@pytest.mark.parametrize("key", ["entity_type", "entity_id", "observed_at", "source_message", "title", "due_date", "x"])
def test_any_part_of_a_record_gives_a_result_or_a_refusal(memory, key):
    assert list(faults(lambda value: memory.store(TASK | {key: value}), key, drawn(key), memory.revision)) == []


@pytest.mark.parametrize("name", ["path", "actor", "timezone"])
def test_any_argument_opens_a_store_or_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert list(faults(lambda value: Memory(**{name: value}).close(), name, drawn(name))) == []


def test_a_long_number_is_kept_as_a_value_up_to_the_limit(memory, put):
    assert memory.get(put("task", title="Count", size=HUGE)).preserved["size"] == "1" + "0" * 5000
    with pytest.raises(NeotomaError, match="100,000 digits"):
        put("task", title="Count", size=1 << 10_000_000)
