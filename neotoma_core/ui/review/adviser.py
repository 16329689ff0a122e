"""Asks the owner's language model for advice, after showing what would leave this computer."""

import threading
from urllib.parse import urlsplit

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import clip, counted
from neotoma_core.results import Advised, Outgoing
from neotoma_core.ui import address, jobs
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.settings.model import draw_model_form
from neotoma_core.ui.widgets import heading, lines, notice, table

_OFFERED = 100
_PROMPTS_A_PAGE = 20
_ADVISED = "advised"
_TEXTS = {"note": "-date", "message": "-sent_at"}
_CONNECT = (
    "The queue works without one. A model adds better names, descriptions and types, and reads facts in your notes and "
    "messages. Start any OpenAI-compatible server, such as Ollama, llama.cpp or LM Studio, and give its "
    "address here. It runs only when you ask, and never decides."
)


def draw_adviser(memory: Memory) -> None:
    """Draw the controls that ask the model, or how to connect one."""
    now = memory.settings.get()
    if not (now.llm_url and now.llm_model):
        draw(heading("Connect a language model"), tag("p.muted", _CONNECT))
        draw_model_form(memory)
        return
    where = (text(now.llm_model), " at ", text(now.llm_url))
    about = "It advises on the fields and types that wait, or reads facts in your notes and messages. It never decides."
    draw(heading("Ask a model", where), tag("p.muted", about))
    with st.container():
        if advised := st.session_state.pop(_ADVISED, None):
            draw(_report(advised, memory))
    with st.container(), attempt():
        choice = st.container()
        with st.expander("Pick texts instead"):
            texts = _draw_texts(memory)
        with choice:
            new_texts = _draw_choice(memory, is_settled=bool(texts))
        _draw_asking(memory, texts, new_texts=new_texts)
    with st.expander("Use another model, or other prompts"):
        draw_model_form(memory)


def _draw_choice(memory: Memory, *, is_settled: bool) -> bool:
    """Draw the choice between the queue and the texts that no model has read, and tell whether it is the texts."""
    unread = memory.review.unread()
    size = f"{counted(unread.texts, 'text')}, {counted(unread.characters, 'character')}"
    chosen = st.radio(
        "What to ask for",
        (False, True),
        format_func=lambda new_texts: "Facts in the new texts" if new_texts else "Advice on the queue",
        captions=["The fields and types that wait", f"Notes, mail and chats that no model has read: {size}"],
        disabled=is_settled,
        key="new_texts",
        label_visibility="collapsed",
    )
    return bool(chosen) and not is_settled


def _draw_texts(memory: Memory) -> list[str]:
    """Draw a choice among the latest notes and messages, or those that a search finds."""
    search, choice = st.columns([1, 2])
    query = search.text_input("Find notes and messages", placeholder="The latest ones").strip()
    picked: list[str] = st.session_state.get("texts", [])
    found = [memory.get(one, include_deleted=True) for one in picked]
    for kind, newest in _TEXTS.items():
        if query:
            found += memory.search(query, _OFFERED, entity_type=kind).items
        else:
            sort = newest if newest[1:] in memory.schemas.show(kind).definition.fields else None
            found += memory.find(kind, sort=sort, limit=_OFFERED).items
    # The box tells its options apart by their words, and two messages can start alike.
    names = {one.id: f"{clip(one.name, 70)} · {one.type} {one.id[-4:]}" for one in found}
    return choice.multiselect(
        "Texts to read",
        list(names),
        format_func=names.__getitem__,
        placeholder="None",
        key="texts",
        persist_state="session",
    )


def _draw_asking(memory: Memory, texts: list[str], *, new_texts: bool) -> None:
    outgoing = memory.review.outgoing(texts, new_texts=new_texts)
    if not outgoing.prompts:
        done = "There is no new text to read." if new_texts else "The model has seen every field and type that waits."
        draw(notice(done, tone="good"))
        return
    if outgoing.needs_consent:
        sent: tuple[Content, ...] = (counted(len(outgoing.prompts), "prompt"), " below will go to ", text(outgoing.url))
        if urlsplit(outgoing.url).hostname != outgoing.host:
            sent = (*sent, ", which passes this model's prompts on")
        host = tag("strong", text(outgoing.host), " is not this computer.")
        draw(notice(host, " If you agree, the ", sent, ", and you will not be asked again for it.", tone="warning"))
    characters = counted(sum(len(one.text) for one in outgoing.prompts), "character")
    with st.expander(
        f"What will be sent: {counted(len(outgoing.prompts), 'prompt')}, {characters}", outgoing.needs_consent
    ):
        _draw_prompts(outgoing)
    # Keyed by what is on show, so that consent covers nothing else.
    label = "Agree and send" if outgoing.needs_consent else "Ask the model"
    if st.button(label, type="primary", key=f"ask-{stamp(outgoing)}"):
        st.session_state[_ADVISED] = _ask(memory, outgoing, texts, new_texts=new_texts)
        st.rerun()


def _ask(memory: Memory, outgoing: Outgoing, texts: list[str], *, new_texts: bool) -> Advised:
    """Ask the model, or wait for the run that is under way. Cancel keeps what has been answered."""
    cancel = threading.Event()

    def ask(own: Memory) -> Advised:
        jobs.advance(0, len(outgoing.prompts))
        return own.review.suggest(
            texts, new_texts=new_texts, allow_remote=outgoing.needs_consent, progress=jobs.advance, cancel=cancel
        )

    return jobs.run(memory, jobs.Task("Asking the model", ask, _report, "read", "adviser", "answered", cancel))


def _draw_prompts(outgoing: Outgoing) -> None:
    total, first = len(outgoing.prompts), 1
    if total > _PROMPTS_A_PAGE:
        first = st.number_input(f"Show {_PROMPTS_A_PAGE}, from number", 1, total, step=_PROMPTS_A_PAGE, width=200)
    draw(
        (tag("p.small", text(one.subject)), tag("div.excerpt.prompt", text(one.text), tabindex="0"))
        for one in outgoing.prompts[first - 1 :][:_PROMPTS_A_PAGE]
    )


def _report(advised: Advised, _: Memory) -> Content:
    outcome = f"{counted(advised.calls, 'answer')} gave advice on {counted(advised.total, 'suggestion')}."
    outcome += f" The model read {counted(advised.texts_read, 'text')}." if advised.texts_read else ""
    cards = []
    for one in advised.items:
        said = one.advice[-1].summary
        link = tag("a", text(one.title), href=address.to("review", id=one.id))
        cards.append((link, None if said == one.title else text(said)))
    dropped = [(text(one.subject), text(one.reason)) for one in advised.dropped]
    return (
        notice(outcome, tone="good" if advised.total else "warning"),
        (notice(text(warning), tone="warning") for warning in advised.warnings),
        lines(cards),
        table(["Dropped", "Why"], dropped) if dropped else None,
    )
