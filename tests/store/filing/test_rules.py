import pytest

from neotoma_core import NeotomaError, NotFound

HERON = ["description:grey heron"]


def test_a_rule_links_old_and_new_records_and_adds_the_field_it_sets(memory, rules, pay, heron):
    old, other = pay("PAY_*GREY HERON", date="2027-01-02"), pay("SHELL 12")
    receipt = rules.add("transaction", where=HERON, set={"counterparty": heron, "category": "Pubs"})
    new = pay("GREYHERON 0042")
    assert (receipt.count, rules.get(receipt.rule_id).count) == (1, 2)
    assert receipt.summary == 'Added a rule that files a transaction under "The Grey Heron" and "Pubs"'
    assert [one.id for one in memory.find("transaction", linked_to=heron).items] == [old, new]
    assert {one.id for one in memory.related(heron).items} == {old, new}
    assert memory.totals("transaction", where=["category=Pubs"], sum="amount").items[0].sum == "-9"
    assert old in {one.entity_id for one in memory.timeline(heron, hops=1).items}
    assert "category" not in memory.get(other).fields


def test_undo_is_the_store_without_the_rule_its_field_and_its_new_target(memory, rules, pay):
    pay("GREY HERON")
    before = memory.digest()
    receipt = rules.add(
        "transaction", HERON, {"counterparty": {"entity_type": "company", "name": "Heron"}, "category": "x"}
    )
    filed, undone = memory.digest(), memory.undo(receipt.change_id)
    assert (memory.digest(), rules.list().total) == (before, 0)
    assert "category" not in memory.schemas.show("transaction").definition.fields
    memory.undo(undone.change_id)
    assert memory.digest() == filed != before


def test_an_observation_or_an_edit_beats_a_rule(memory, rules, pay, put, heron):
    ana = put("contact", name="Ana Ruiz")
    given, corrected, unlinked = pay("GREY HERON", counterparty=ana), pay("GREY HERON"), pay("GREY HERON")
    blank = pay("GREY HERON", counterparty=None)
    rules.add("transaction", HERON, {"counterparty": heron})
    memory.correct(corrected, "counterparty", ana)
    memory.unlink(unlinked, "counterparty", heron)
    held = [memory.get(one).fields.get("counterparty") for one in (given, corrected, unlinked, blank)]
    assert held == [ana, ana, None, heron]


def test_a_rule_answers_unresolved_text_and_link_text_still_reaches_it(memory, rules, pay, put, heron):
    line = pay("Card payment", counterparty="GREY-HERON LTD")
    rule = rules.add("transaction", ["counterparty:grey heron"], {"counterparty": heron}).rule_id
    assert (memory.get(line).fields["counterparty"], memory.get(line).preserved) == (heron, {})
    removed = rules.remove(rule)
    assert memory.get(line).preserved == {"counterparty": "GREY-HERON LTD"}
    memory.undo(removed.change_id)
    memory.link_text("transaction", "counterparty", "GREY-HERON LTD", ana := put("contact", name="Ana"))
    assert memory.get(line).fields["counterparty"] == ana


def test_the_later_rule_wins_and_an_edit_keeps_a_rules_place(memory, rules, pay):
    line = pay("GREY HERON")
    first = rules.add("transaction", ["amount<0"], {"category": "Other", "account": "Card"}).rule_id
    second = rules.add("transaction", HERON, {"category": "Pubs"}).rule_id
    assert rules.edit(first, set={"category": "Sundry"}).rule_id == first
    assert (memory.get(line).fields["category"], "account" in memory.get(line).fields) == ("Pubs", False)
    rules.remove(second)
    assert memory.get(line).fields["category"] == "Sundry"
    with pytest.raises(NotFound, match=f"no rule {second}"):
        rules.remove(second)


def test_rules_never_chain(memory, rules, pay, heron):
    line = pay("GREY HERON")
    rules.add("transaction", HERON, {"counterparty": heron})
    rules.add("transaction", {"counterparty": heron}, {"category": "Pubs"})
    assert "category" not in memory.get(line).fields
    assert memory.get(pay("Cash", counterparty=heron)).fields["category"] == "Pubs"


def test_a_condition_on_a_ref_reads_its_targets_name_as_it_is_now(memory, rules, pay, put):
    rules.add("transaction", ["counterparty:grey heron"], {"category": "Pubs"})
    line = pay("Cash", counterparty=(pub := put("company", name="Red Lion")))
    assert "category" not in memory.get(line).fields
    memory.correct(pub, "name", "Grey Heron Inn")
    assert memory.find("transaction", ["category=Pubs"]).total == 1


def test_targets_and_conditions_follow_merges(memory, rules, put):
    jo, joanna = put("contact", name="Jo"), put("contact", name="Joanna Reid")
    chat, twin = put("conversation", title="Five-a-side"), put("conversation", title="Football")
    said = put("message", conversation=chat, speaker="Jo", text="In")
    rules.add("message", [f"conversation={chat}", "speaker=jo"], {"sent_by": jo})
    memory.merge(twin, chat)
    merged = memory.merge(joanna, jo)
    assert [one.id for one in memory.find("message", [f"sent_by={joanna}"]).items] == [said]
    memory.undo(merged.change_id)
    assert memory.get(said).fields["sent_by"] == jo


