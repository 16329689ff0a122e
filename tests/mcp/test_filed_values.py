def test_an_agent_is_told_which_rule_gave_a_value(connect, memory, put):
    line = put("transaction", description="SQ *GREY-HERON 12")
    rule = memory.filing_rules.add("transaction", ["description:grey heron"], {"category": "Pubs"}).rule_id
    why = connect()("why", entity_id=line, field="category")
    assert (why["policy"], why["rule"]["id"], why["rule"]["actor"]) == ("filed", rule, "owner")
    assert why["matched"] == {"description": "SQ *GREY-HERON 12"}
