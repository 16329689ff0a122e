import pytest

from neotoma_core import Memory

SAID = {"entity_type": "message", "speaker": "user", "text": "Ana is <b>foreman</b> now."}
ANA = {"entity_type": "contact", "name": "Ana Ruiz"}


@pytest.fixture
def wrote(agent):
    agent.store(ANA | {"role": "Tiler"})
    return lambda: agent.store([SAID, ANA | {"role": "Foreman", "source_message": "#1"}])


def test_the_owner_undoes_or_keeps_what_an_agent_wrote(memory, wrote, visit):
    wrote()
    page = visit("/agents")
    assert "user: Ana is <b>foreman</b> now." in page.text
    assert "Ana Ruiz Contact Role Tiler → Foreman" in page.text
    assert f"/entity?id={memory.get('Ana Ruiz').id}&do=edit" in page.links
    page.press("Undo")
    assert memory.get("Ana Ruiz").fields["role"] == "Tiler"
    assert "Nothing new" in page.press("Keep").text


def test_the_owner_sets_access_and_approves_a_held_write(memory, wrote, visit):
    page = visit("/agents?name=Assistant").set("radio", "Access", "review")
    page.set("multiselect", "Hidden types", ["transaction"])
    assert [(one.access, one.hidden_types) for one in memory.agents.list().items] == [("review", ["transaction"])]
    assert wrote().held
    assert "Role Tiler → Foreman" in visit("/review").text
    page.run().press("Approve")
    assert memory.get("Ana Ruiz").fields["role"] == "Foreman"


def test_the_card_of_two_agents_offers_either_value(memory, wrote, visit):
    with Memory(memory.path, "cursor") as cursor:
        cursor.store(ANA | {"role": "Foreman"})
    page = visit("/review")
    assert "cursor · stands now Foreman" in page.text
    page.set("radio", "Which value?", "Take the other value").press("Settle")
    assert (memory.get("Ana Ruiz").fields["role"], memory.get("Ana Ruiz").pinned) == ("Tiler", [])


def test_the_owner_makes_a_token_sees_it_once_and_revokes_it(memory, visit):
    memory.agents.set("n8n")
    page = visit("/agents?name=n8n").press("Make a token")
    secret = page.app.code[0].value
    assert memory.tokens.check(secret).id in page.text
    assert not page.run().app.code
    page.press("Revoke")
    assert memory.tokens.check(secret) is None
