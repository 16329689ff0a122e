import json
from contextlib import closing, suppress

import orjson
import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.mcp.server import Service

TASK = {"entity_type": "task", "title": "Pack"}
GOOD = {
    "store": {"records": [TASK]},
    "link": {"from_id": "Ana", "relation": "knows", "to_id": "Bo"},
    "correct": {"entity_id": "Ana", "field": "role", "value": "CEO"},
    "delete": {"entity_id": "Bo"},
    "suggest": {"kind": "type", "entity_type": "pet", "fields": {"name": "text"}},
    "get": {"entity_id": "Ana"},
    "find": {"entity_type": "contact"},
    "search": {"query": "ana"},
    "why": {"entity_id": "Ana", "field": "name"},
    "timeline": {},
    "related": {"entity_id": "Ana"},
    "schema": {},
}
JUNK = (None, "", True, 0, 10**30, float("nan"), "😀" * 50_000, "a\0", [], [None], {"a": {"b": []}}, "[" * 3_000)


@pytest.fixture
def service(memory, put):
    put("contact", name="Ana"), put("contact", name="Bo")
    with closing(Service(memory.path, read_only=False)) as opened:
        yield opened


@pytest.fixture
def call(service):
    def checked(tool, **arguments):
        reply = service.call("sloppy", tool, arguments)
        assert max(len(json.dumps(reply)), len(orjson.dumps(reply).decode())) < 40_000
        assert reply.get("next_offset") != 0
        return reply

    return checked


@pytest.mark.parametrize("tool", GOOD)
def test_any_junk_in_any_argument_gives_a_small_reply_or_a_refusal(service, call, tool):
    assert call(tool, **GOOD[tool])
    for name in service.tools[tool].takes.model_fields:
        for junk in JUNK:
            with suppress(NeotomaError):
                call(tool, **GOOD[tool] | {name: junk})


def test_limit_of_nothing_gives_the_total_and_no_page_that_loops(call):
    assert call("find", entity_type="contact", limit=0) == {"items": [], "total": 2}


def test_empty_text_for_an_optional_argument_is_not_meant(call):
    assert call("find", entity_type="contact", where="", linked_to="", limit="")["total"] == 2
    assert call("get", entity_id="Ana", at="", field="")["fields"] == {"name": "Ana"}


def test_entity_with_huge_keys_keeps_its_fields_and_is_read_whole_in_parts(call):
    extra = {"😀" * 490 + str(n): "v" for n in range(30)}
    call("store", records=[TASK | extra])
    assert call("get", entity_id="Pack")["fields"]["title"] == "Pack"
    text, offset = "", 0
    while offset is not None:
        part = call("get", entity_id="Pack", offset=offset)
        text, offset = text + part["text"], part.get("next_offset")
    assert json.loads(text)["preserved"] == extra


def test_record_in_the_wrong_shape_is_shown_the_right_one(call):
    with pytest.raises(NeotomaError, match="records: Flat objects"):
        call("store", **TASK)
    assert "Records are flat" in call("store", records=[{"entity_type": "task", "fields": {"title": "A"}}])["notes"][-1]


def test_sort_is_not_ignored_in_silence(call):
    with pytest.raises(NeotomaError, match="cannot be sorted"):
        call("find", entity_type="contact", by="role", sort="-count")


def test_overruled_correction_does_not_say_that_it_corrected(call, memory):
    memory.correct("Ana", "role", "CTO")
    assert call("correct", **GOOD["correct"])["summary"] == "Not corrected: the owner's value stands"


@pytest.mark.parametrize("is_replaced", [True, False])
def test_no_write_is_confirmed_to_a_file_that_is_gone(call, memory, tmp_path, is_replaced):
    call("store", records=[TASK])
    memory.path.rename(tmp_path / "away.db")
    if is_replaced:
        Memory(tmp_path / "other.db").close()
        (tmp_path / "other.db").rename(memory.path)
    for tool in ("store", "find"):
        with pytest.raises(NeotomaError, match="moved, removed or replaced"):
            call(tool, **GOOD[tool])
    (tmp_path / "away.db").replace(memory.path)
    assert call("find", entity_type="task")["total"] == 1


def test_a_preserved_list_is_corrected_from_json_text(memory, call):
    reply = call("store", records=[{"entity_type": "person", "name": "Cy", "avoids": ["nuts"]}])
    assert any("If you meant contact" in note for note in reply["notes"])
    call("correct", entity_id="Cy", field="avoids", value='["milk", "soy"]')
    assert memory.get("Cy").preserved["avoids"] == ["milk", "soy"]


def test_a_message_given_by_its_role_is_the_source_of_the_other_records(call, memory):
    said = {"role": "user", "content": [{"type": "text", "text": "Ana is a tiler."}]}
    receipt = call("store", records=[said, {"entity_type": "contact", "name": "Ana", "role": "Tiler"}])
    assert memory.why("Ana", "role").observations[0].source_message == receipt["entities"][0]["id"]
