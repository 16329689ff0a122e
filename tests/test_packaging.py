import ast
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
import zipfile
from contextlib import contextmanager
from importlib.metadata import packages_distributions
from pathlib import Path
from threading import Timer

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PATIENCE = 120


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def nothing_leads_to_the_checkout(monkeypatch):
    for name in [name for name in os.environ if name == "PYTHONPATH" or name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


def build(kind, source, folder):
    run(sys.executable, "-m", "build", kind, "--no-isolation", "--outdir", folder, source, cwd=folder.parent)
    return next(folder.iterdir())


def unpacked_sdist(tmp_path):
    """Return the working tree's files, as an unpacked sdist has them."""
    with tarfile.open(build("--sdist", ROOT, tmp_path / "sdist")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path / "source")
    return next((tmp_path / "source").iterdir())


def wheel(source):
    path = build("--wheel", source, source.parent / "wheel")
    with zipfile.ZipFile(path) as archive:
        top = {name.partition("/")[0] for name in archive.namelist()}
    assert top == {"neotoma_core", f"neotoma-{PROJECT['version']}.dist-info"}
    return path


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("needs git")
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for command in (("init",), ("add", "."), (*author, "commit", "--message", "Add everything")):
        run("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


def install(requirement, folder):
    """Install into a new environment that borrows this one's libraries, and return its folder of commands."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    # Python does not read the .pth files of a folder added this way, so an editable install stays out of sight.
    Path(paths["purelib"], "borrowed.pth").write_text(
        f"{sysconfig.get_path('purelib')}\n{sysconfig.get_path('platlib')}"
    )
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--ignore-installed")
    run(Path(paths["scripts"], "python"), "-m", "pip", "install", "--no-compile", *offline, requirement, cwd=folder)
    return Path(paths["scripts"])


@contextmanager
def serving(command, cwd):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [command, "ui", "--no-browser", "--port", str(port)]
    with subprocess.Popen(arguments, cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8") as server:
        watchdog = Timer(PATIENCE, server.kill)
        watchdog.start()
        try:
            assert any(f":{port}" in line for line in server.stdout), "The server ended without giving its address."
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()
            server.wait()
            watchdog.cancel()


def open_page(address, page, query):
    """Ask for a page as a browser's first visit does, and return the messages that draw it."""
    request, messages = BackMsg(), []
    request.rerun_script.page_name, request.rerun_script.query_string = page, query
    options = {"origin": f"http://{address}", "proxy": None, "max_size": None, "open_timeout": PATIENCE}
    with connect(f"ws://{address}/_stcore/stream", **options) as stream:
        stream.send(request.SerializeToString())
        while not messages or messages[-1].WhichOneof("type") != "script_finished":
            messages.append(ForwardMsg.FromString(stream.recv(PATIENCE)))
    return messages


def installed_files(environment):
    package = next(environment.glob("**/site-packages/neotoma_core"))
    files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(package): path.read_bytes() for path in files}


def test_an_installed_copy_runs_the_command_and_serves_a_cold_deep_link(tmp_path):
    environment, elsewhere, source = tmp_path / "environment", tmp_path / "elsewhere", unpacked_sdist(tmp_path)
    commands = install(wheel(source), environment)
    # An install from a repository gives the same files, so one run speaks for both.
    install(git_url(source), tmp_path / "cloned")
    assert installed_files(tmp_path / "cloned") == installed_files(environment) != {}
    source.rename(source.with_name("gone"))
    elsewhere.mkdir()

    locate = "import neotoma_core.paths as p; print(p.__file__); print(p.ROOT)"
    for path in run(commands / "python", "-c", locate, cwd=elsewhere).splitlines():
        assert Path(path).is_relative_to(environment)
    assert run(commands / "neotoma", "--version", cwd=elsewhere) == f"neotoma {PROJECT['version']}\n"
    receipt = run(commands / "neotoma", "store", "contact", "name=Ana", "role=Cartographer", "--json", cwd=elsewhere)
    entity_id = json.loads(receipt)["entities"][0]["id"]
    found = run(commands / "python", "-m", "neotoma_core", "get", "Ana", "--json", cwd=elsewhere)
    assert json.loads(found)["fields"]["role"] == "Cartographer"

    with serving(commands / "neotoma", elsewhere) as address:
        messages = open_page(address, "entity", f"id={entity_id}")
    assert Path(messages[0].new_session.main_script_path).is_relative_to(environment)
    kinds = {message.WhichOneof("type") for message in messages}
    assert "navigation" in kinds and "page_not_found" not in kinds
    assert not [message for message in messages if message.delta.new_element.HasField("exception")]
    assert any(b"Cartographer" in message.SerializeToString() for message in messages)


def normal(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported(paths):
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_library_that_the_source_imports_is_a_declared_dependency():
    files = [ROOT / "app.py", *(ROOT / "pages").rglob("*.py"), *(ROOT / "neotoma_core").rglob("*.py")]
    libraries = set(imported(files)) - sys.stdlib_module_names - {"neotoma_core"}
    needed = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["embeddings"]
    declared, providers = set(map(normal, needed)), packages_distributions()
    assert "typer" in libraries
    assert {name for name in libraries if not declared & set(map(normal, providers.get(name, [])))} == set()


def test_every_dependency_is_pinned_without_an_address():
    lines = [line for line in (ROOT / "constraints.txt").read_text("utf-8").splitlines() if not line.startswith("#")]
    assert [line for line in lines if not re.fullmatch(r'[\w.-]+==[\w.]+(; [\w =!"]+)?', line)] == []
    wanted = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]]
    assert set(map(normal, wanted)) - set(map(normal, lines)) == set()
