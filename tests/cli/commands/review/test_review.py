import pytest


@pytest.fixture
def shoes(put):
    return put("contact", name="Ana", shoe_size="38")


@pytest.mark.parametrize("command", ["review", "review list", "review pending"])
def test_the_queue_is_listed_under_three_names(cli, memory, shoes, command):
    (suggestion,) = memory.review.pending().items
    assert "shoe_size" in cli(*command.split()).row(suggestion.id)
    assert cli(*command.split(), "--json").json["total"] == 1


def test_a_preview_changes_nothing_and_an_approval_admits_the_field(cli, refused, shoes):
    query = ("find", "contact", "--where", "shoe_size>30")
    assert cli("review", "preview", "shoe_size").row(shoes).endswith("38")
    advice = refused(*query).split("`")[1]
    assert cli(*advice.split()[1:]).status == 0
    assert cli(*query).row(shoes).endswith("38")
    assert "since version 2" in cli("why", "Ana", "shoe_size").out


def test_a_rejected_suggestion_leaves_the_queue(cli, memory, shoes):
    cli("review", "reject", "shoe_size", "--reason", "Of no use")
    assert cli("review").out == "0 pending suggestions.\n"
    assert memory.get(shoes).preserved == {"shoe_size": "38"}


def test_an_agent_cannot_approve(refused, shoes):
    assert "owner" in refused("review", "approve", "shoe_size", "--actor", "assistant")


@pytest.mark.parametrize(
    ("option", "fields"),
    [("--kind type", [None]), ("--origin agent", ["effort"]), ("--type contact", ["shoe_size"])],
)
def test_the_queue_is_filtered(cli, agent, put, shoes, option, fields):
    put("pet", name="Rex")
    agent.review.propose("field", entity_type="task", field="effort")
    assert [card["field"] for card in cli("review", "pending", *option.split(), "--json").json["items"]] == fields


def test_a_card_shows_its_source_and_the_confidence_of_each_version(cli, agent, shoes):
    agent.review.propose("field", entity_type="contact", field="shoe_size", field_type="date", reason="A hunch")
    shown = cli("review", "show", "shoe_size")
    assert shown.row(shoes).endswith("written by owner")
    assert shown.row("Confidence 0.30").endswith("1 entity, 1 source, 1 of 1 value read without loss.")
    assert "0 of 1 value" in shown.row("Confidence 0.00")
    assert "A hunch" in shown.out
    assert "assistant (agent): Added shoe_size (date)" in cli("review").out


def test_duplicates_stand_side_by_side_and_either_can_be_kept(cli, memory, put):
    put("contact", name="Owen Gallagher", role="Agent")
    newer = put("contact", name="Owen Galagher", role="Manager")
    assert cli("review", "show", "Owen Gallagher").row("role").split() == ["role", "Agent", "Manager"]
    cli("review", "approve", "Owen Gallagher", "--onto", newer)
    assert [contact.id for contact in memory.find("contact").items] == [newer]


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("--type decimal --merge earliest", {"type": "decimal", "merge": "earliest"}),
        ("--list --description EU", {"list": True, "description": "EU"}),
        ("--choice 38 --choice 39", {"type": "choice", "choices": ["38", "39"]}),
        ("--target company", {"type": "ref", "targets": ["company"]}),
    ],
)
def test_options_edit_the_field(cli, memory, shoes, options, settings):
    words = ["shoe_size", "--name", "shoe", *options.split()]
    diff = cli("review", "preview", *words, "--json").json["diff"]
    cli("review", "approve", *words)
    version = memory.schemas.show("contact")
    assert version.definition.fields["shoe"].model_dump(include=set(settings)) == settings
    assert version.diff == diff


def test_single_overrides_an_inferred_list(cli, memory, put):
    put("contact", name="Ana", pets=["Rex"])
    cli("review", "approve", "pets", "--single")
    assert not memory.schemas.show("contact").definition.fields["pets"].list


