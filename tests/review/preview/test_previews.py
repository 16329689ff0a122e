import sqlite3
from contextlib import closing

import pytest

from neotoma_core import NeedsChoice, NeotomaError


def held(memory, field):
    return [one.fields.get(field) for one in memory.find("contact").items]


def test_rollback_of_a_mapping_counts_the_values_that_leave_the_field(memory, people):
    people("remark", [f"Remark {n}" for n in range(20)])
    memory.review.approve("remark", onto="notes")
    preview = memory.schemas.preview(memory.schemas.plan_rollback("contact", 1))
    assert (preview.entities, preview.converted, preview.unconverted, preview.lost) == (20, 0, 20, 0)
    assert [(one.field, one.before, one.after) for one in preview.rows[0].changes] == [("notes", "Remark 0", None)]


def test_rollback_of_a_rename_converts_every_value_and_keeps_the_timeline(memory, people):
    people("birthday", [f"{1970 + n}-05-06" for n in range(20)])
    memory.schemas.apply(memory.schemas.plan_change("contact", "birthday", name="born_on"))
    preview = memory.schemas.preview(memory.schemas.plan_rollback("contact", 1))
    assert (preview.converted, preview.unconverted, preview.events, preview.lost_events) == (20, 0, 0, 0)


def test_list_that_becomes_one_value_is_preserved_for_being_a_list(memory, people):
    people("email", [["a@b.example", "c@d.example"]])
    [failure] = memory.schemas.preview(memory.schemas.plan_change("contact", "email", is_list=False)).failures
    assert failure.note == "a list, and email holds one value"


def test_preview_names_the_value_that_another_write_would_displace(memory, put):
    put("contact", name="Ana", phone="555 0100"), put("contact", name="Ana", phone="555 0199")
    preview = memory.schemas.preview(memory.schemas.plan_change("contact", "phone", is_list=False))
    assert preview.lost == 1
    assert [(one.value, one.note) for one in preview.leaving] == [
        ("555 0100", 'phone keeps "555 0199" from another write instead')
    ]


def test_preview_counts_values_that_were_given_twice_by_their_times(memory):
    for size, when in [("38", "2024-01-01"), ("big", "2025-01-01")]:
        flipped = {"2024-01-01": "2025-01-01", "2025-01-01": "2024-01-01"}[when]
        times = [when] * 12 + [flipped] * 8
        memory.store(
            {"entity_type": "contact", "name": f"P{n}", "sz": size, "observed_at": at} for n, at in enumerate(times)
        )
    preview = memory.review.preview("sz", field_type="integer")
    assert (preview.entities, preview.converted, preview.unconverted) == (20, 20, 12)


def test_fact_whose_value_is_a_new_company_names_it_and_counts_it(memory, agent, put):
    ana, said = put("contact", name="Ana"), put("message", text="Ana joined Initech.")
    details = {"field": "company", "value": "Initech", "quote": "joined Initech", "source": said}
    preview = memory.review.preview(agent.review.propose("fact", entities=[ana], **details).suggestion.id)
    assert (preview.created, [*preview.rows[0].after.names.values()]) == (1, ["Initech (new company)"])
    assert memory.find("company").total == 0


def test_undo_of_a_link_shows_the_link(memory, put):
    ana, bo = put("contact", name="Ana"), put("contact", name="Bo")
    preview = memory.preview_undo(memory.link(ana, "mentors", bo).change_id)
    [item] = preview.items
    assert (preview.change, item.id, preview.names) == (1, ana, {bo: "Bo"})
    assert [(one.field, one.before, one.after) for one in item.changes] == [("mentors", [bo], None)]


def test_agent_previews_the_same_while_another_writer_holds_the_lock(memory, agent, put, only):
    put("contact", name="Jon Smith", boss="Acme"), put("contact", name="John Smith")
    change, card = agent.store({"entity_type": "task", "title": "Pack"}).change_id, only(kind="duplicate")

    def previews():
        return agent.review.preview(card.id), agent.review.preview("boss", onto="company"), agent.preview_undo(change)

    traces, free = (memory.revision(), memory.digest()), previews()
    with closing(sqlite3.connect(memory.path, isolation_level=None)) as other:
        other.execute("begin immediate")
        assert previews() == free
    assert (free[0].entities, free[1].created, free[2].disappear) == (2, 1, 1)
    assert (memory.revision(), memory.digest()) == traces
    assert memory.verify().ok


