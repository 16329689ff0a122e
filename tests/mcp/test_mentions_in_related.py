def test_related_quotes_the_first_mentions_and_pages_through_the_rest(connect, memory, put):
    person = put("contact", name="Priya Nair", company="Lumio")
    days = range(1, 13)
    memory.store({"entity_type": "note", "title": f"Saw Priya, day {n}", "date": f"2026-01-{n:02}"} for n in days)
    call = connect()
    reply = call("related", entity_id=person)
    assert ([one["name"] for one in reply["items"]], reply["total"]) == (["Lumio"], 1)
    first = reply["mentions"]
    assert (first["total"], len(first["items"]), first["items"][0]["quote"]) == (12, 10, "Saw Priya, day 12")
    rest = call("related", entity_id=person, mentions=True, offset=10)
    assert ([one["quote"] for one in rest["items"]], rest["total"]) == (["Saw Priya, day 2", "Saw Priya, day 1"], 12)