def test_a_preview_names_the_entities_that_a_new_ref_would_lead_to(cli, put):
    put("contact", name="Bo Lind")
    ana = put("contact", name="Ana", boss="bo lind")
    assert cli("review", "preview", "boss", "--target", "contact").row(ana).endswith("Bo Lind")


def test_advice_is_taken_only_when_asked_for_and_options_go_on_top(cli, refused, memory, agent, shoes):
    approve = ("review", "approve", "shoe_size")
    assert "Nobody has advised" in refused(*approve, "--advice")
    agent.review.propose("field", entity_type="contact", field="shoe_size", name="shoe", field_type="text")
    assert cli("review", "preview", "shoe_size", "--json").json["diff"] == ["Added shoe_size (integer)"]
    assert cli("review", "preview", "shoe_size", "--advice", "--json").json["diff"] == [
        "Added shoe (text), also read from shoe_size"
    ]
    memory.review.propose("field", entity_type="contact", field="shoe_size", name="foot")
    assert "--advice-by" in refused(*approve, "--advice")
    cli(*approve, "--advice-by", "assistant", "--type", "decimal")
    assert memory.schemas.show("contact").diff == ["Added shoe (decimal), also read from shoe_size"]


def test_several_are_decided_in_one_change_and_a_rejection_can_be_reopened(cli, refused, memory, put):
    ana = put("contact", name="Ana", hat="57", glove="7")
    cli("review", "reject", "hat", "glove", "--reason", "Of no use")
    cli("review", "reopen", "hat")
    assert "rejected (replaced)" in cli("review", "decisions").out
    assert cli("review", "decisions").row("field glove").endswith("Of no use")
    cli("review", "reopen", "glove")
    assert "on its own" in refused("review", "approve", "hat", "glove", "--type", "text")
    change = cli("review", "approve", "hat", "glove", "--json").json["change_id"]
    assert memory.get(ana).preserved == {}
    memory.undo(change)
    assert set(memory.get(ana).preserved) == {"hat", "glove"}


def test_the_promotion_rule_follows_its_settings_and_says_what_it_held_back(cli, memory, shoes):
    assert "fewer than 10" in cli("review", "auto-promote").row("shoe_size")
    cli("settings", "set", "promote_min_entities=1")
    assert "Promoted 1 field" in cli("review", "auto-promote").out
    assert memory.get(shoes).fields["shoe_size"] == 38


def test_an_agent_proposes_a_type_with_its_fields(cli, memory):
    line = "review propose type --entity-type pet --with-field name=text --with-field born=date --actor bot"
    assert memory.review.get(cli(*line.split(), "--json").json["suggestion"]["id"]).by == "bot"
    cli("review", "approve", "pet")
    assert memory.schemas.show("pet").definition.fields["born"].type == "date"


def test_a_proposed_fact_previews_its_new_entity_and_explains_itself_by_its_quote(cli, refused, put):
    message = put("message", text="Bo Lind is now CTO.")
    fact = ["review", "propose", "fact", "Bo Lind", "--entity-type", "contact", "--field", "role", "--value", "CTO"]
    fact += ["--source", message, "--actor", "bot", "--quote"]
    assert "word for word" in refused(*fact, "is the CTO")
    assert "Filed sug_" in cli(*fact, "is now CTO").out
    assert cli("review", "preview", "role").row("(none)  CTO").startswith("(new)")
    cli("review", "approve", "role")
    assert cli("why", "Bo Lind", "role").row("Quoted").endswith(f"{message}: is now CTO")


def test_a_filing_card_shows_its_rules_and_offers_namesakes(cli, refused, memory, put):
    ida, _ = put("contact", name="Ida Roe"), put("contact", name="Ian Roe")
    line = put("transaction", description="FP I ROE")
    [card] = memory.review.pending().items
    shown = cli("review", "show", card.id)
    assert "description:I ROE" in shown.out
    assert "Ida Roe" in shown.row(ida)
    assert "--onto" in refused("review", "approve", card.id)
    cli("review", "approve", card.id, "--onto", ida, "--category", "Gifts")
    assert memory.get(line).fields == {"description": "FP I ROE", "counterparty": ida, "category": "Gifts"}
