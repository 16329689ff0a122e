import pytest

from neotoma_core import Memory

NOBODY = "ent_0000000000000000"

# Each mistake, with a part of the message that points at it.
MISTAKES = {
    "no records": (lambda m: m.store([]), "record"),
    "text for records": (lambda m: m.store("Pack"), "list"),
    "none for records": (lambda m: m.store(None), "list"),
    "id of another type": (lambda m: m.store([{"entity_type": "task", "entity_id": "Ida", "title": "x"}]), "Ida"),
    "unknown id": (lambda m: m.get(NOBODY), NOBODY),
    "none for an id": (lambda m: m.get(None), "None"),
    "shared name": (lambda m: m.get("Alex Kim"), "Alex Kim"),
    "vague time": (lambda m: m.get("Ida", at="last spring"), "last spring"),
    "why of no field": (lambda m: m.why("Ida", "rolle"), "role"),
    "history of no field": (lambda m: m.history("Ida", "rolle"), "role"),
    "misspelt type": (lambda m: m.find("tasc"), "task"),
    "no operator": (lambda m: m.find("task", ["status"]), "status"),
    "number for where": (lambda m: m.find("task", 5), "where"),
    "several values in where": (lambda m: m.find("task", {"status": ["open", "done"]}), "several values"),
    "unknown choice": (lambda m: m.find("task", ["status=finito"]), "finito"),
    "vague date": (lambda m: m.find("task", ["due_date<Friday"]), "Friday"),
    "word for a number": (lambda m: m.find("transaction", ["amount>lots"]), "lots"),
    "misspelt sort": (lambda m: m.find("task", sort="titel"), "title"),
    "number for sort": (lambda m: m.find("task", sort=3), "sort"),
    "linked to nobody": (lambda m: m.find("task", linked_to=NOBODY), NOBODY),
    "negative limit": (lambda m: m.find("task", limit=-1), "limit"),
    "word for a limit": (lambda m: m.search("Ida", limit="all"), "limit"),
    "negative offset": (lambda m: m.find("task", offset=-1), "offset"),
    "none for a query": (lambda m: m.search(None), "None"),
    "negative hops": (lambda m: m.related("Ida", hops=-1), "hops"),
    "unknown clock": (lambda m: m.timeline(clock="wall"), "clock"),
    "unknown kind": (lambda m: m.timeline(kind="moved"), "kind"),
    "sum of text": (lambda m: m.totals("task", sum="title"), "title"),
    "unknown bin": (lambda m: m.totals("task", by="due_date:fortnight"), "fortnight"),
    "link to nobody": (lambda m: m.link("Ida", "knows", NOBODY), NOBODY),
    "blank relation": (lambda m: m.link("Ida", " ", "Pack"), "relation"),
    "unlink of no link": (lambda m: m.unlink("Ida", "knows", "Pack"), "knows"),
    "text that nothing holds": (lambda m: m.link_text("task", "assignee", "Zed", "Ida"), "Zed"),
    "text in no ref": (lambda m: m.link_text("task", "title", "Pack", "Ida"), "title"),
    "unreadable correction": (lambda m: m.correct("Pack", "due_date", "soon"), "soon"),
    "misspelt correction": (lambda m: m.correct("Ida", "rolle", "Clerk"), "role"),
    "release of no pin": (lambda m: m.release("Ida", "role"), "role"),
    "removal of no element": (lambda m: m.remove("Ida", "email", "x@example.com"), "x@example.com"),
    "restore of the living": (lambda m: m.restore("Ida"), "Ida"),
    "unknown suggestion": (lambda m: m.review.approve("sug_0"), "sug_0"),
    "unknown field type": (lambda m: m.schemas.apply({"name": "car", "fields": {"x": {"type": "money"}}}), "type"),
    "empty file": (lambda m: m.import_file("a.csv", "task", content=b""), "a.csv"),
    "picture": (lambda m: m.import_file("a.csv", "task", content=b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), "a.csv"),
    "cut-off JSON": (lambda m: m.import_file("a.json", "task", content=b'[{"title": "A"}, {"ti'), "a.json"),
    "missing file": (lambda m: m.import_file(m.path.with_name("gone.csv")), "gone.csv"),
    "folder without records": (lambda m: m.import_file(m.path.parent), "holds no file"),
    "unknown zone": (lambda m: Memory(m.path, timezone="Mars/Olympus"), "Mars/Olympus"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_mistake_gets_one_message_that_points_at_it_and_stores_nothing(memory, refused, mistake):
    namesake = {"entity_type": "contact", "entity_id": "new", "name": "Alex Kim"}
    ida = {"entity_type": "contact", "name": "Ida", "role": "Clerk", "email": "ida@example.com"}
    memory.store([ida, namesake, namesake, {"entity_type": "task", "title": "Pack"}])
    call, clue = MISTAKES[mistake]
    assert clue in refused(call, memory)


@pytest.mark.parametrize("options", [{"content": "amount\n1.5\n"}, {"content": b"amount\n1.5\n", "decimal_mark": "x"}])
def test_bad_import_option_is_a_refusal(memory, refused, options):
    assert refused(memory.import_file, "a.csv", "transaction", **options)
