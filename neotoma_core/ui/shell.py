"""The frame of every page: it opens the store, draws the navigation, and shows any refusal."""

import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from streamlit.delta_generator import DeltaGenerator

from neotoma_core import Busy, Memory, NeotomaError, config, demo
from neotoma_core.api.following import following
from neotoma_core.model.values.text import counted
from neotoma_core.ui import address, jobs, polling
from neotoma_core.ui.jobs.banner import Banner
from neotoma_core.ui.markup import Html, draw, tag
from neotoma_core.ui.refusals import explained
from neotoma_core.ui.review.matters import counting
from neotoma_core.ui.widgets import notice

_ASSETS = Path(__file__).parent / "assets"
_SCRIPT = "/neotoma.js"
_FOR_CHARTS = ("altair", "pandas")
_first_page_drawn = threading.Event()
_MENU = {
    "": "Home",
    "ask": "Ask",
    "browse": "Browse",
    "timeline": "Timeline",
    "review": "Review",
    "agents": "Agents",
    "filing": "Filing",
    "schemas": "Schemas",
    "sources": "Sources",
    "settings": "Settings",
}


def _script(_: Request) -> FileResponse:
    return FileResponse(_ASSETS / "neotoma.js", media_type="text/javascript", headers={"cache-control": "no-cache"})


ROUTES = [Route(_SCRIPT, _script), polling.ROUTE]
"""The content security policy lets no inline script run, so ours has an address."""


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Refresh the watches for as long as the pages are served."""
    threading.Thread(target=_load_ahead, daemon=True).start()
    with following(config.store_path()):
        yield


def _load_ahead() -> None:
    """Load slow modules while the server is idle: as the browser starts, and as the owner reads the first page."""
    with suppress(ImportError):  # Streamlit checks our icon against this slow table, which is not public.
        import_module("streamlit.emojis")
    _first_page_drawn.wait()
    time.sleep(0.5)  # The browser is still drawing it.
    for name in _FOR_CHARTS:
        import_module(name)


@contextmanager
def page(name: str) -> Iterator[Memory]:
    """Open the store for one run of a page, and show any refusal as a message."""
    name_tab(_MENU.get(name, name.capitalize()))
    st.html(f"<style>{_styles()}</style>")
    with (top := st.container(key="top")):
        bar = st.empty()
        st.html(f'<script src="{_SCRIPT}"></script>', unsafe_allow_javascript=True)
    try:
        memory = Memory(_demo_store() if address.in_demo() else None)
    except NeotomaError as error:
        _draw_top_bar(bar, name, None)
        draw(refusal(error))
        st.stop()
    _draw_top_bar(bar, name, waiting := counting.last_count(memory))
    with top:
        banner = Banner(memory)
    # Under its own key, a page is cleared when the next one starts, and does not show through it.
    with memory, jobs.hosted(memory, banner), st.container(key=f"page-{name or 'home'}"):
        try:
            yield memory
        except NeotomaError as error:
            draw(
                refusal(error), tag("p", tag("a.button", "Start again", href=address.to(name if name in _MENU else "")))
            )
        with suppress(NeotomaError):  # The last count stands.
            counting.recount(memory)
        if counting.last_count(memory) != waiting:
            _draw_top_bar(bar, name, counting.last_count(memory))
    _first_page_drawn.set()


@cache
def _styles() -> str:
    """Return the shared stylesheet, followed by those of single pages."""
    files = sorted(_ASSETS.glob("*.css"), key=lambda file: (file.name != "neotoma.css", file.name))
    return "\n".join(file.read_text("utf-8") for file in files)


def name_tab(name: str) -> None:
    """Name the browser's tab."""
    st.set_page_config(page_title=f"{name} · Neotoma")


def refusal(error: NeotomaError) -> Html:
    """Return a refusal as a message."""
    return notice(explained(error), tone="warning" if isinstance(error, Busy) else "refusal")


def _demo_store() -> Path:
    with st.spinner("Making up a year of someone's life…"):
        return demo.ensure_demo()


def _draw_top_bar(place: DeltaGenerator, current: str, waiting: int | None) -> None:
    def link(name: str, words: str) -> Html:
        count = waiting if name == "review" else None
        return tag(
            "a",
            words,
            # The link keeps its name, and a screen reader gets the count from the title.
            tag("span.count", f"{count:,}", aria_hidden="true") if count else None,
            href=address.to(name),
            title=f"{counted(count, 'matter')} to settle" if count else None,
            aria_current="page" if name == current else None,
        )

    links = (link(name, words) for name, words in _MENU.items())
    marker = None
    if (serves_demo := config.store_path() == demo.demo_path()) or address.in_demo():
        way_back = "For your own memory, start without --demo." if serves_demo else tag("a", "Leave the demo", href="/")
        marker = tag("span.demo", tag("strong", "Demo"), " with invented data. ", way_back)
    brand = tag("a.brand", "Neotoma", href=address.to(""))
    with place:
        draw(tag("header.top", brand, tag("nav", links, aria_label="Main"), marker))
