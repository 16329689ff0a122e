NOW = "2027-03-17"


def test_a_set_gives_its_conditions_sums_and_members_as_data(memory, put):
    put("transaction", description="Tiles (blue: 20)", amount="-120.50", currency="EUR", date="2027-03-02")
    put("transaction", description="Grout", amount="-9", currency="GBP", date="2027-03-03")
    found = memory.recall("payments in March", now=NOW)
    assert [(one.field, one.operator, one.value) for one in found.query.conditions] == [
        ("date", ">=", "2027-03-01"),
        ("date", "<", "2027-04-01"),
    ]
    assert {one.currency: float(one.sum) for one in found.query.sums} == {"EUR": -120.5, "GBP": -9}
    piece = found.pieces[0]
    assert (piece.entity_type, piece.name) == ("transaction", "Tiles (blue: 20)")
    assert [one.name for one in piece.details] == ["amount"]
    assert found.text.startswith(f"## {piece.section}\n")


def test_a_message_has_its_speaker_apart_from_its_words(memory, put):
    put("message", conversation="Flat", speaker="Ana", text="Note: the boiler leaks.", sent_at="2027-03-16")
    for piece in (memory.recall("boiler", now=NOW).pieces[0], memory.recall("messages from Ana", now=NOW).pieces[0]):
        assert (piece.speaker, piece.body) == ("Ana", "Note: the boiler leaks.")


def test_a_note_has_a_code_and_keeps_the_command_out_of_its_cause(memory):
    memory.store([{"entity_type": "task", "title": f"Chore number {n}"} for n in range(40)])
    found = memory.recall("all tasks", 400)
    (notice,) = found.notices
    assert (notice.code, notice.cause) == ("left_out", f"{40 - len(found.pieces)} of 40 left out.")
    assert found.notes == [f"{notice.cause} Raise the budget, or use this query with `neotoma find`."]


def test_the_briefs_tiers_hold_what_its_text_escapes(memory, put):
    put("task", title="Fix <b> (soon: today)", due_date="2027-03-18")
    written = memory.brief(now=NOW)
    active = written.tiers[1]
    assert (active.name, active.total, [one.name for one in active.items]) == ("Active", 1, ["Fix <b> (soon: today)"])
    assert "Fix &lt;b>" in written.text
