"""Every format that can be imported. A file is read by the first that recognises it."""

from neotoma_core.importers import calendars, mail, mcp_memory, vcards
from neotoma_core.importers.banks import camt, ofx, qif, swift
from neotoma_core.importers.chats import bookkeeping, chatgpt, claude, message_lists
from neotoma_core.importers.chats.messengers import meta, slack, telegram, telegram_html, whatsapp
from neotoma_core.importers.chats.transcripts import claude_code, codex, gemini
from neotoma_core.importers.documents import photos, web_pages, word
from neotoma_core.importers.notes import keep, pdf, prose
from neotoma_core.importers.tables import html_table, text_table, workbooks

FORMATS = (
    pdf.FORMAT,
    photos.FORMAT,
    word.FORMAT,
    workbooks.FORMAT,
    ofx.FORMAT,
    camt.FORMAT,
    swift.FORMAT,
    qif.FORMAT,
    bookkeeping.FORMAT,
    telegram_html.FORMAT,
    meta.FORMAT,
    html_table.FORMAT,
    web_pages.FORMAT,
    vcards.FORMAT,
    calendars.FORMAT,
    mail.FORMAT,
    whatsapp.FORMAT,
    codex.FORMAT,
    gemini.FORMAT,
    claude_code.FORMAT,
    claude.FORMAT,
    chatgpt.FORMAT,
    slack.FORMAT,
    telegram.FORMAT,
    keep.FORMAT,
    mcp_memory.FORMAT,
    message_lists.FORMAT,
    # These two take any text, so a new format goes above them.
    prose.FORMAT,
    text_table.FORMAT,
)
