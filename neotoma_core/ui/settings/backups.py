"""The backups: where the daily ones go, which there are, and a copy to download."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from neotoma_core import Memory, NeotomaError, demo, wording
from neotoma_core.results import BackupStatus
from neotoma_core.ui import jobs
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.settings.layout import section
from neotoma_core.ui.widgets import lines, notice

_ABOUT = "One a day, for the last three days. In a synced folder or on another drive, they outlast this computer."
_ROUND = "backups-made"
_NOT_KEPT = "Neotoma does not keep it, and without it nobody can open these backups."


def draw_backups(memory: Memory) -> None:
    """Draw the daily backups with their folder, and the download."""
    with section("Backups", _ABOUT):
        status = memory.backups.status()
        if status.notices:
            draw(_outcome(status, memory))
        if st.toggle("Keep daily backups", status.is_daily, key=f"daily-{status.is_daily}") != status.is_daily:
            memory.settings.update(daily_backups=not status.is_daily)
            st.rerun()
        is_own = status.is_daily and memory.path != demo.demo_path()
        if is_own:
            _draw_folder(memory, status)
        _draw_list(memory, status)
        with st.container(horizontal=True):
            is_wanted = is_own and st.button("Back up now")
            copy = partial(_copy, memory.path)
            st.download_button("Download a plain copy", copy, "neotoma-backup.db", on_click="ignore")
        if is_wanted:
            _back_up(memory, lambda own: own.backups.run())


def _back_up(memory: Memory, work: Callable[[Memory], BackupStatus]) -> None:
    jobs.run(memory, jobs.Task("Backing up", work, _outcome, "read"))
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    st.rerun()


def _outcome(status: BackupStatus, _: Memory) -> Content:
    return [notice(text(str(one)), tone="warning") for one in status.notices]


def _draw_folder(memory: Memory, status: BackupStatus) -> None:
    if status.folder:
        how = "encrypted" if status.is_encrypted else "not encrypted"
        draw(tag("p", "They go to ", tag("code", text(status.folder)), f", {how}."))
    else:
        draw(tag("p", "They stay beside the store, and would be lost with this computer."))
    # The key changes with each backup, which closes the form and forgets what was typed.
    key = stamp(status.folder, status.is_encrypted, st.session_state.get(_ROUND))
    title = "Change the folder or the passphrase" if status.folder else "Choose a backup folder"
    with st.expander(title, key=f"backup-choice-{key}"), st.form(f"backup-folder-{key}", border=False):
        folder = st.text_input("Folder", status.folder or "", placeholder="~/Dropbox/Neotoma").strip()
        is_encrypted = st.checkbox("Encrypt them", status.is_encrypted or not status.folder)
        passphrase, again = (
            column.text_input(label, type="password", autocomplete="new-password")
            for column, label in zip(st.columns(2), ("Passphrase", "Passphrase again"), strict=True)
        )
        draw(tag("p.small.muted", "Leave it empty to keep the present one. " * status.is_encrypted, _NOT_KEPT))
        if st.form_submit_button("Save the folder"):
            with attempt():
                _save(memory, status, folder, is_encrypted, passphrase, again)


def _save(memory: Memory, status: BackupStatus, folder: str, is_encrypted: bool, passphrase: str, again: str) -> None:
    if not folder and not status.folder:
        raise NeotomaError("Give the folder's path first.")
    if folder and not (folder.startswith("~") or Path(folder).is_absolute()):
        raise NeotomaError("Give the folder's full path, such as ~/Dropbox/Neotoma.")
    if passphrase != again:
        raise NeotomaError("The two passphrases differ. Type them again.")
    if passphrase and not is_encrypted:
        raise NeotomaError("Tick “Encrypt them”, or leave the passphrase empty.")
    needs_one = bool(folder) and is_encrypted and not status.is_encrypted
    given = passphrase if passphrase or needs_one else None
    _back_up(memory, lambda own: own.backups.set_folder(folder or None, passphrase=given, plain=not is_encrypted))


def _draw_list(memory: Memory, status: BackupStatus) -> None:
    if not status.backups:
        return
    display = Display(memory)
    draw(
        lines(((display.moment(one.made_at), f" · {wording.size(one.size)}"), text(one.path)) for one in status.backups)
    )
    draw(
        tag(
            "p.small.muted",
            "To go back to one, run ",
            tag("code", "neotoma recover FILE"),
            ". The pages can stay open.",
        )
    )


def _copy(path: Path) -> bytes:
    # This runs in another thread, after the page has closed its store.
    with Memory(path) as memory, tempfile.TemporaryDirectory() as folder:
        memory.backup(target := Path(folder, "neotoma"))
        return target.read_bytes()
