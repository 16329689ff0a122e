import getpass

import pytest

from neotoma_core.cli import terminal
from tests.store.backups.conftest import quick_passphrases  # noqa: F401

pytestmark = pytest.mark.usefixtures("quick_passphrases")


@pytest.fixture(autouse=True)
def one_task(put, monkeypatch):
    monkeypatch.delenv("NEOTOMA_PASSPHRASE", raising=False)
    put("task", title="Paint")


def test_a_script_gives_the_passphrase_in_a_variable_a_file_or_a_pipe(cli, refused, memory, put, tmp_path, monkeypatch):
    copy, file = tmp_path / "copy.age", tmp_path / "secret"
    file.write_bytes(b"tiles on a Friday\r\n")
    assert "--passphrase-file" in refused("backup", copy, "--encrypt")
    assert cli("backup", copy, "--encrypt", "--passphrase-file", file, "--json").json["format"] == "age"
    put("task", title="Later")
    assert "does not open" in refused("recover", copy, "--passphrase-file", "-", stdin=b"tiles on a Monday\n")
    monkeypatch.setenv("NEOTOMA_PASSPHRASE", "tiles on a Friday")
    assert "1 entity" in cli("recover", copy).row("Recovered")
    assert memory.find("task").total == 1


def test_a_new_passphrase_must_be_typed_the_same_twice(refused, cli, tmp_path, monkeypatch):
    typed = iter(["tiles on a Friday", "tiles on a Monday"])
    (
        monkeypatch.setattr(terminal, "can_ask", lambda: True),
        monkeypatch.setattr(getpass, "getpass", lambda _: next(typed)),
    )
    assert "differ" in cli("backups", "folder", tmp_path / "synced", "--encrypt").err
    assert not (tmp_path / "synced").exists()


def test_the_daily_backups_are_sent_away_listed_and_deleted(cli, refused, memory, tmp_path):
    assert "lost with this computer" in cli("backups").out
    arguments = ("backups", "folder", tmp_path / "synced", "--encrypt", "--passphrase-file", "-")
    assert ".backup.age" in cli(*arguments, stdin=b"tiles on a Friday").out
    assert "The newest is" in refused("recover", tmp_path / "synced")
    assert "--yes" in refused("backups", "delete")
    assert cli("backups", "delete", "--yes", "--json").json["backups"] == []


def test_an_agent_cannot_recover_and_no_plain_copy_poses_as_encrypted(cli, memory, tmp_path):
    assert cli("recover", memory.daily_backup(), "--actor", "assistant").status == 2
    assert (cli("backup", tmp_path / "copy.age").status, (tmp_path / "copy.age").exists()) == (2, False)


def test_every_command_warns_of_a_store_in_a_synced_folder(cli, tmp_path):
    (tmp_path / ".stfolder").mkdir()
    assert "synced by Syncthing" in cli("find", "task").err


def test_a_backup_that_is_only_to_be_made_if_missing_replaces_none(cli, memory, put):
    before = (daily := memory.daily_backup()).read_bytes()
    put("task", title="Later")
    assert (cli("backups", "run", "--if-missing").status, daily.read_bytes() == before) == (0, True)
    assert (cli("backups", "run").status, daily.read_bytes() == before) == (0, False)
