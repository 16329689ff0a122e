import sys

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation
from playwright.sync_api import expect


@pytest.fixture
def call(memory):
    """One connection of an agent to a real server process."""
    server = StdioServerParameters(command=sys.executable, args=["-m", "neotoma_core", "mcp", "--db", str(memory.path)])
    client = Client(server, client_info=Implementation(name="shoe-shopper", version="1"))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield lambda tool, **arguments: portal.call(client.call_tool, tool, arguments)


def test_field_that_an_agent_stored_and_the_owner_promoted_filters_its_next_query(call, page):
    people = [{"entity_type": "contact", "name": name, "shoe_size": size} for name, size in (("Ada", 9), ("Bo", 44))]
    ada, bo = call("store", records=people).structured_content["entities"]
    assert ada["preserved"] == ["shoe_size"]
    query = {"entity_type": "contact", "where": ["shoe_size>40"]}
    assert call("find", **query).is_error

    page.goto("/review")
    expect(page.get_by_role("heading", name="shoe_size")).to_be_visible()
    page.get_by_role("button", name="Promote").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    found = call("find", **query).structured_content
    assert [(one["id"], one["fields"]["shoe_size"]) for one in found["items"]] == [(bo["id"], 44)]

    page.goto(f"/entity?id={bo['id']}")
    page.get_by_title("Trace Shoe size").click()
    expect(page.locator(".chain")).to_contain_text("shoe-shopper")
