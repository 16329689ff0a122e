import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from neotoma_core import Memory
from neotoma_core.model.history import agent_name


def test_read_only_server_has_no_tool_that_writes(connect, memory):
    call = connect("--read-only")
    assert all(tool.annotations.read_only_hint for tool in call.tools())
    assert "read-only" in call.refusal("store", records=[{"entity_type": "task", "title": "No"}])
    assert memory.changes().total == call("find", entity_type="task")["total"] == 0


def test_client_that_calls_itself_the_owner_is_still_an_agent(connect, memory, put):
    put("contact", name="Ana")
    connect(name="owner")("correct", entity_id="Ana", field="role", value="CEO")
    assert (memory.changes().items[0].actor, memory.get("Ana").pinned) == ("owner (agent)", [])


@pytest.mark.parametrize("claimed", [" Owner\n", "own\u200ber", "", None, "promotion rule", "x" * 500])
def test_every_client_name_gives_a_usable_agent(memory, claimed):
    with Memory(memory.path, agent_name(claimed)) as client:
        assert client.actor.lower() != "owner"


def test_four_servers_write_while_an_import_runs_and_a_reader_reads(connect, memory):
    clients = [connect(name=f"agent {n}") for n in range(4)]
    content = ("title\n" + "".join(f"Imported {n}\n" for n in range(5_000))).encode()

    def write(number):
        for n in range(25):
            clients[number]("store", records=[{"entity_type": "note", "title": f"{number}-{n}"}])

    def run_import():
        with Memory(memory.path) as importer:
            importer.import_file("many.csv", "task", content=content)

    with ThreadPoolExecutor(5) as pool:
        jobs = [pool.submit(run_import), *(pool.submit(write, n) for n in range(4))]
        while not all(job.done() for job in jobs):
            assert memory.find("task", limit=1).total in (0, 5_000)
        [job.result() for job in jobs]
    assert (memory.find("note").total, memory.find("task").total) == (100, 5_000)
    assert {actor.name for actor in memory.actors().items} == {"owner", *(f"agent {n}" for n in range(4))}


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_DATA_HOME moves the data folder on Linux only")
def test_server_and_command_started_from_different_folders_share_the_default_store(connect, tmp_path, monkeypatch):
    monkeypatch.delenv("NEOTOMA_DB")
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
    call = connect(path=None, cwd=tmp_path / "one", env={"XDG_DATA_HOME": str(tmp_path / "data")})
    call("store", records=[{"entity_type": "task", "title": "Shared"}])
    command = [sys.executable, "-m", "neotoma_core", "find", "task", "--json"]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path / "two"))["total"] == 1
    with Memory() as default:
        assert call("schema")["store"] == str(default.path) == str(tmp_path / "data" / "neotoma" / "memory.db")


def test_store_that_cannot_be_opened_ends_the_server_with_one_message(tmp_path):
    (tmp_path / "other").write_text("not a store" * 20)
    command = [sys.executable, "-m", "neotoma_core", "mcp", "--db", str(tmp_path / "other")]
    ended = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout, len(ended.stderr.splitlines())) == (1, "", 1)
