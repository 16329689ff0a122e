"""Advice from any chat window: one prompt to copy, and a box for the reply."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
from neotoma_core.results import ChatPrompt, Vetted
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.widgets import heading, lines, notice, table

_ABOUT = (
    "Copy the prompt into any chat, and paste the reply back. The model folds synonyms, names refs, sorts payees into "
    "categories and quotes facts. Nothing changes until you approve it. An assistant that is connected over MCP needs "
    "no copying: give it the prompt “Tidy my memory”."
)


def draw_chat(memory: Memory) -> None:
    """Draw the prompt for the next part of the queue and the unread texts, and take the reply to it."""
    draw(heading("Ask in a chat window"), tag("p.muted", _ABOUT))
    with st.container():
        if vetted := st.session_state.pop("chat-outcome", None):
            draw(_report(vetted))
    unread = memory.review.unread()
    size = f"{counted(unread.texts, 'unread text')}, {counted(unread.characters, 'character')}"
    with st.container(horizontal=True):
        queue = st.checkbox("The queue", True, key="chat-queue", on_change=_start_again)
        # Mail and chats go to whoever runs the model, so they are included only on request.
        texts = st.checkbox(f"Notes, mail and chats ({size})", key="chat-texts", on_change=_start_again)
    offset = st.session_state.get("chat-offset", 0)
    prompt = memory.review.chat_prompt(offset, queue=queue, texts=texts)
    if not prompt.text:
        draw(notice("Nothing is left to ask about." if queue or texts else "Tick what to ask about.", tone="good"))
        _start_again()
        return
    draw(tag("h3", "1. Copy the prompt"), tag("p.small.muted", _contents(prompt)))
    st.code(prompt.text, language=None, wrap_lines=True, height=200)
    draw(tag("h3", "2. Paste the reply"))
    with st.form(f"chat-{stamp(offset, st.session_state.get('chat-turn'))}", border=False):
        reply = st.text_area("The model's reply", height=160)
        model = st.text_input("Which model wrote it?", st.session_state.get("chat-model", ""), max_chars=80)
        is_sent = st.form_submit_button("Check and file", type="primary")
    if is_sent:
        with attempt():
            st.session_state["chat-outcome"] = vetted = memory.review.paste(reply, model)
            st.session_state["chat-model"] = model
            st.session_state["chat-turn"] = st.session_state.get("chat-turn", 0) + 1
            # After a reply that was cut off or of no use, the same part is offered again.
            if prompt.next_offset is not None and not vetted.warnings and (vetted.filed or not vetted.dropped):
                st.session_state["chat-offset"] = prompt.next_offset
            st.rerun()


def _start_again() -> None:
    st.session_state["chat-offset"] = 0


def _contents(prompt: ChatPrompt) -> str:
    counts = {"card": prompt.cards, "payee": prompt.payees, "text": prompt.texts}
    held = ", ".join(counted(count, what) for what, count in counts.items() if count)
    more = " Another prompt follows once you have pasted the reply." if prompt.next_offset is not None else ""
    size = f"{held}, in {len(prompt.text):,} characters."
    return f"{size} Its top right corner has a copy button. Whoever runs the chat will see it all.{more}"


def _report(vetted: Vetted) -> Content:
    read = f" {counted(vetted.texts_read, 'text is', 'texts are')} now read." if vetted.texts_read else ""
    outcome = f"{counted(vetted.filed, 'suggestion')} filed, {vetted.dropped:,} dropped.{read}"
    titles = {one.id: one.title for one in vetted.items if one.filed}
    parts = [*(one for one in vetted.items if not one.filed)], [part for one in vetted.items for part in one.left_out]
    dropped = [(text(one.subject), text(one.reason or "")) for some in parts for one in some]
    links = ((tag("a", text(title or ""), href=address.to("review", id=key)), None) for key, title in titles.items())
    return (
        notice(outcome, tone="warning" if vetted.dropped and not vetted.filed else "good"),
        (notice(text(warning), tone="warning") for warning in vetted.warnings),
        table(["Dropped", "Why"], dropped) if dropped else None,
        tag("details", tag("summary", f"{counted(len(titles), 'card')} to review"), lines(links)) if titles else None,
    )
