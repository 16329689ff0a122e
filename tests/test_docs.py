import re
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from neotoma_core import Memory
from neotoma_core.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
INSTALLING = re.compile(r"make |python -m venv |\.venv|pip install ")
"""Lines that set Neotoma up, which the packaging tests and CI stand for."""
OFFLINE = {
    r"embeddings=\S+": "embeddings=",
    r"review suggest(?!.*--dry-run)": "review suggest --dry-run",
    r"settings models": "settings models --help",
    r"doctor": "doctor --help",
}
"""What replaces the words that would download a model or call one."""
FILES = {
    "records.jsonl": '{"entity_type": "task", "title": "Order tiles"}\n',
    "contacts.vcf": "BEGIN:VCARD\nVERSION:3.0\nFN:Mia Holt\nEND:VCARD\n",
    "bank.csv": "Date,Description,Amount\n03/04/2026,Bread,-2.50\n",
    "statement.csv": "Date,Description,Amount\n03/04/2026,Milk,-1.20\n",
    "Notes/Garden.md": "- [ ] Ask [[Ana Ruiz]] about the path\n",
    "reply.txt": '{"suggestions": [{"kind": "field", "entity_type": "task", "field": "effort", "name": "hours"}]}',
    "club.csv": "Known as,Since\nCy Lind,2019\n",
    "books.csv": "Title,Written by\nEmma,Jane Austen\n",
}
RECORDS = [
    ("contact", {"name": "Ana Ruiz", "role": "Tiler", "shoe_size": 38, "observed_at": "2024-01-01"}),
    ("contact", {"name": "Ben Okoro", "met_at": "Work", "born_on": "1980-02-03"}),
    ("contact", {"name": "Joanna Reid"}),
    ("company", {"name": "Amazon"}),
    ("transaction", {"date": "2026-01-02", "amount": "-4.10", "description": "CORNER SHOP 0012"}),
    ("transaction", {"date": "2026-01-09", "amount": "-7.35", "description": "CORNER SHOP 0012"}),
    ("task", {"title": "Call Ana", "due_date": "2027-03-15", "effort": 2}),
    ("transaction", {"date": "2026-01-05", "amount": "-5", "counterparty": "AMZN*2K4"}),
    ("note", {"title": "Kitchen plans", "text": "Oak worktop."}),
    ("note", {"title": "Team", "text": "Ana is CTO now."}),
    ("message", {"speaker": "user", "text": "The kitchen tiles should arrive on Friday."}),
]


def examples(language):
    blocks = [(page, re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)) for page in PAGES]
    return [pytest.param(block, id=page.name) for page, found in blocks for block in found]


# The example that needs a server runs in tests/http.
@pytest.mark.parametrize("code", [one for one in examples("python") if "NEOTOMA_TOKEN" not in one.values[0]])
def test_python_example_runs_and_its_assertions_hold(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert " in code
    exec(code, {})


@pytest.fixture(scope="module")
def premises(tmp_path_factory):
    """A folder with the files, and a store with the entities, that the manual's examples speak of."""
    folder = tmp_path_factory.mktemp("premises")
    for name in ("Notes", "Dropbox"):
        (folder / name).mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    (folder / "contacts.csv").write_text(examples("csv")[0].values[0])
    with zipfile.ZipFile(folder / "takeout.zip", "w") as bundle:
        bundle.write(folder / "contacts.vcf", "contacts.vcf")
    with Memory(folder / "memory.db", timezone="UTC") as memory, Memory(memory.path, "assistant") as agent:
        for entity_type, fields in RECORDS:
            memory.store({"entity_type": entity_type, **fields})
        agent.review.propose("field", entity_type="contact", field="met_at", field_type="choice")
        agent.store({"entity_type": "task", "title": "Buy grout"})
        memory.filing_rules.add("transaction", ["description:petrol"], {"category": "Fuel"})
        for name in ("cost", "price"):
            memory.schemas.apply(memory.schemas.plan_add("project", name, field_type="decimal"))
        for name in ("car", "vehicle"):
            memory.schemas.apply(memory.schemas.plan_create(name, "A means of transport.", "name"))
        memory.consolidate()
        memory.settings.update(llm_url="http://localhost:11434/v1", llm_model="any")
    return folder


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    """Run a block's commands in the test's folder, which is their home too, and return what they print."""
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("NEOTOMA_PASSPHRASE", "tiles on a Friday")
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr("socket.socket.connect", lambda _, address: pytest.fail(f"An example contacts {address}."))
    monkeypatch.setattr("neotoma_core.http.server.serve", lambda path, *_: path.stat())
    monkeypatch.setattr("neotoma_core.ui.launch.serve", lambda path, *_, **__: int(not path.exists()))

    def run(block):
        for line in block.splitlines():
            if target := re.match(r"make (\w+)", line):
                assert f"\n{target[1]}:" in (ROOT / "Makefile").read_text("utf-8")
            if INSTALLING.match(line):
                continue
            command = line.partition(" > ")[0]
            for pattern, replacement in OFFLINE.items():
                command = re.sub(pattern, replacement, command)
            program, *arguments = shlex.split(command, comments=True)
            with pytest.raises(SystemExit) as ending:
                main(arguments)
            assert (program, ending.value.code) == ("neotoma", 0), f"{line}\n{capsys.readouterr().err}"
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("block", [one for one in examples("sh") if one.id != TUTORIAL.name])
def test_shell_example_runs(block, premises, tmp_path, shell):
    shutil.copytree(premises, tmp_path, dirs_exist_ok=True)
    with Memory(tmp_path / "memory.db") as memory:  # An example cannot know a rule's id.
        block = block.replace("rul_42", memory.filing_rules.list().items[0].id)
    if block in PAGES[0].read_text("utf-8"):  # The README's reader starts with no store.
        (tmp_path / "memory.db").unlink()
    if block.startswith("neotoma recover"):  # Other examples write these files, so the premises cannot have them.
        shell("neotoma backup copy.db\nneotoma backup copy.age --encrypt")
    shell(block)


def test_the_tutorial_runs_from_an_empty_folder_and_prints_what_it_says(tmp_path, shell):
    text, checked = TUTORIAL.read_text("utf-8"), 0
    for name, table in re.findall(r"Save this as `(.+?)`:\s+```csv\n(.*?)```", text, re.DOTALL):
        (tmp_path / name).write_text(table)
    for block, remark in re.findall(r"```sh\n(.*?)```\n\n(.*?)(?:\n\n|\Z)", text, re.DOTALL):
        printed = shell(block)
        for value in re.findall(r"`([A-Z][^`]*|-\d[^`]*)`", remark):
            assert value in printed
            checked += 1
    assert checked >= 5


@pytest.mark.parametrize("text", examples("toml"))
def test_schema_example_applies(text, tmp_path, memory):
    (tmp_path / "example.toml").write_text(text)
    assert memory.schemas.apply(tmp_path / "example.toml").summary.startswith("Changed the schema")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert heading in anchors, f"{name}#{heading}"
