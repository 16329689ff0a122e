from itertools import permutations

import pytest

from neotoma_core import Memory
from neotoma_core.cli.views.data import consequences

HERON = ["description:grey heron"]


def test_why_shows_the_rule_the_text_it_matched_and_who_made_it(memory, rules, pay, heron):
    line = pay("SQ *GREY HERON 12")
    made = rules.add("transaction", [*HERON, "amount<0"], {"counterparty": heron})
    why = memory.why(line, "counterparty")
    assert (why.policy, why.value, why.names) == ("filed", heron, {heron: "The Grey Heron"})
    assert why.matched == {"description": "SQ *GREY HERON 12", "amount": "-4.50"}
    assert (why.rule.id, why.rule.actor, why.rule.change_id) == (made.rule_id, "owner", made.change_id)
    assert (memory.get(line).filed, memory.why(line, "amount").rule) == ({"counterparty": made.rule_id}, None)


def test_history_gives_a_filed_value_to_its_rule_until_an_edit(memory, rules, pay):
    line = pay("GREY HERON")
    made = rules.add("transaction", HERON, {"category": "Pubs"})
    memory.correct(line, "category", "Pubs")
    steps = memory.history(line, "category").items
    assert [(one.value, one.observation.kind) for one in steps] == [("Pubs", "filing_rule"), ("Pubs", "correction")]
    assert (steps[0].observation.change_id, steps[0].until) == (made.change_id, steps[1].since)


def test_a_rule_with_a_new_target_is_summarised_as_a_rule(rules):
    receipt = rules.add("transaction", HERON, {"counterparty": {"entity_type": "company", "name": "Heron"}})
    assert receipt.summary == 'Added a rule that files a transaction under "Heron"'


def test_undoing_the_rule_that_added_a_field_leaves_it_to_the_other_rules(memory, rules, pay):
    line = pay("SHELL")
    first = rules.add("transaction", HERON, {"category": "Pubs"})
    second = rules.add("transaction", ["description:shell"], {"category": "Fuel"})
    memory.undo(first.change_id)
    assert memory.get(line).fields["category"] == "Fuel"
    undone = memory.undo(second.change_id)
    assert "category" not in memory.schemas.show("transaction").definition.fields
    memory.undo(undone.change_id)
    assert memory.get(line).fields["category"] == "Fuel"


def test_the_order_of_imports_and_rules_does_not_matter(tmp_path, new_store):
    bank = b"date,amount,description,payee\n2027-01-02,-4,Card,GREY HERON\n2027-01-03,-9,GREY-HERON 7,\n"
    firms = b"name\nGrey Heron\n"
    filed = {"counterparty": {"entity_type": "company", "name": "Grey Heron"}, "category": "Pubs"}
    steps = [
        lambda memory: memory.import_file("bank.csv", "transaction", content=bank),
        lambda memory: memory.import_file("firms.csv", "company", content=firms),
        lambda memory: memory.filing_rules.add("transaction", HERON, filed),
        lambda memory: memory.filing_rules.add("transaction", ["counterparty:grey heron"], filed),
    ]
    digests = set()
    for number, order in enumerate(permutations(steps)):
        (path := tmp_path / f"{number}.db").write_bytes(new_store.read_bytes())
        with Memory(path) as memory:
            for step in order:
                step(memory)
            assert memory.find("transaction", ["category=Pubs"], linked_to="company:Grey Heron").total == 2
            digests.add(memory.digest())
    assert len(digests) == 1


def test_rules_travel_with_the_log_and_their_values_with_other_exports(memory, rules, pay, heron, tmp_path):
    pay("SQ *GREY HERON")
    rules.add("transaction", HERON, {"counterparty": heron})
    memory.export(tmp_path / "log.jsonl")
    with Memory(tmp_path / "copy.db") as copy:
        copy.import_file(tmp_path / "log.jsonl")
        assert (copy.digest(), copy.filing_rules.list()) == (memory.digest(), rules.list())
    memory.export(tmp_path / "sheets", "csv")
    assert "The Grey Heron" in (tmp_path / "sheets/transaction.csv").read_text("utf-8-sig")
    assert "SQ *GREY HERON" in memory.recall("payments to The Grey Heron").text
    assert memory.rebuild().changed == 0


