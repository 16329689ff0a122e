def test_sources_lists_a_file_whose_id_filters_the_timeline(cli, memory, put):
    memory.import_file("a.csv", "task", content=b"title\nPaint\n")
    put("task", title="Sand")
    source = cli("sources").row("a.csv").split()[0]
    assert [item["entity_name"] for item in cli("timeline", "--source", source, "--json").json["items"]] == ["Paint"]
    assert cli("timeline", "--by", "owner", "--text", "sand", "--json").json["total"] == 1


def test_all_that_an_agent_wrote_is_previewed_and_undone(cli, memory, agent, refused):
    for title in ("Junk", "More junk"):
        agent.store({"entity_type": "task", "title": title})
    assert "2 would disappear" in cli("undo", "--by", "assistant", "--dry-run").out
    assert memory.find("task").total == 2
    assert "Undid 2 changes" in cli("undo", "--by", "assistant").out
    assert memory.find("task").total == 0
    assert "no change to undo" in refused("undo", "--by", "assistant")
    assert cli("undo").status == cli("undo", "chg_2", "--by", "assistant").status == 2


def test_import_takes_an_account_and_moves_a_column(cli, memory, file):
    path = file("s.csv", "Date,Amount,Description,Who\n2026-01-05,-3.50,Coffee,Cafe\n")
    assert cli("import", path, "--account", "Card", "--column", "Who=counterparty").status == 0
    assert memory.find("transaction", ["account=Card", "counterparty=Cafe"]).total == 1
    assert cli("import", path, "--column", "Who").status == 2
