"""A page's address holds all of its state, so that every view is a link and Back works."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import TypeAlias
from urllib.parse import urlencode

import streamlit as st

from neotoma_core import NeotomaError
from neotoma_core.model.values.text import quoted

DEMO = "demo"
PAGE = "page"

Value: TypeAlias = str | int | Sequence[str] | None

_FIRST_DAY, _LAST_DAY = date(1000, 1, 1), date(9000, 1, 1)


def get(name: str) -> str | None:
    """Return a parameter of the address, unless it is absent or blank."""
    return st.query_params.get(name, "").strip() or None


def one_of(name: str, options: Collection[str]) -> str:
    """Return a parameter that must be among some options, where "" stands for its absence."""
    if (given := get(name) or "") not in options:
        raise NeotomaError(f"{quoted(given)} is not one of: {', '.join(filter(None, options))}.")
    return given


def in_demo() -> bool:
    """Tell whether the address asks for the demo store."""
    return get(DEMO) == "1"


def to(page: str, **parameters: Value) -> str:
    """Return the address of a page, in the same store as this one."""
    return f"/{page}{_query({DEMO: '1' if in_demo() else None} | parameters)}"


def here(**changes: Value) -> str:
    """Return this address with some parameters changed, or dropped by None."""
    return _query(_given() | changes) or "?"


def change(**changes: Value) -> None:
    """Change what the page shows, and go back to the start of its list."""
    wanted = _given() | {PAGE: None, **changes}
    # In one step, since each step is a stop for the browser's Back button.
    st.query_params.from_dict({name: str(new) if isinstance(new, int) else new for name, new in wanted.items() if new})


def offset(size: int, name: str = PAGE) -> int:
    """Return how many items come before the page of a list that the address names."""
    given = get(name) or "1"
    if not (given.isdecimal() and len(given) < 10 and int(given) > 0):
        raise NeotomaError(f"{quoted(given)} is not the number of a page. Pages count from 1.")
    return (int(given) - 1) * size


def choice(label: str, name: str, options: Mapping[str, str]) -> str | None:
    """Draw a select box for a parameter, whose option "" stands for its absence."""
    key, given = f"address-{name}", get(name) or ""
    # A value from an edited address stays visible, and the store then takes or refuses it.
    shown = {given: given, **options} if given not in options else options
    st.session_state[key] = given
    st.selectbox(label, list(shown), format_func=shown.__getitem__, key=key, on_change=_follow, args=(name, key))
    return given or None


def words(label: str, name: str, placeholder: str) -> str | None:
    """Draw a search box for a parameter."""
    key = f"address-{name}"
    st.session_state[key] = get(name) or ""
    st.text_input(
        label, placeholder=placeholder, label_visibility="collapsed", key=key, on_change=_follow, args=(name, key)
    )
    return get(name)


def given_day(name: str) -> date | None:
    """Return the date in a parameter."""
    given = get(name)
    try:
        chosen = date.fromisoformat(given) if given else None
    except ValueError:
        raise NeotomaError(f"{quoted(given)} is not a date. Write it as 2027-03-15.") from None
    if chosen and not _FIRST_DAY <= chosen <= _LAST_DAY:
        raise NeotomaError(f"{chosen} is outside the years {_FIRST_DAY.year} to {_LAST_DAY.year}. Use a nearer date.")
    return chosen


def day(label: str, name: str, leaving: Sequence[str] = ()) -> date | None:
    """Draw a date box for a parameter. Choosing a date drops those in `leaving`."""
    key, chosen = f"address-{name}", given_day(name)
    st.session_state[key] = chosen
    args = (name, key, *leaving)
    st.date_input(label, None, _FIRST_DAY, _LAST_DAY, format="YYYY-MM-DD", key=key, on_change=_follow, args=args)
    return chosen


def _given() -> dict[str, Value]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _follow(name: str, key: str, *leaving: str) -> None:
    change(**dict.fromkeys(leaving), **{name: str(st.session_state[key] or "")})


def _query(parameters: Mapping[str, Value]) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True)
    return f"?{query}" if query else ""
