import pytest

from neotoma_core import Memory, NeotomaError, NotFound


@pytest.fixture
def blind(memory, agent):
    ana = {"entity_type": "contact", "name": "Ana Ruiz", "company": "Quixote Clinic"}
    memory.store([{"entity_type": "company", "name": "Quixote Clinic", "website": "quixote.example"}, ana])
    assert agent.get("Ana Ruiz").names
    memory.agents.set("assistant", hidden_types=["company"])
    return agent


def refusal(call):
    with pytest.raises(NeotomaError) as raised:
        call()
    return raised.value.code, str(raised.value)


def test_a_ref_to_a_hidden_entity_is_gone_from_the_snapshot_the_history_and_the_filters(memory, blind):
    assert (blind.get("Ana Ruiz").fields, blind.related("Ana Ruiz").total) == ({"name": "Ana Ruiz"}, 0)
    assert (
        "Quixote"
        not in blind.history("Ana Ruiz").model_dump_json() + blind.why("Ana Ruiz", "company").model_dump_json()
    )
    assert [group.value for group in blind.totals("contact", by="company").items] == [None]
    assert blind.agents.notice().code == "types_hidden"
    assert memory.get("Ana Ruiz").names


def test_a_text_that_was_linked_to_a_hidden_entity_later_is_gone_too(memory, blind):
    memory.store({"entity_type": "transaction", "date": "2026-03-02", "amount": -5, "counterparty": "QXT CLINIC"})
    [payment] = blind.find("transaction").items
    memory.link_text("transaction", "counterparty", "QXT CLINIC", "Quixote Clinic")
    reads = (blind.get(payment.id), blind.history(payment.id), blind.observations(payment.id), blind.timeline())
    assert not any("QXT" in one.model_dump_json() for one in reads)


def test_a_write_neither_reveals_nor_alters_what_is_hidden(memory, blind):
    clinic = memory.get("Quixote Clinic")

    def answers(name, entity_id):
        found = [
            refusal(lambda: blind.store({"entity_type": "company", "name": name})),
            refusal(lambda: blind.store({"entity_id": entity_id, "website": "x.example"})),
            refusal(lambda: blind.correct(name, "website", "x.example")),
            refusal(lambda: blind.link("Ana Ruiz", "knows", entity_id)),
            refusal(lambda: blind.delete(name)),
            refusal(lambda: blind.import_file("a.csv", "company", content=f"name\n{name}\n".encode())),
        ]
        return [(code, words.replace(name, "").replace(entity_id, "")) for code, words in found]

    assert answers(clinic.name, clinic.id) == answers("No Such Firm", "ent_0123456789abcdef")
    for name in (clinic.name, "No Such Firm"):
        [outcome] = blind.store({"entity_type": "contact", "name": f"Bo of {name}", "company": name}).entities
        assert outcome.preserved == ["company"]
    blind.store({"entity_type": "contact", "name": "Ana Ruiz", "role": "Nurse"})
    assert memory.find("company").items == [clinic]
    assert [one.name for one in memory.related(clinic.id).items] == ["Ana Ruiz"]
    assert memory.verify().problems == []


def test_an_agent_cannot_undo_what_it_wrote_before_the_type_was_hidden(memory, agent):
    written = agent.store({"entity_type": "company", "name": "Quixote Clinic"})
    memory.agents.set("assistant", hidden_types=["company"])
    assert refusal(lambda: agent.undo(written.change_id))[0] == "partly_hidden"
    assert agent.changes().total == 0


def test_hiding_follows_later_writes_aliases_and_the_owners_change_of_mind(memory, blind):
    memory.store({"entity_type": "firm", "name": "Later Firm"})
    assert blind.search("later").total == 1
    schema = memory.schemas.show("company").definition
    memory.schemas.apply(schema.model_copy(update={"aliases": [*schema.aliases, "firm"]}))
    memory.undo(memory.undo(memory.store({"entity_type": "company", "name": "Later Still"}).change_id).change_id)
    assert (blind.search("later").total, refusal(lambda: blind.find("firm"))[0]) == (0, "hidden_type")
    assert "Later" not in blind.changes().model_dump_json()
    assert "company" not in refusal(lambda: blind.find("compan"))[1]
    memory.agents.set("assistant", hidden_types=[])
    assert (blind.search("later").total, blind.agents.notice()) == (2, None)


def test_what_one_reader_has_cached_does_not_reach_another(memory, blind):
    memory.store([{"entity_type": "company", "name": name} for name in ("Harbour Bakery", "Harbour Bakery Ltd")])
    memory.store({"entity_type": "task", "title": "The last write is one that all see"})
    assert memory.review.pending(kind="duplicate").total == 1
    assert blind.review.pending(kind="duplicate").total == 0
    assert memory.review.pending(kind="duplicate").total == 1


