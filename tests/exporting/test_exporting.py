import csv
import re
import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from datetime import date
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from neotoma_core import Memory, NeotomaError
from neotoma_core.exporting import markdown


@pytest.fixture
def lived(tmp_path, demo_of):
    shutil.copy(demo_of(date(2025, 6, 18)), tmp_path / "lived.db")
    with Memory(tmp_path / "lived.db") as opened:
        opened.review.reject("estimate_hours", "No"), opened.undo(opened.review.approve("nickname").change_id)
        opened.erase("Sam Hale")
        yield opened


def test_exported_log_gives_an_empty_store_the_same_digest_history_and_decisions(lived, memory, tmp_path):
    lived.export(tmp_path / "all.jsonl")
    memory.schemas.apply({"name": "dropped"})
    assert memory.import_file(tmp_path / "all.jsonl").created == sum(one.count for one in lived.schemas.list().items)
    reads = (
        Memory.digest,
        Memory.revision,
        Memory.sources,
        lambda m: m.history("HP-2291"),
        lambda m: m.review.decisions(),
    )
    assert [read(memory) for read in reads] == [read(lived) for read in reads]
    assert memory.verify().ok
    with pytest.raises(NeotomaError, match="already holds records"):
        memory.import_file(tmp_path / "all.jsonl")


@pytest.mark.parametrize(
    ("harm", "clue"),
    [
        (lambda data: data[: data.rindex(b"\n", 0, len(data) // 2)], "cut off"),
        (lambda data: data[:-20], "line"),
        (lambda data: data.replace(b"Paint", b"Saint"), "was altered"),
        (lambda data: data.replace(b'export":', b'export":99', 1), "newer release"),
    ],
)
def test_damaged_export_is_refused_and_changes_nothing(memory, tmp_path, harm, clue):
    with Memory(tmp_path / "other.db") as other:
        other.import_file("a.csv", "task", content=b"title\nPaint\n")
        other.export(tmp_path / "all.jsonl")
    data, revision = (tmp_path / "all.jsonl").read_bytes(), memory.revision()
    with pytest.raises(NeotomaError, match=clue):
        memory.import_file("all.jsonl", content=harm(data))
    assert memory.revision() == revision
    assert memory.import_file("all.jsonl", content=b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")).created == 1


def test_markdown_is_one_linked_file_an_entity_and_the_same_bytes_each_time(lived, tmp_path):
    lived.store({"entity_type": "note", "title": "../<b>[x](y)</b>", "text": "![i](http://example.com)\n# no"})
    folders = [tmp_path / name for name in ("one", "two")]
    assert {lived.export(folder, "markdown").files for folder in folders} == {
        sum(t.count for t in lived.schemas.list().items)
    }
    one, two = ({file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.md")} for folder in folders)
    assert one == two
    links = [unquote(link) for text in one.values() for link in re.findall(r"(?<!\\)\]\(([^)]*)\)", text.decode())]
    assert len(links) > 100
    assert [link for link in links if not (folders[0] / "any" / ".." / link[3:]).resolve().is_file()] == []


def test_csv_is_one_table_a_type(memory, put, tmp_path):
    put("task", title="=1+1", project="Kitchen")
    assert memory.export(tmp_path / "out", "csv").files == 3
    assert "'=1+1,open,,,Kitchen" in (tmp_path / "out" / "task.csv").read_text("utf-8-sig")


@pytest.mark.parametrize("write", [Memory.backup, Memory.export, lambda memory, path: memory.export(path, "csv")])
def test_nothing_that_exists_is_written_over(memory, write):
    with pytest.raises(NeotomaError, match="Name a new"):
        write(memory, memory.path)


def test_backup_is_private_and_leaves_out_what_is_not_committed(memory, agent, put, tmp_path):
    put("task", title="Kept")
    with agent._db.transaction(write=True):
        agent.store({"entity_type": "task", "title": "In flight"})
        memory.backup(tmp_path / "copy.db")
    assert sys.platform == "win32" or stat.S_IMODE((tmp_path / "copy.db").stat().st_mode) == 0o600
    with Memory(tmp_path / "copy.db") as copy:
        assert ([one.name for one in copy.find("task").items], copy.verify().ok) == (["Kept"], True)


def test_csv_tells_namesakes_apart_and_keeps_links(memory, put, tmp_path):
    one, other = (put("contact", name="Alex Kim", email=f"{n}@example.com", id=n) for n in "ab")
    memory.link(one, "knows", other)
    memory.export(tmp_path / "out", "csv")
    contacts, links = (
        list(csv.DictReader((tmp_path / "out" / name).read_text("utf-8-sig").splitlines()))
        for name in ("contact.csv", "_links.csv")
    )
    assert [(row["Neotoma id"], row["id"]) for row in contacts] == [(one, "a"), (other, "b")]
    assert links == [{"from": "Alex Kim", "relation": "knows", "to": "Alex Kim", "from_id": one, "to_id": other}]


def test_markdown_escapes_only_what_would_be_markup(memory, put, tmp_path):
    text = "- a\n- b\n2026. c\n===\n_d_ *e* &amp; <b>\n+ f\n> g"
    put("thing", name="🐀", net_sum="-5.5", phone="+34 600", firm="A & B", text=text)
    memory.export(tmp_path / "out", "markdown")
    [file] = (tmp_path / "out" / "thing").iterdir()
    page = file.read_text("utf-8")
    assert file.name.startswith("ent_")
    assert [line for line in ("**net_sum**: -5.5", ": +34 600", ": A & B") if line not in page] == []
    [shown] = [token for token in MarkdownIt().parse(page) if token.content.startswith("**text**")]
    assert "".join("\n" if part.type == "hardbreak" else part.content for part in shown.children) == f"text: {text}"


def test_interrupted_export_leaves_no_half(memory, put, tmp_path, monkeypatch):
    put("company", name="Acme"), put("task", title="Paint")

    def page(entity, *_):
        if entity.type == "task":
            raise KeyboardInterrupt
        return entity.name

    monkeypatch.setattr(markdown, "page", page)
    with pytest.raises(KeyboardInterrupt):
        memory.export(tmp_path / "out", "markdown")
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize(("name", "form"), [("all.CSV", "csv"), ("all.md", "markdown")])
def test_log_is_not_exported_under_another_formats_name(memory, tmp_path, name, form):
    with pytest.raises(NeotomaError, match=f"--format {form}"):
        memory.export(tmp_path / name)


def test_damaged_log_is_not_exported(memory, put, tmp_path):
    put("task", title="Paint")
    with closing(sqlite3.connect(memory.path, isolation_level=None)) as raw:
        for (trigger,) in raw.execute("select name from sqlite_master where type = 'trigger'").fetchall():
            raw.execute(f"drop trigger {trigger}")
        raw.execute("update payloads set body = replace(body, 'Paint', 'Saint')")
    with pytest.raises(NeotomaError, match="No store would import"):
        memory.export(tmp_path / "all.jsonl")
    assert "go back to a backup" in memory.verify().problems[0]