def test_a_deleted_target_is_not_filed_under_until_it_is_restored(memory, rules, pay, heron):
    line = pay("GREY HERON")
    rule = rules.add("transaction", HERON, {"counterparty": heron, "category": "Pubs"}).rule_id
    memory.delete(heron)
    assert ("counterparty" in memory.get(line).fields, memory.get(line).fields["category"]) == (False, "Pubs")
    assert "deleted" in rules.get(rule).problems[0]
    memory.restore(heron)
    assert (memory.find("transaction", linked_to=heron).total, rules.get(rule).problems) == (1, [])


def test_rules_play_no_part_in_identity(memory, rules, put):
    first = put("task", title="Water plants", due_date="2027-01-01")
    rules.add("task", ["title:water"], {"status": "done"})
    assert memory.get(first).fields["status"] == "done"
    assert put("task", title="Water plants", due_date="2027-01-08") == first


def test_reads_on_both_clocks_use_todays_rules(memory, rules, pay):
    line = pay("GREY HERON", observed_at="2025-01-01")
    then = memory.changes().items[0].recorded_at
    rules.add("transaction", HERON, {"category": "Pubs"})
    assert memory.get(line, at="2025-06-01").fields["category"] == "Pubs"
    assert memory.get(line, known_at=then).fields["category"] == "Pubs"


def test_a_rule_survives_changes_to_its_fields(memory, rules, pay):
    line, schemas = pay("Cash", account="Joint"), memory.schemas
    rule = rules.add("transaction", ["account=joint"], {"category": "12"}).rule_id
    schemas.apply(schemas.plan_change("transaction", "category", name="budget", field_type="integer"))
    schemas.apply(schemas.plan_retire("transaction", "account"))
    assert (memory.get(line).fields["budget"], rules.get(rule).set) == (12, {"budget": 12})
    assert schemas.preview(schemas.plan_add("transaction", "receipt")).entities == 0
    schemas.apply(schemas.plan_change("transaction", "budget", field_type="boolean"))
    assert "budget" not in memory.get(line).fields
    assert rules.get(rule).problems == ['"12" cannot be the budget: not yes or no.']
    schemas.apply(schemas.plan_retire("transaction", "budget"))
    assert rules.get(rule).problems == ["category is no longer a field."]


def test_a_preview_is_the_change_and_stores_nothing(memory, rules, pay, put, heron):
    pay("GREY HERON"), pay("GREY HERON", counterparty=put("contact", name="Ana")), pay("SHELL")
    before = memory.digest()
    preview = rules.preview("transaction", HERON, {"counterparty": heron})
    assert (preview.fits, preview.count, preview.entities) == (2, 1, 1)
    assert [(one.field, one.after) for one in preview.rows[0].changes] == [("counterparty", heron)]
    assert "category" in rules.preview("transaction", HERON, {"category": "Pubs"}).diff[0]
    assert (memory.digest(), rules.list().total) == (before, 0)


@pytest.mark.parametrize(
    ("where", "values", "reason"),
    [
        (["grey heron"], {"category": "x"}, "is not a condition"),
        (["descripton~x"], {"category": "x"}, "Did you mean description"),
        (["amount:4"], {"category": "x"}, "does not apply to amount"),
        (["date<soon"], {"category": "x"}, "cannot be compared"),
        (["description:a||b"], {"category": "x"}, "needs words"),
        (["description:*"], {"category": "x"}, "needs words"),
        ([], {"category": "x"}, "needs a condition"),
        (HERON, {}, "sets at least one field"),
        (HERON, {"category": " "}, "no value"),
        (HERON, {"amount": "lots"}, "not a number"),
        (HERON, {"description": "Pub"}, "named or recognised"),
        (HERON, {"external_id": "1"}, "named or recognised"),
        (HERON, {"counterparty": "Nobody"}, "No entity is called"),
        (HERON, {"counterparty": {"entity_type": "task", "title": "x"}}, "leads to a contact or company"),
    ],
)
def test_a_rule_that_cannot_be_read_is_refused_with_the_reason(memory, rules, where, values, reason):
    with pytest.raises(NeotomaError, match=reason):
        rules.add("transaction", where, values)
    assert memory.changes().total == 0


def test_only_the_owner_makes_or_ends_rules(rules, agent):
    rule, theirs = rules.add("transaction", HERON, {"account": "Card"}).rule_id, agent.filing_rules
    for action in (
        lambda: theirs.add("transaction", HERON, {"account": "Cash"}),
        lambda: theirs.edit(rule, set={"account": "Cash"}),
        lambda: theirs.remove(rule),
    ):
        with pytest.raises(NeotomaError, match="Only the owner"):
            action()


def test_removing_one_element_of_a_filed_list_leaves_the_others(memory, rules, put):
    ana, bo = put("contact", name="Ana"), put("contact", name="Bo")
    said = put("message", speaker="Jo", text="Hi")
    rules.add("message", {"speaker": "Jo"}, {"recipients": [ana, bo]})
    memory.unlink(said, "recipients", ana)
    assert memory.why(said, "recipients").value == [bo]
