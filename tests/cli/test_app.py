import json
import socket
import subprocess
import sys
from importlib.metadata import version

import pytest

from neotoma_core import Memory


@pytest.mark.parametrize(
    "line",
    [
        "--db DB --actor bot --json store task title=Call",
        "store task title=Call --db DB --actor bot --json",
        "--actor other --json store --db=DB task --actor bot title=Call",
    ],
)
def test_shared_options_work_before_and_after_a_command(cli, memory, tmp_path, line):
    path = tmp_path / "other.db"
    assert cli(*(word.replace("DB", str(path)) for word in line.split())).json["entities"][0]["created"]
    with Memory(path) as other:
        assert other.changes().items[0].actor == "bot"
    assert memory.find("task").total == 0


@pytest.mark.parametrize("line", ["--json schema list", "schema --json list", "schema list --json"])
def test_shared_options_work_at_every_level_of_a_group(cli, memory, line):
    assert cli(*line.split()).json["total"] == memory.schemas.list().total


def test_one_runs_options_do_not_reach_the_next(cli):
    cli("--json", "digest")
    assert not cli("digest").out.startswith("{")


def test_a_new_store_is_announced_once(cli, tmp_path):
    path = tmp_path / "typo.db"
    assert str(path) in cli("find", "task", "--db", path).err
    assert cli("find", "task", "--db", path).err == ""


def test_a_file_that_is_no_store_is_refused(refused, file):
    assert "--db" in refused("find", "task", "--db", file("notes.txt", "Some notes. " * 50))


def test_a_refusal_leaves_standard_output_empty_with_json_too(refused):
    assert "Did you mean task?" in refused("find", "tsak", "--json")


@pytest.mark.parametrize(
    "line", ["fnid", "find", "find task --limt 3", "find task --limit -1", "get a b", "timeline --clock x", "review x"]
)
def test_a_wrong_command_line_is_a_usage_error(cli, line):
    status, out, err = cli(*line.split())
    assert (status, out) == (2, "")
    assert "Error" in err


def test_the_version_is_the_packages(cli):
    assert cli("--version") == (0, f"neotoma {version('neotoma')}\n", "")


@pytest.mark.parametrize(
    ("line", "unloaded"),
    [("--help", {"streamlit", "pandas", "numpy", "sqlite_utils"}), ("find task", {"streamlit", "pandas", "numpy"})],
)
def test_a_command_loads_no_heavy_library(spawn, line, unloaded):
    process = spawn(*line.split(), flags=["-X", "importtime"])
    modules = [entry.rpartition("|")[2].strip() for entry in process.communicate()[1].decode().splitlines()]
    assert process.returncode == 0
    packages = {module.partition(".")[0] for module in modules if "." in module}
    assert "typer" in packages
    assert not packages & unloaded


@pytest.mark.parametrize(
    ("line", "unloaded"), [("find task", {"sqlite_utils", "phonenumbers"}), ("verify", {"pandas", "numpy"})]
)
def test_a_command_on_an_existing_store_loads_only_what_it_needs(cli, spawn, line, unloaded):
    cli("find", "task")
    test_a_command_loads_no_heavy_library(spawn, line, unloaded)


def test_pandas_can_be_imported_after_a_store_was_loaded():
    code = "from neotoma_core.cli.session import load_memory; load_memory(); import pandas; pandas.DataFrame([1])"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("line", ["ui --demo --db x.db", "ui --actor bot", "ui --port 70000"])
def test_the_pages_refuse_options_that_they_cannot_honour(cli, line):
    assert cli(*line.split()).status == 2


def test_a_busy_port_is_refused(refused):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refused("ui", "--no-browser", "--port", taken.getsockname()[1])


def test_with_json_a_refusal_is_json_on_standard_error(refused):
    said = json.loads(refused("get", "Nobody", "--json"))
    assert (said["code"], said["details"]) == ("no_entity", {"name": "Nobody"})
    assert refused("get", "Nobody") == f"Error: {said['message']}\n"
