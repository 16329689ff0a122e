RULE = (
    "transaction",
    "--where",
    "description:grey heron",
    "--set",
    "counterparty=Grey Heron",
    "--set",
    "category=Pubs",
)


def test_a_rule_is_previewed_added_traced_edited_and_removed(cli, refused, memory, put):
    line = put("transaction", description="SQ *GREY-HERON 12", amount=-4)
    assert "No entity is called" in refused("filing", "add", *RULE)
    assert "1 entity fits the conditions" in cli("filing", "preview", *RULE, "--create", "company").out
    assert "files 1 entity" in cli("filing", "add", *RULE, "--create", "company").out
    rule = cli("filing", "list", "--json").json["items"][0]["id"]
    row = " ".join(cli("filing", "list").row(rule).split())
    assert row == f"{rule} transaction description:grey heron counterparty=Grey Heron 1"
    why = cli("why", line, "counterparty")
    assert why.row("Matched") == "Matched the description: SQ *GREY-HERON 12"
    assert (why.row("Rule ").split()[1], why.row("Made by").split()[2]) == (f"{rule}:", "owner,")
    assert f"filed by {rule}" in cli("get", line).row("category")
    assert "Beer" in cli("filing", "edit", rule, "--set", "category=Beer", "--dry-run").row("category")
    assert memory.get(line).fields["category"] == "Pubs"
    cli("filing", "edit", rule, "--set", "category=Beer")
    assert memory.get(line).fields["category"] == "Beer"
    cli("filing", "remove", rule)
    assert "neotoma filing list" in refused("filing", "remove", rule)
