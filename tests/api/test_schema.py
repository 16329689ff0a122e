from datetime import UTC, date, datetime
from decimal import Decimal

import pytest


@pytest.fixture
def define(memory):
    """Give the type `thing` a name and one field, `x`."""
    return lambda **field: memory.schemas.apply(
        {"name": "thing", "name_field": "name", "fields": {"name": {"type": "text"}, "x": field}}
    )


@pytest.mark.parametrize("value", ["kayaking", ["chess", "kayaking"], {"summer": {"sport": "kayaking"}, "hours": 2.5}])
def test_undeclared_field_is_reported_readable_searchable_and_queued(memory, write, names, suggested, value):
    outcome = write("contact", name="Ida", hobby=value)
    assert outcome.preserved == ["hobby"]
    ida = memory.get(outcome.id)
    assert (ida.fields, ida.preserved) == ({"name": "Ida"}, {"hobby": value})
    assert ida.reasons["hobby"]
    assert names(memory.search("kayaking")) == ["Ida"]
    assert [(one.origin, one.entity_type, one.field) for one in suggested("field")] == [("rule", "contact", "hobby")]


def test_promoted_fields_add_up_and_keep_their_first_source_and_time(memory, load):
    rows = "".join(f"Person {n},{n + 10},note {n}\n" for n in range(15))
    load("people.csv", "contact", "name,a,b\n" + rows, as_of="2024-01-01")
    ids = [contact.id for contact in memory.find("contact").items]
    for suggestion in memory.review.pending().items:
        memory.review.approve(suggestion.id)
    assert {"a", "b"} <= set(memory.schemas.show("contact").definition.fields)
    assert [contact.id for contact in memory.find("contact").items] == ids
    for n in range(15):
        contact = memory.get(f"Person {n}")
        assert (contact.fields["a"], contact.fields["b"], contact.preserved) == (n + 10, f"note {n}", {})
        (said,) = memory.why(contact.id, "a").observations
        assert (said.source.name, said.source.line, said.observed_at.year) == ("people.csv", n + 2, 2024)
    assert memory.find("contact", ["a>=20"]).total == 5
    assert memory.review.pending().total == 0


@pytest.mark.parametrize(
    ("values", "field_type"),
    [
        (["10 Elm", "22 Oak"], "text"),
        (["01234", "56789"], "text"),
        (["007", "008"], "text"),
        (["1.2.3", "1.10"], "text"),
        (["03/04/2027", "05/06/2027"], "text"),
        (["12", 40], "integer"),
        (["12", "0.5"], "decimal"),
        ([True, False], "boolean"),
        (["2027-01-05", "Feb 1, 2027"], "date"),
        (["2027-01-05T09:00:00Z", "2027-01-06T10:00:00Z"], "datetime"),
        (["a@example.com", "b@example.com"], "email"),
        (["https://example.com/a", "https://example.com/b"], "url"),
        ([{"a": 1}, {"b": 2}], "json"),
    ],
    ids=str,
)
def test_suggested_type_reads_every_value_without_damage(memory, put, suggested, values, field_type):
    for number, value in enumerate(values):
        put("contact", name=f"Person {number}", x=value)
    (suggestion,) = suggested("field")
    assert suggestion.field_type == field_type
    memory.review.approve(suggestion.id)
    assert [contact.preserved for contact in memory.find("contact").items] == [{}, {}]


@pytest.mark.parametrize(("key", "value"), [("mood", "calm"), ("mood", 7), ("Mood", "calm")])
def test_rejected_field_stays_rejected_and_its_values_stay_preserved(memory, put, key, value):
    ida = put("contact", name="Ida", mood="merry")
    memory.review.reject(memory.review.pending().items[0].id)
    joe = put("contact", name="Joe", **{key: value})
    memory.rebuild()
    assert memory.review.pending().total == 0
    assert [memory.get(one).preserved for one in (ida, joe)] == [{"mood": "merry"}, {key: value}]


def test_rejection_binds_one_type_only(memory, put, suggested):
    put("contact", name="Ida", colour="red")
    memory.review.reject("colour")
    put("task", title="Paint", colour="red")
    assert [one.entity_type for one in suggested("field")] == ["task"]


