"""A real household's first queue, settled in a browser. The files are not part of the project."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from neotoma_core import Memory
from neotoma_core.paths import ROOT

HOUSEHOLD = ROOT.parent / "shared" / "data" / "household"
MOST_PRESSES = 20

pytestmark = pytest.mark.skipif(not HOUSEHOLD.is_dir(), reason=f"There is no household in {HOUSEHOLD}.")


@pytest.fixture
def undecided(tmp_path):
    """Import the household's files and make its assistant's writes, and give the store's path."""
    plan = json.loads((HOUSEHOLD / "household.json").read_text("utf-8"))
    with Memory(tmp_path / "memory.db") as memory:
        for name, as_of in plan["files"]:
            memory.import_file(HOUSEHOLD / "inputs" / name, as_of=as_of)
        memory.settings.update(owner_id=memory.get(f"contact:{plan['owner']}").id)
        with Memory(memory.path, actor="assistant") as agent:
            for call in json.loads((HOUSEHOLD / "inputs/agent_calls.json").read_text("utf-8")):
                agent.store(call["records"])
    return memory.path


def contents(memory):
    """Return every schema's fields, and every entity with names in place of ids, which depend on the order."""
    types = [one.name for one in memory.schemas.list().items]
    schemas = {name: memory.schemas.show(name).definition.model_dump() for name in types}
    entities = []
    for one in (one for name in types for one in memory.find(name, limit=None).items):
        values = json.dumps([one.type, one.name, one.fields, one.preserved], sort_keys=True)
        for entity_id, name in one.names.items():
            values = values.replace(entity_id, name)
        entities.append(values)
    return schemas, sorted(entities)


def test_the_first_queue_is_settled_in_twenty_presses_as_well_as_card_by_card(undecided, page, tmp_path):
    with Memory(shutil.copy(undecided, tmp_path / "one-by-one.db")) as other:
        assert other.review.pending().total > 2 * MOST_PRESSES
        while cards := other.review.pending(limit=1).items:
            other.review.approve(cards[0].id)
        wanted = contents(other)

    page.add_init_script(
        "window.presses = 0; for (const e of ['pointerdown', 'keydown']) addEventListener(e, () => presses++, true)"
    )
    page.goto("/review")
    done, approve = page.get_by_text("Nothing to review"), page.locator('[class*="st-key-promote-"] button')

    def settle_all():
        for _ in range(MOST_PRESSES):
            expect(page.locator("html[data-deciding]")).to_have_count(0)
            expect(done.or_(approve)).to_be_visible()
            if done.is_visible():
                return
            title = page.locator(".st-key-card h3").inner_text()
            page.keyboard.press("p")
            expect(page.get_by_role("heading", name=title, exact=True)).to_have_count(0)
            expect(page.locator(".notice")).to_have_count(0)

    settle_all()
    expect(page.locator(".top .count")).to_have_count(0)
    with Memory(undecided) as memory:
        assert {(card.kind, card.impact) for card in memory.review.pending().items} == {("field", 1)}
        page.get_by_role("link", name="one-off fields").click()
        expect(approve).to_be_visible()
        settle_all()
        assert memory.review.pending().total == 0
        assert 0 < page.evaluate("presses") <= MOST_PRESSES
        assert contents(memory) == wanted
