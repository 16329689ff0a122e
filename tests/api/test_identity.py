import pytest

STATEMENT = "date,description,amount\n2025-03-01,Bakery,-3.20\n2025-03-01,Bakery,-3.20\n2025-03-02,Bakery,-5.00\n"


def test_equal_payments_in_a_file_are_all_kept_and_only_once(memory, load):
    for _ in range(2):
        load("bank.csv", "transaction", STATEMENT)
    assert sorted(one.fields["amount"] for one in memory.find("transaction").items) == ["-3.20", "-3.20", "-5.00"]


def test_equal_payments_on_two_cards_are_two_payments(memory, load):
    for card in ("Red", "Blue"):
        load(f"{card}.csv", "transaction", f"date,description,amount,account\n2025-03-01,Bakery,-3.20,{card}\n")
    assert memory.find("transaction").total == 2


@pytest.mark.parametrize(
    ("entity_type", "fields"), [("transaction", {"description": "Bakery", "amount": -3}), ("message", {"text": "Yes"})]
)
def test_transactions_and_messages_match_by_key_alone(memory, put, entity_type, fields):
    assert put(entity_type, **fields) != put(entity_type, **fields)
    assert put(entity_type, external_id="x:1", **fields) == put(entity_type, external_id="x:1", **fields)
    assert memory.review.pending(kind="duplicate").total == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [("id,name\n1,Ida\n", "id,name\n1,Joe\n"), ('[{"id": 1, "name": "Ida"}]', '[{"id": 1, "name": "Joe"}]')],
    ids=["csv", "json"],
)
def test_row_one_of_two_files_is_two_things(memory, load, names, first, second):
    ending = "json" if first.startswith("[") else "csv"
    load(f"a.{ending}", "contact", first)
    load(f"b.{ending}", "contact", second)
    assert names(memory.find("contact", sort="name")) == ["Ida", "Joe"]


def test_namesakes_with_different_emails_are_two_contacts_and_a_suggestion(put, write, suggested):
    first = put("contact", name="Alex Kim", email="alex@example.com")
    second = write("contact", name="Alex Kim", email="kim@example.com")
    assert second.created
    assert [near.id for near in second.near] == [first]
    assert [{entity.id for entity in one.entities} for one in suggested("duplicate")] == [{first, second.id}]


def test_name_that_two_contacts_share_matches_neither(put, write):
    both = {put("contact", name="Alex Kim", email=email) for email in ("alex@example.com", "kim@example.com")}
    third = write("contact", name="Alex Kim", role="Pilot")
    assert third.created
    assert {near.id for near in third.near} == both


@pytest.mark.parametrize("in_one_batch", [False, True])
def test_name_then_name_and_email_then_email_in_capitals_is_one_contact(memory, in_one_batch):
    steps = [{"name": "Ida Berg"}, {"name": "Ida Berg", "email": "ida@example.com"}, {"email": "IDA@EXAMPLE.COM"}]
    records = [{"entity_type": "contact", **step} for step in steps]
    for batch in [records] if in_one_batch else [[record] for record in records]:
        memory.store(batch)
    (ida,) = memory.find("contact").items
    assert [email.lower() for email in ida.fields["email"]] == ["ida@example.com"]


@pytest.mark.parametrize("spelling", ["ZOË STRAUSS", "  zoë \t strauss ", "Zoe\u0308 Strauss", "Zoë\u00a0Strauss"])
def test_case_spacing_and_unicode_form_do_not_count_in_a_name(put, spelling):
    assert put("contact", name="Zoë Strauss") == put("contact", name=spelling)


@pytest.mark.parametrize(
    ("one", "another"), [("Ida Berg", "Ida Borg"), ("Ida", "Ida Berg"), ("C", "C++"), ("किला", "केला"), ("🙂", "🙁")]
)
def test_names_that_are_only_alike_are_two_entities(put, one, another):
    assert put("project", name=one) != put("project", name=another)


def test_names_and_keys_do_not_match_across_types(put):
    assert put("company", name="Mercury", external_id="x:1") != put("project", name="Mercury", external_id="x:1")


def test_former_name_matches_after_current_ones(put):
    renamed = put("project", name="Attic")
    put("project", entity_id=renamed, name="Loft")
    assert put("project", name="Attic", status="on") == renamed
    put("project", entity_id=renamed, name="Loft")
    current = put("project", entity_id="new", name="Attic")
    assert put("project", name="Attic") == current != renamed