def test_preview_changes_nothing_and_shows_what_approval_does_and_undo_takes_it_back(memory, put):
    ida = put("contact", name="Ida", joined="Jan 5, 2024")
    before = memory.digest()
    (row,) = memory.review.preview("joined").rows
    assert memory.digest() == before
    approval = memory.review.approve("joined")
    assert memory.get(ida).fields == row.after.fields == {"name": "Ida", "joined": "2024-01-05"}
    assert [item.day for item in memory.timeline(kind="dated").items] == [date(2024, 1, 5)]
    memory.undo(approval.change_id)
    assert (memory.digest(), memory.timeline(kind="dated").total) == (before, 0)


def test_agent_cannot_change_the_schema(agent, write, refused):
    write("contact", by=agent, name="Ida", mood="merry")
    assert "owner" in refused(agent.review.approve, "mood")
    assert "owner" in refused(agent.review.reject, "mood")
    assert "owner" in refused(agent.schemas.apply, {"name": "plant", "fields": {"name": {"type": "text"}}})


def test_type_without_a_schema_is_listed_suggested_at_once_and_keeps_its_ids(memory, put, names, suggested):
    fern = put("plant", name="Fern", height=40)
    assert names(memory.find("plant")) == ["Fern"]
    (suggestion,) = suggested("type")
    memory.review.approve(suggestion.id)
    assert [plant.id for plant in memory.find("plant", ["height>9"]).items] == [fern]
    assert put("plant", name="Fern", height=45) == fern


def test_new_key_merges_nothing_and_suggests_a_duplicate(memory, put, suggested):
    both = {put("car", name=name, plate="AB 123") for name in ("The van", "Old blue")}
    fields = {"name": {"type": "text"}, "plate": {"type": "text"}}
    memory.schemas.apply({"name": "car", "name_field": "name", "identity": {"keys": ["plate"]}, "fields": fields})
    assert {car.id for car in memory.find("car").items} == both
    assert [{entity.id for entity in one.entities} for one in suggested("duplicate")] == [both]


def test_field_that_becomes_a_ref_links_its_old_values(memory, put, define):
    ida, thing = put("contact", name="Ida"), put("thing", name="Kite", x="Ida")
    define(type="ref", targets=["contact"])
    assert memory.get(thing).fields["x"] == ida
    assert [one.id for one in memory.related(ida).items] == [thing]


def test_narrower_type_loses_nothing(memory, put, define):
    define(type="text")
    thing = put("thing", name="Kite", x="10 Elm")
    define(type="integer")
    assert memory.get(thing).preserved == {"x": "10 Elm"}
    define(type="text")
    assert memory.get(thing).fields["x"] == "10 Elm"


@pytest.mark.parametrize(
    ("field_type", "given", "read"),
    [
        ("text", "007", "007"),
        ("integer", "-42", -42),
        ("integer", 0, 0),
        ("decimal", 19.99, "19.99"),
        ("decimal", Decimal("12345678901234567890.10"), "12345678901234567890.10"),
        ("boolean", False, False),
        ("date", "Jan 5, 2027", "2027-01-05"),
        ("date", date(2028, 2, 29), "2028-02-29"),
        ("datetime", "2027-03-15T10:00:00+01:00", "2027-03-15T09:00:00Z"),
        ("datetime", datetime(2027, 3, 15, 9, tzinfo=UTC), "2027-03-15T09:00:00Z"),
        ("email", "ida@example.com", "ida@example.com"),
        ("url", "https://example.com/A?b=1", "https://example.com/A?b=1"),
        ("json", {"a": [1, None]}, {"a": [1, None]}),
    ],
    ids=str,
)
@pytest.mark.parametrize("is_list", [False, True])
def test_value_is_read_as_json_and_alone_is_enough_for_a_list(memory, put, define, field_type, given, read, is_list):
    define(type=field_type, list=is_list)
    assert memory.get(put("thing", name="Kite", x=given)).fields["x"] == ([read] if is_list else read)