def test_the_whole_store_cannot_be_copied_out(blind, tmp_path):
    for call in (lambda: blind.backup(tmp_path / "a.db"), lambda: blind.export(tmp_path / "a.jsonl"), blind.rebuild):
        assert refusal(call)[0] == "partly_hidden"
    blind.export(tmp_path / "out", "markdown")
    files = [file for file in (tmp_path / "out").rglob("*") if file.is_file()]
    assert files
    assert not any("Quixote" in f"{file} {file.read_text()}" for file in files)


def test_a_misspelt_type_is_refused_and_one_that_is_still_to_come_is_hidden(memory):
    with pytest.raises(NotFound, match="Did you mean transaction"):
        memory.agents.set("cursor", hidden_types=["transactoin"])
    memory.agents.set("cursor", hidden_types="Diary entry")
    memory.store({"entity_type": "diary_entry", "title": "Dear diary"})
    with Memory(memory.path, "Cursor") as cursor:
        assert cursor.search("diary").total == 0


def test_reads_across_types_work_without_any_one_of_the_built_in_types(memory, agent):
    types = [one.name for one in memory.schemas.list().items]
    values = {"name": "Ana Ruiz", "title": "Tiles", "text": "Tiles for Ana", "date": "2026-03-02", "amount": 5}
    memory.store([{"entity_type": name, **values} for name in types])
    for name in types:
        memory.agents.set("assistant", hidden_types=[name])
        hidden = memory.find(name).items[0].id
        reads = (agent.brief(), agent.agenda(), agent.day("2026-03-02"), agent.timeline(), agent.review.pending())
        for answer in (*reads, agent.recall("What did I pay Ana Ruiz for tiles in March 2026?"), agent.changes()):
            assert hidden not in answer.model_dump_json()
        assert agent.search("tiles").total == len(types) - 1


def test_a_file_of_hidden_rows_is_hidden_though_it_came_with_others_or_only_repeats_them(memory, agent, tmp_path):
    (folder := tmp_path / "files").mkdir()
    rows = "date,amount,description\n2026-03-02,-7.50,Tiles\n2026-03-03,-2.50,Grout\n"
    (folder / "bank.csv").write_text(rows), (folder / "plan.md").write_text("# Plan\n\nLay tiles.\n")
    memory.import_file(folder)
    memory.import_file("again.csv", content=f"{rows}\n".encode())
    memory.agents.set("assistant", hidden_types=["transaction"])
    assert (memory.sources().total, [one.name for one in agent.sources().items]) == (3, ["files/plan.md"])
    assert (agent.changes().total, agent.coverage().total) == (1, 1)


def test_an_import_of_a_visible_type_goes_through(memory, blind):
    report = blind.import_file("a.csv", "contact", content=b"name,company\nCy Moss,Quixote Clinic\n")
    assert (report.created, memory.get("Cy Moss").preserved) == (1, {"company": "Quixote Clinic"})
    assert blind.import_file("a.csv", "contact", content=b"name,company\nCy Moss,Quixote Clinic\n").repeated
    assert blind.excerpt(blind.observations("Cy Moss").items[0].id)


def test_every_table_is_screened_unless_it_holds_nothing_of_an_entity(memory, agent):
    def names(schema, kind):
        with agent._db.transaction():
            return set(agent._db.column(f"select name from {schema}.sqlite_master where type = ?", (kind,)))

    memory.store({"entity_type": "message", "speaker": "user", "text": "The tiles come on Friday."})
    memory.consolidate()
    assert not names("temp", "view") | names("temp", "table")
    memory.agents.set("assistant", hidden_types=["message"])
    left = {name for name in names("main", "table") - names("temp", "view") if not name.startswith(("words_", "_"))}
    assert left == {"settings", "undos", "recall_basis", "recall_related", "recall_themes"}


def test_themes_hold_nothing_of_a_hidden_type(memory, agent, put):
    shop = put("company", name="Norvik Tiles")
    for room in ("kitchen", "hall", "porch"):
        put("message", speaker="user", text=f"The tiles for the {room} floor come on Friday from Norvik Tiles.")
    memory.consolidate()
    theme = agent.themes().items[0].id
    assert shop in agent.theme(theme).model_dump_json()
    memory.agents.set("assistant", hidden_types=["company"])
    shown = agent.theme(theme).model_dump_json()
    assert (shop in shown, "floor" in shown) == (False, True)
    memory.agents.set("assistant", hidden_types=["message"])
    assert (agent.themes().items, agent.themes().total) == ([], 0)
    assert "floor" not in agent.recall("What about the tiles?", strategy="themes").text
    with pytest.raises(NeotomaError):
        agent.theme(theme)
