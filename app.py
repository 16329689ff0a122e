"""The entry point of the pages: navigation, guard and lock."""

import streamlit as st
from starlette.middleware import Middleware

from neotoma_core.ui.guard import SameOriginOnly
from neotoma_core.ui.lock import KeyHoldersOnly
from neotoma_core.ui.shell import ROUTES, lifespan


def main() -> None:
    """Run the page that the address names."""
    # An emoji, because Streamlit fetches any other icon from the internet.
    st.set_page_config(page_title="Neotoma", page_icon="🐀", layout="wide")
    names = ("ask", "browse", "entity", "timeline", "review", "agents", "filing", "schemas", "sources", "settings")
    others = [st.Page(f"pages/{name}.py") for name in names]
    st.navigation([st.Page("pages/home.py", default=True), *others], position="hidden").run()


# Given a function, Streamlit ignores pages/, where a cold deep link would otherwise run without this file.
app = st.App(
    main, routes=ROUTES, middleware=[Middleware(SameOriginOnly), Middleware(KeyHoldersOnly)], lifespan=lifespan
)

if __name__ == "__main__":
    main()