@pytest.mark.parametrize(
    ("where", "target"),
    [("description:rent", True), ("description:shell|quixote zelda*", False), ("counterparty=Zelda Quixote", False)],
)
def test_erasing_a_person_takes_the_rules_that_set_or_name_them(memory, rules, pay, put, where, target):
    zelda, line = put("contact", name="Zelda Quixote"), pay("RENT SHELL")
    kept = rules.add("transaction", ["amount<0"], {"account": "Card"}).rule_id
    edited = rules.add("transaction", ["amount<0"], {"category": "Earlier"}).rule_id
    rules.edit(edited, [where], {"counterparty": zelda} if target else {"category": "Gifts"})
    assert memory.preview_erase(zelda).rules == 1
    memory.erase(zelda)
    assert [one.id for one in rules.list().items] == [kept]
    assert memory.get(line).filed == {"account": kept}
    assert not any(b"quixote" in file.read_bytes().lower() for file in memory.path.parent.glob("memory.db*"))


def test_erasing_with_messages_takes_those_that_a_rule_gave_to_the_person(memory, rules, put):
    joanna = put("contact", name="Joanna Reid")
    put("message", speaker="Jo", text="See you at six")
    rules.add("message", {"speaker": "Jo"}, {"sent_by": joanna})
    memory.erase(joanna, delete_messages=True)
    assert memory.find("message").total == 0


def test_erasing_a_person_takes_the_speaker_off_the_messages_that_a_rule_gave_to_them(memory, rules, put):
    joanna, owner = put("contact", name="Joanna Reid"), put("contact", name="Ana Ruiz")
    hers, other = put("message", speaker="Jojo", text="See you at six"), put("message", speaker="Al", text="Fine")
    rules.add("message", {"speaker": "Jojo"}, {"sent_by": joanna})
    rules.add("message", {"speaker": "Jojo"}, {"recipients": owner})
    assert memory.preview_erase(joanna).rules == 2
    memory.erase(joanna)
    assert [memory.get(one).fields.get("speaker") for one in (hers, other)] == [None, "Al"]
    assert not any(b"jojo" in file.read_bytes().lower() for file in memory.path.parent.glob("memory.db*"))


def test_a_speaker_stays_on_the_messages_of_another_who_is_called_the_same(memory, rules, put):
    joanna = put("contact", name="Joanna Reid")
    said = [put("message", speaker="Jo", text=text) for text in ("See you at six", "The van is here")]
    rules.add("message", ["speaker=Jo", "text~six"], {"sent_by": joanna})
    memory.erase(joanna)
    assert [memory.get(one).fields.get("speaker") for one in said] == [None, "Jo"]


def test_the_preview_of_an_erase_lists_a_rule_that_keeps_only_the_surname(memory, rules, put):
    zelda = put("contact", name="Zelda Quixote")
    kept = rules.add("transaction", ["description~quixote"], {"category": "Gifts"}).rule_id
    rules.add("transaction", ["description~rent"], {"category": "Home"})
    assert [(one.kind, one.id) for one in memory.preview_erase(zelda).remnants] == [("rule", kept)]


def test_the_preview_of_an_erase_says_why_it_lists_a_relatives_rule_and_shows_no_id(memory, rules, put):
    zelda, chat = put("contact", name="Zelda Quixote"), put("conversation", title="Family")
    rules.add("message", ["speaker=Abe Quixote", f"conversation={chat}"], {"sent_by": put("contact", name="Abe")})
    preview = memory.preview_erase(zelda)
    [rule] = preview.remnants
    assert (rule.name, rule.part) == ("speaker=Abe Quixote and conversation=Family", "quixote")
    assert any(rule.id in line and 'only the word "quixote"' in line for line in consequences(preview, False))
