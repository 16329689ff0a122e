import functools
import html
import os
import re
import shutil
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from streamlit import config
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from neotoma_core import demo
from neotoma_core.paths import ROOT
from tests.ui.serving import served

PATIENCE = 60
# The headless shell is the same engine without the browser's own windows, and much lighter.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

# As the server has them.
config.set_option("runner.postScriptGC", False)
config.set_option("runner.magicEnabled", False)

# Each AppTest would read the metadata of every installed package again, which takes longer than a page does.
manifest_scanner.scan_component_manifests = functools.cache(manifest_scanner.scan_component_manifests)


class Visit:
    """One page of the app, run without a browser."""

    def __init__(self, address):
        parts = urlsplit(address)
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=PATIENCE)
        self.app.switch_page(f"pages/{parts.path.strip('/') or 'home'}.py")
        self.app.query_params.update(parse_qs(parts.query))
        self.run()

    def run(self):
        assert not self.app.run().exception
        return self

    def widget(self, kind, label):
        return next(widget for widget in self.app.get(kind) if widget.label == label)

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.run()

    def press(self, label):
        self.widget("button", label).click()
        return self.run()

    @property
    def markup(self):
        return "".join(element.proto.body for element in self.app.main.get("html"))

    @property
    def text(self):
        spaced = re.sub(r"</(?:td|th|div|p|h\d|li)>", " ", self.markup)
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", spaced)).split())

    @property
    def links(self):
        return [html.unescape(link) for link in re.findall(r'href="([^"]*)"', self.markup)]


@pytest.fixture
def visit():
    return Visit


@pytest.fixture
def with_demo(demo_of):
    """Put today's demo where the pages would otherwise build it."""
    demo.demo_path().parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(demo_of(datetime.now(UTC).date()), demo.demo_path())


@pytest.fixture
def site(tmp_path):
    """Serve the test's store, and give the address."""
    with served(tmp_path / "memory.db") as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    # For a module and no longer, since Playwright keeps an event loop running in the test's thread.
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on PATH.")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield launched
        launched.close()


@pytest.fixture
def page(browser, site):
    """Give a tab on the server, and fail if it asks any other address for anything."""
    outside = []

    def stop(route):
        outside.append(route.request.url)
        route.abort()

    window = {"width": 1280, "height": 900}
    with browser.new_context(base_url=site, viewport=window, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE * 1000)
        context.route(re.compile(f"^(?!{re.escape(site)}/)"), stop)
        yield context.new_page()
    assert not outside
