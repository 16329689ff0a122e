def test_mentions_are_listed_with_quotes_then_linked_or_dismissed(cli, put):
    put("contact", name="Priya Nair")
    note = put("note", title="Roof", text="[red]Priya[/red] knows a roofer", date="2026-01-01")
    task = put("task", title="Thank Priya")
    assert cli("mentions", "Priya Nair").row(note).split()[1:4] == ["note", "2026-01-01", "[red]Priya[/red]"]
    assert cli("mentions", "Priya Nair", "--type", "task", "--json").json["total"] == 1
    assert 'Linked "Roof" to "Priya Nair"' in cli("link-mention", "Priya Nair", note).out
    assert "Dismissed a mention" in cli("dismiss-mention", "Priya Nair", task).out
    assert cli("mentions", "Priya Nair").out.strip() == "0 mentions."