def test_id_comes_before_key_and_key_before_name(put):
    ida, joe = put("contact", name="Ida", email="ida@example.com"), put("contact", name="Joe")
    assert put("contact", name="Joe", email="ida@example.com") == ida
    assert put("contact", entity_id=joe, email="ida@example.com") == joe


def test_new_forces_an_entity_and_ids_are_the_same_in_every_store(memory, other):
    records = [{"entity_type": "contact", "entity_id": "new", "name": "Ida"}] * 3
    here, there = ([outcome.id for outcome in store.store(records).entities] for store in (memory, other))
    assert here == there
    assert len(set(here)) == 3


def test_keys_that_lead_to_two_entities_follow_the_first_and_queue_a_duplicate(put, suggested):
    ida, berg = put("contact", name="Ida", email="ida@example.com"), put("contact", name="I. B.", email="b@example.com")
    assert put("contact", email=["b@example.com", "ida@example.com"]) == berg
    assert [{entity.id for entity in one.entities} for one in suggested("duplicate")] == [{ida, berg}]


def test_removed_key_stops_matching(memory, put):
    ida = put("contact", name="Ida", email=["ida@example.com", "desk@example.com"])
    memory.remove(ida, "email", "desk@example.com")
    assert put("contact", name="Joe", email="desk@example.com") != ida
    assert memory.get(ida).fields["email"] == ["ida@example.com"]


@pytest.mark.parametrize(
    ("entity_type", "fields", "field", "one", "another"),
    [
        ("event", {"title": "Stand-up"}, "start", "2025-03-03T09:00:00Z", "2025-03-04T09:00:00Z"),
        ("event", {"title": "Stand-up"}, "start", "2025-03-03T09:00:00Z", "2025-03-03T15:00:00Z"),
        ("event", {"title": "Stand-up"}, "start", "2025-03-03", "2025-03-04"),
        ("event", {"title": "Stand-up"}, "start", "on Monday", "on Tuesday"),
        ("task", {"title": "Book flights"}, "project", "Lima", "Oslo"),
        ("invoice", {"number": "1001"}, "issuer", "Acme", "Bolt"),
        ("contact", {"name": "Ida"}, "external_id", "crm:1", "crm:2"),
    ],
)
def test_distinguishing_field_tells_namesakes_apart(put, entity_type, fields, field, one, another):
    first, second, first_again, second_again = (put(entity_type, **fields, **{field: v}) for v in [one, another] * 2)
    assert first == first_again != second == second_again


def test_one_instant_written_in_two_zones_is_one_event(put):
    assert put("event", title="Call", start="2025-03-03T09:00Z") == put(
        "event", title="Call", start="2025-03-03T10:00+01:00"
    )


def test_event_with_a_key_moves(memory, put):
    for start in ("2025-03-03", "2025-03-10"):
        put("event", external_id="calendar:1", title="Haircut", start=start)
    assert [event.fields["start"] for event in memory.find("event").items] == ["2025-03-10"]


@pytest.mark.parametrize(("word", "closed"), [("done", "done"), ("Completed", "done"), ("cancelled", "cancelled")])
def test_closed_task_is_not_next_months_task(memory, put, suggested, word, closed):
    march = put("task", title="Pay rent", due_date="2025-03-01")
    assert put("task", title="Pay rent", status=word) == march
    april = put("task", title="Pay rent", due_date="2025-04-01")
    assert [memory.get(task).fields["status"] for task in (march, april)] == [closed, "open"]
    assert put("task", title="Pay rent", status="done") == april
    assert put("task", title="Pay rent", due_date="2025-03-01", outcome="By cheque") == march
    assert suggested("duplicate") == []


def test_open_task_is_postponed_by_another_due_date(put):
    assert put("task", title="Pack", due_date="2025-03-01") == put("task", title="Pack", due_date="2025-04-01")


@pytest.mark.parametrize(
    ("field", "matches"), [("external_id", True), ("name", True), ("title", True), ("email", False), ("id", False)]
)
def test_type_without_a_schema_matches_on_external_id_name_or_title_alone(put, field, matches):
    first, second = (put("plant", **{field: "fern@example.com", "height": height}) for height in (10, 20))
    assert (first == second) is matches


def test_merge_into_itself_or_into_another_type_is_refused(memory, put, refused):
    ida, berg, acme = put("contact", name="Ida"), put("contact", name="I. Berg"), put("company", name="Acme")
    refused(memory.merge, ida, ida)
    assert "company" in refused(memory.merge, acme, ida)
    memory.merge(ida, berg)
    refused(memory.merge, berg, ida)


