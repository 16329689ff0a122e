import re
import stat
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from tests.ui.serving import free_port
from tests.ui.test_server import UPGRADE

# The owner's browser only says what it was started with.
SERVE = """
import webbrowser
webbrowser.open = lambda address: print(address, flush=True)
from neotoma_core.cli import main
main()
"""
ROUTES = ["/", "/entity?id=Ada", "/neotoma.js", "/progress/x", "/media/x.zip", "/_stcore/health", "/favicon.png"]


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("locked"), free_port()
    command = [sys.executable, "-c", SERVE, "--db", str(folder / "memory.db"), "ui", "--lock", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = [process.stdout.readline() for _ in range(5)]
            link, secret = re.search(r"http\S+key=(\S+)", printed[0]).group(0, 1)
            yield SimpleNamespace(port=port, link=link, secret=secret, opened=printed[-1].strip())
        finally:
            process.terminate()


def ask(locked, path, method="GET", **headers):
    connection = HTTPConnection("127.0.0.1", locked.port, timeout=60)
    try:
        connection.request(method, path, headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode(errors="replace") if answer.status != 101 else ""
    finally:
        connection.close()


@pytest.mark.parametrize("wrong", ["", "stale", "%C3%A9"])
def test_without_the_link_every_route_is_refused_and_says_what_to_do(locked, wrong):
    cookie = {"Cookie": f"neotoma-{locked.port}={wrong}"} if wrong else {}
    requests = [(path, "GET") for path in (*ROUTES, f"/?key={wrong}")] + [("/_stcore/upload_file/a/b", "PUT")]
    for path, method in requests:
        status, page = ask(locked, path, method, **cookie)
        assert (path, status, "neotoma ui --lock" in page) == (path, 403, True)
    assert ask(locked, "/_stcore/stream", **UPGRADE, **cookie)[0] == 403
    assert ask(locked, "/_stcore/stream", **UPGRADE, Cookie=f"neotoma-{locked.port}={locked.secret}")[0] == 101


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")
def test_the_browser_is_started_on_a_private_file_and_not_on_the_secret(locked):
    file = Path(url2pathname(urlsplit(locked.opened).path))
    assert locked.secret not in locked.opened
    assert [stat.S_IMODE(one.stat().st_mode) for one in (file, file.parent)] == [0o600, 0o700]


def test_the_link_opens_the_pages_with_their_uploads_and_downloads_and_leaves_the_address(locked, browser):
    with browser.new_context() as context:
        (page := context.new_page()).goto(locked.opened)
        upload = {"name": "a.vcf", "mimeType": "text/vcard", "buffer": b"BEGIN:VCARD\nVERSION:3.0\nFN:Ada\nEND:VCARD\n"}
        page.locator("input[type=file]").set_input_files(upload, timeout=60_000)
        assert locked.secret not in page.url + page.evaluate("document.cookie")
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("1 added")).to_be_visible()
        page.goto(f"{page.url}settings?view=data")
        with page.expect_download() as download:
            page.get_by_role("button", name="The whole history").click()
        assert "Ada" in Path(download.value.path()).read_text("utf-8")