@pytest.mark.parametrize(
    ("field_type", "good", "bad"),
    [
        ("integer", 3, "10 Elm"),
        ("integer", 3, "007"),
        ("integer", 3, 2.5),
        ("integer", 3, True),
        ("decimal", "3.5", "NaN"),
        ("boolean", True, "perhaps"),
        ("date", "2027-01-05", "next Friday"),
        ("date", "2027-01-05", "03/04/2027"),
        ("date", "2027-01-05", "2027-02-30"),
        ("date", "2027-01-05", "March"),
        ("datetime", "2027-01-05T09:00:00Z", "9 am"),
        ("email", "ida@example.com", "ida at home"),
        ("phone", "+447700900001", "ask Joe"),
        ("url", "https://example.com", "on the web"),
    ],
)
def test_unreadable_value_is_preserved_beside_the_last_readable_one(memory, put, write, define, field_type, good, bad):
    define(type=field_type)
    put("thing", name="Kite", x=good)
    assert write("thing", name="Kite", x=bad).preserved == ["x"]
    kite = memory.get("Kite")
    assert (kite.fields["x"], kite.preserved) == (good, {"x": bad})
    assert kite.reasons["x"]


@pytest.mark.parametrize("key", ["due", "deadline", "Due Date"])
def test_alias_sets_its_field_and_the_observation_stays_as_given(memory, put, key):
    task = put("task", title="Pack", **{key: "Jan 5, 2027"})
    assert memory.get(task).fields == {"title": "Pack", "status": "open", "due_date": "2027-01-05"}
    assert memory.observations(task).items[0].fields == {"title": "Pack", key: "Jan 5, 2027"}


def test_null_clears_a_field_and_a_blank_cell_says_nothing(memory, put, load):
    ida = put("contact", name="Ida", role="Clerk", address="1 Pier Road", phone="+447700900001")
    load("people.csv", "contact", "name,role,address\nIda,,\n")
    put("contact", name="Ida", address=None, phone=None)
    assert memory.get(ida).fields == {"name": "Ida", "role": "Clerk"}


@pytest.mark.parametrize(("merge", "winner"), [("latest", "agent"), ("earliest", "import"), ("priority", "owner")])
def test_merge_policy_picks_the_winner(memory, agent, write, load, define, merge, winner):
    define(type="text", merge=merge)
    write("thing", by=agent, name="Kite", x="agent", observed_at="2024-03-01")
    load("things.csv", "thing", "name,x\nKite,import\n", as_of="2024-01-01")
    write("thing", name="Kite", x="owner", observed_at="2024-02-01")
    assert memory.get("Kite").fields["x"] == memory.why("Kite", "x").observations[0].value == winner


def test_priority_puts_an_import_over_an_agent_and_then_takes_the_latest(memory, agent, write, load, define):
    define(type="text", merge="priority")
    load("new.csv", "thing", "name,x\nKite,newer\n", as_of="2024-02-01")
    load("old.csv", "thing", "name,x\nKite,older\n", as_of="2024-01-01")
    write("thing", by=agent, name="Kite", x="agent")
    assert memory.get("Kite").fields["x"] == "newer"


def test_union_is_sorted_by_first_observation_then_by_value(memory, put):
    put("task", title="Pack", tags=["b", "z", "a"], observed_at="2024-02-01")
    put("task", title="Pack", tags=["z", "y"], observed_at="2024-01-01")
    assert memory.get("Pack").fields["tags"] == ["y", "z", "a", "b"]


@pytest.mark.parametrize(
    ("entity_type", "fields"),
    [
        ("contact", "name email phone company role birthday address notes"),
        ("company", "name website"),
        ("project", "name status"),
        ("task", "title status due_date priority project assignee tags notes outcome"),
        ("event", "title start end status location attendees project"),
        ("transaction", "description date amount currency account counterparty invoice"),
        ("invoice", "number issuer amount currency status due_date"),
        *((entity_type, "title text date about tags") for entity_type in ("decision", "agreement", "note")),
        ("preference", "name value"),
        ("conversation", "title"),
        ("message", "text conversation speaker sent_at"),
    ],
)
def test_built_in_type_has_its_fixed_fields_and_is_named_by_the_first(memory, put, entity_type, fields):
    assert set(fields.split()) <= set(memory.schemas.show(entity_type).definition.fields)
    assert memory.get(put(entity_type, **{fields.split()[0]: "First"})).name == "First"


@pytest.mark.parametrize("keys", [("Price $", "Price €"), ("C++", "C#"), ("A", "A-"), ("Observed At", "Entity ID")])
def test_awkward_keys_each_become_a_field_of_their_own(memory, put, keys):
    ana = put("contact", name="Ana", **dict(zip(keys, ("one", "two"), strict=True)))
    memory.review.approve([card.id for card in memory.review.pending().items])
    assert (sorted(memory.get(ana).fields.values()), memory.get(ana).preserved) == (["Ana", "one", "two"], {})