@pytest.mark.parametrize("way", ["email", "name", "entity_id"])
def test_write_to_a_merged_entity_reaches_the_survivor_and_leaves_the_past(memory, put, way):
    keep = put("contact", name="Ida", email="ida@example.com")
    drop = put("contact", name="I. Berg", email="berg@example.com")
    known = memory.changes().items[0].recorded_at
    before = [memory.get(one) for one in (keep, drop)]
    memory.merge(keep, drop)
    handle = {"email": "berg@example.com", "name": "I. Berg", "entity_id": drop}[way]
    assert put("contact", role="Clerk", **{way: handle}) == keep
    assert memory.get(keep).fields["role"] == "Clerk"
    assert [memory.get(one, known_at=known) for one in (keep, drop)] == before


@pytest.mark.parametrize("back", ["reports_to", "manages"])
def test_links_in_both_directions_both_stand(memory, put, back):
    ida, joe = put("contact", name="Ida"), put("contact", name="Joe")

    def links():
        return {(one.from_id, one.relation, one.to_id) for near in memory.related(ida).items for one in near.links}

    memory.link(ida, "manages", joe)
    memory.link(joe, back, ida)
    assert links() == {(ida, "manages", joe), (joe, back, ida)}
    memory.unlink(ida, "manages", joe)
    assert links() == {(joe, back, ida)}


def test_ref_creates_its_one_kind_of_target_once_and_takes_an_id_or_a_name(memory, put, names):
    put("task", title="Pack", project="House move")
    (project,) = memory.find("project").items
    put("task", title="Ship", project="house  MOVE")
    put("task", title="Unpack", project=project.id)
    assert [task.fields["project"] for task in memory.find("task").items] == [project.id] * 3
    assert sorted(names(memory.related(project.id))) == ["Pack", "Ship", "Unpack"]


def test_ref_finds_its_target_by_key_or_by_a_former_name(memory, put):
    ida = put("contact", name="Ida Lund", email="ida@example.com")
    put("contact", entity_id=ida, name="Ida Berg")
    tasks = [put("task", title=text, assignee=text) for text in ("ida@example.com", "Ida Lund")]
    assert [memory.get(task).fields["assignee"] for task in tasks] == [ida, ida]


def test_changed_ref_moves_its_link(memory, put):
    put("contact", name="Ida", company="Acme")
    put("contact", name="Ida", company="Bolt")
    assert (memory.related("Acme").total, memory.related("Bolt").total) == (0, 1)


@pytest.mark.parametrize(
    ("entity_type", "field", "text"),
    [
        ("transaction", "counterparty", "AMZN*2K4"),
        ("transaction", "counterparty", "Alex Kim"),
        ("task", "assignee", "Alex Kim"),
        ("note", "about", "Something"),
    ],
)
def test_unresolved_ref_is_preserved_creates_nothing_and_can_be_filtered(memory, put, write, entity_type, field, text):
    for email in ("alex@example.com", "kim@example.com"):
        put("contact", name="Alex Kim", email=email)
    outcome = write(entity_type, external_id="x:1", **{field: text})
    assert outcome.preserved == [field]
    assert field not in memory.get(outcome.id).fields
    assert sum(summary.count for summary in memory.schemas.list().items) == 3
    assert [one.id for one in memory.find(entity_type, [f"{field}={text}"]).items] == [outcome.id]


def test_unresolved_text_is_linked_in_one_step(memory, put):
    wanted = {put("transaction", amount=amount, counterparty="AMZN*2K4") for amount in (-5, -7)}
    decoy = put("transaction", amount=-9, counterparty="AMZN*2K45")
    shop = put("company", name="Amazon")
    memory.link_text("transaction", "counterparty", "AMZN*2K4", shop)
    linked = memory.find("transaction", linked_to=shop).items
    assert {one.id for one in linked} == wanted
    assert [(one.fields["counterparty"], one.preserved) for one in linked] == [(shop, {})] * 2
    assert memory.get(decoy).preserved == {"counterparty": "AMZN*2K45"}


def test_list_of_refs_links_what_it_can_and_preserves_the_rest(memory, put):
    ida = put("contact", name="Ida")
    note = memory.get(put("note", title="Lunch", about=["Ida", "the weather"]))
    assert note.fields["about"] == [ida]
    assert "the weather" in note.preserved["about"]


def test_shared_email_does_not_join_two_people_whom_one_system_keeps_apart(put):
    ana = put("contact", name="Ana", email="home@example.com", external_id="book:1")
    assert put("contact", name="Bo", email="home@example.com", external_id="book:2") != ana
    assert put("contact", name="Ana", email="home@example.com", external_id="crm:9") == ana