@pytest.mark.parametrize(("telling", "days"), [("25/01/2026", ["02-03", "05-04"]), ("1/25/2026", ["03-02", "04-05"])])
@pytest.mark.parametrize(("edits", "field"), [({}, "met"), ({"onto": "birthday"}, "birthday")])
def test_column_settles_day_or_month_first_for_old_and_later_values(memory, people, telling, days, edits, field):
    people("met", [telling, "03/02/2026"])
    assert memory.review.preview("met", **edits).unconverted == 0
    memory.review.approve("met", **edits)
    people("met", ["04/05/2026"])
    assert held(memory, field) == ["2026-01-25", *(f"2026-{day}" for day in days)]
    assert memory.verify().ok


@pytest.mark.parametrize("others", [["2026-01-25"], ["25/01/2026", "01/25/2026"]])
def test_column_that_does_not_settle_its_dates_asks(memory, people, only, others):
    people("met", ["03/02/2026", *others])
    assert "day or the month first" in only().reason
    with pytest.raises(NeedsChoice) as asked:
        memory.review.approve("met")
    assert (asked.value.details["argument"], memory.review.decisions().total) == ("day_first", 0)
    memory.review.approve("met", day_first=False)
    assert held(memory, "met") == ["2026-03-02", *["2026-01-25"] * len(others)]


def test_dates_of_a_new_type_and_of_a_retyped_field_are_settled_too(memory, put, people):
    put("visit", name="One", on="03/02/2026"), put("visit", name="Two", on="2026-01-01")
    memory.review.approve("visit", day_first=True)
    people("role", ["25/01/2026", "03/02/2026"])
    memory.schemas.apply(memory.schemas.plan_change("contact", "role", field_type="date"))
    assert (memory.get("One").fields["on"], held(memory, "role")) == ("2026-02-03", ["2026-01-25", "2026-02-03"])


@pytest.mark.parametrize(("edits", "field"), [({}, "met"), ({"onto": "birthday"}, "birthday")])
def test_order_that_the_owner_gives_is_kept_though_no_value_needs_it_yet(memory, people, edits, field):
    people("met", ["2026-01-25"])
    memory.review.approve("met", day_first=True, **edits)
    people("met", ["03/02/2026"])
    assert held(memory, field) == ["2026-01-25", "2026-02-03"]


def test_column_is_not_mapped_onto_a_field_that_reads_dates_the_other_way(memory, people):
    memory.schemas.apply(memory.schemas.plan_change("contact", "birthday", day_first=True))
    people("met", ["01/25/2026", "03/02/2026"])
    with pytest.raises(NeotomaError, match="day first, unlike these values"):
        memory.review.approve("met", onto="birthday")


@pytest.mark.parametrize("field", ["name", "email"])
def test_field_that_returns_names_and_identifies_as_before(memory, put, field):
    ana = put("contact", name="Ana", email="ana@b.example", role="Pilot")
    before, schema = memory.get(ana), memory.schemas.show("contact").definition
    memory.schemas.apply(memory.schemas.plan_retire("contact", field))
    memory.review.reopen(field)
    memory.review.approve(field)
    now = memory.schemas.show("contact").definition
    assert (memory.get(ana), now.name_field, now.identity) == (before, schema.name_field, schema.identity)


@pytest.mark.parametrize("field_type", ["text", "json"])
@pytest.mark.parametrize("field", ["conversation", "sent_at", "speaker"])
def test_field_of_a_message_can_be_retyped(memory, put, field, field_type):
    put("message", text="The boiler is fixed", conversation="Chat", sent_at="5 Jan 2026", speaker="Ana")
    memory.schemas.apply(memory.schemas.plan_change("message", field, field_type=field_type))
    assert memory.verify().ok
    assert "boiler is fixed" in memory.recall("What about the boiler?").text


def test_several_cards_are_approved_each_with_its_own_edits(memory, put):
    put("contact", name="Ana", sz=38, mood="calm")
    memory.review.approve({"sz": {"name": "shoe"}, "mood": {}})
    assert memory.get("Ana").fields == {"name": "Ana", "shoe": 38, "mood": "calm"}
    assert memory.schemas.show("contact").version == 2


def test_preview_of_a_type_alias_shows_the_entities_that_it_joins(memory, put):
    put("contact", name="Ana", role="Pilot"), put("person", name="Ana", phone="555 0100"), put("person", name="Bo")
    preview = memory.review.preview("person")
    memory.review.approve("person")
    assert preview.entities == 3
    assert sorted((row.after for row in preview.rows), key=lambda one: one.name) == memory.find("contact").items
