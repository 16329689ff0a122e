import io
import json
import zipfile

import pytest

from neotoma_core import NeotomaError

FILES = {
    "a.csv": b"title\nPaint\n",
    "more/b.json": b'[{"title": "Sand"}]',
    "photo.JPG": b"\xff\xd8\xff",
    "junk.bin": bytes(99),
}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["folder", "zip"])
def test_folder_or_zip_is_one_change_that_names_what_it_left_out(memory, tmp_path, kind):
    files = FILES | {"__MACOSX/._a.csv": b"title\nLitter\n", ".hidden/c.csv": b"title\nHidden\n"}
    if kind == "zip":
        (tmp_path / "export").write_bytes(zipped(files))
    for name, content in files.items() if kind == "folder" else ():
        (tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "export" / name).write_bytes(content)
    report = memory.import_file(tmp_path / "export", "task")
    assert (report.created, report.total, memory.changes().total) == (2, 2, 1)
    assert ["junk.bin" in report.warnings[0], "1 picture" in report.warnings[1]] == [True, True]
    assert str(memory.why("Sand", "title").observations[0].source) == "export/more/b.json, record 1"
    assert memory.import_file(tmp_path / "export", "task").repeated
    assert memory.verify().ok


def test_newer_zip_adds_only_its_new_files(memory):
    memory.import_file("1.zip", "task", content=zipped({"a.csv": FILES["a.csv"]}))
    report = memory.import_file("2.zip", "task", content=zipped(FILES))
    assert (report.total, report.created, report.unchanged, memory.sources().total) == (2, 1, 1, 2)


def test_path_in_a_zip_is_only_a_name(memory, tmp_path):
    memory.import_file("x.zip", "task", content=zipped({f"../../{tmp_path}/evil.csv": FILES["a.csv"]}))
    assert ".." not in memory.sources().items[0].name
    assert not (tmp_path / "evil.csv").exists()


@pytest.mark.parametrize(
    ("content", "clue"),
    [
        (lambda: zipped({"bomb.csv": bytes(60_000_000)}), "times its size"),
        (lambda: zipped(FILES)[:-30], "damaged"),
        (lambda: zipped({}), "holds no file"),
        (lambda: zipped({"1.zip": zipped({"2.zip": zipped(FILES)})}), "Unpack it"),
        (lambda: zipped(FILES | {f"{n}.zip": zipped({"a.csv": bytes(4_000_000)}) for n in range(3)}), "other zips"),
    ],
    ids=["trap", "cut off", "empty", "nested twice", "traps that add up"],
)
def test_unusable_zip_is_refused(memory, content, clue):
    with pytest.raises(NeotomaError, match=clue):
        memory.import_file("x.zip", "task", content=content())
    assert memory.changes().total == 0


def test_zips_in_a_zip_or_a_folder_are_read_and_a_damaged_one_is_named(memory, tmp_path):
    inner = {"1.zip": zipped({"a.csv": FILES["a.csv"]}), "2.zip": zipped(FILES)[:-30], "b.csv": "title\nSand\n"}
    (folder := tmp_path / "all").mkdir()
    (folder / "first.zip").write_bytes(zipped(inner))
    (folder / "second.zip").write_bytes(zipped({"1.zip": zipped({"c.csv": "title\nOil\n"})}))
    report = memory.import_file(folder, "task")
    assert (report.created, len(report.warnings), "first.zip/2.zip is a damaged" in report.warnings[0]) == (3, 1, True)
    assert str(memory.why("Paint", "title").observations[0].source) == "all/first.zip/1.zip/a.csv, row 2"


@pytest.mark.parametrize(("at", "byte"), [(10, 12), (10, 14), (46, 0)], ids=["bzip2", "lzma", "no name"])
def test_a_wrong_byte_in_a_zips_directory_is_a_refusal(memory, at, byte):
    data = bytearray(zipped({"a.csv": FILES["a.csv"] * 9}))
    data[data.index(b"PK\x01\x02") + at] = byte
    with pytest.raises(NeotomaError, match="holds no file"):
        memory.import_file("x.zip", "task", content=bytes(data))


def test_files_of_inner_zips_count_towards_one_limit(memory, monkeypatch):
    monkeypatch.setattr("neotoma_core.importers.bundles.MAX_FILES", 8)
    with pytest.raises(NeotomaError, match="more than 8 files"):
        memory.import_file("x.zip", "task", content=zipped({"1.zip": zipped(FILES), "2.zip": zipped(FILES)}))


SAID = {"author": {"role": "user"}, "content": {"parts": ["Hi"]}}
CHATGPT = json.dumps([{"id": "c", "current_node": "a", "mapping": {"a": {"message": SAID}}}])
LINE = json.dumps({"type": "user", "parentUuid": None, "sessionId": "s", "message": {"content": "Hi"}})
UNCLEAR = "Date,Description,Amount\n03/04/2026,Rent,-5.00\n"
CARD = "BEGIN:VCARD\nVERSION:3.0\nFN:Someone Else\nEND:VCARD\n"


@pytest.mark.parametrize(
    ("files", "count"),
    [
        (
            {
                "conversations.json": CHATGPT,
                "file-a1.dat": UNCLEAR,
                "file_00f.dat": zipped(FILES),
                "file-Xk29Ab-a.vcf": CARD,
            },
            3,
        ),
        ({"app/s.jsonl": LINE, "app/s/tool-results/1.txt": UNCLEAR, "app/s/tool-results/2.md": "# Output"}, 2),
        ({".x": "", "claude/projects/a/s.jsonl": LINE, "claude/todos/1.json": "[{}]", "claude/CLAUDE.md": "# Be"}, 2),
        ({"_chat.txt": "[20.06.19, 15:59:00] Ana: Hi", "00000003-Someone.vcf": CARD}, 1),
        (
            {
                "report.html": "<html></html>",
                "Financial/Invoices.csv": UNCLEAR,
                "User Online Activity/Files_1.zip": zipped({"a.vcf": CARD}),
                "User Online Activity/Conversations_1.zip": zipped({"conversations.json": CHATGPT, "file-a.dat": CARD}),
            },
            4,
        ),
    ],
    ids=["ChatGPT", "Claude Code", "Claude Code's folder", "WhatsApp", "privacy portal"],
)
def test_an_exports_own_files_give_no_records_and_the_owners_beside_them_do(memory, files, count):
    report = memory.import_file("x.zip", content=zipped(files | {"file-notes.md": "# Mine", "files/a.md": "# Too"}))
    assert report.types == {"conversation": 1, "message": 1, "note": 2}
    assert [(one.code, one.details) for one in report.notices] == [("export_files", {"count": count})]


def test_a_warning_names_its_file_once(memory):
    files = {"a.csv": "Tasks of May,\ntitle,status\nSand,done\n", "b.csv": "title\nOil\n"}
    (warning,) = memory.import_file("x.zip", "task", content=zipped(files)).warnings
    assert warning.count("a.csv") == 1
