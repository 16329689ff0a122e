import random
import struct
import zlib
from contextlib import suppress

import pytest

from neotoma_core import NeotomaError
from neotoma_core.importers.documents import photos
from neotoma_core.importers.documents import word as word_reader
from neotoma_core.model.documents import safe_file_name
from tests.importers.documents.samples import mail, photo, with_part, word

LEASE = word("Rent is due.", table=[("Deposit", "900"), ("Keys", "2")], header="Oak Lettings")
BODY, TAKEN = "word/document.xml", "2021:07:04 23:30:05"
PAGE = "<!doctype html><meta charset=windows-1252><title>Café &amp; bar</title><script>x()</script><p>Crème</p>"
MHTML = (
    b"From: <Saved by Blink>\r\nSubject: Hours\r\nContent-Type: multipart/related; boundary=b\r\n\r\n--b\r\n"
    b"Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n"
    b"Content-Location: https://example.com/a\r\n\r\n<meta charset=3Dutf-8><p>Caf=C3=A9 open</p>\r\n--b--\r\n"
)


def record(load, content, name, **options):
    (found,) = load(content, None, name, **options).rows
    return found.record


def test_a_word_file_gives_its_paragraphs_tables_and_header(load):
    found = record(load, LEASE, "Lease.docx")
    assert (found["entity_type"], found["title"]) == ("document", "Lease")
    assert found["text"] == "Rent is due.\n\nDeposit | 900\nKeys | 2\n\nOak Lettings"


def test_tracked_changes_read_as_accepted_and_entities_are_not_resolved(load, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden")
    declared = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><w:document'.encode()
    runs = b"<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t> New.&e;</w:t></w:r></w:ins></w:p>"
    edited = with_part(LEASE, BODY, lambda xml: xml.replace(b"</w:p>", runs, 1).replace(b"<w:document", declared))
    assert record(load, edited, "a.docx")["text"].startswith("Rent is due. New.\n\nDeposit")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_photo_is_dated_by_its_exif_data(load, kind):
    found = record(load, photo(kind, TAKEN, "-05:00"), "IMG_1")
    assert (found["media_type"], found["taken_at"]) == (f"image/{kind.lower()}", "2021-07-04T23:30:05-05:00")


def test_a_photo_may_lack_an_offset_a_set_clock_or_a_decoder(load):
    assert record(load, photo(taken=TAKEN), "a.jpg")["taken_at"] == "2021-07-04T23:30:05"
    assert "taken_at" not in record(load, photo(taken="0000:00:00 00:00:00"), "a.jpg")
    assert record(load, photo("GIF"), "a.gif")["media_type"] == "image/gif"
    heic = b"\0\0\0\x18ftypheic" + photo(taken=TAKEN)
    assert (record(load, heic, "a.heic")["taken_at"], photos.preview(heic)) == ("2021-07-04T23:30:05", None)


def test_a_preview_holds_nothing_but_pixels():
    shown = photos.preview(photo("PNG", TAKEN) + b"<script>")
    assert shown.startswith(b"\xff\xd8") and b"<script>" not in shown and TAKEN.encode() not in shown


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_web_page_gives_its_title_and_visible_text(load, encoding):
    found = record(load, PAGE.encode(encoding), "a.html")
    assert (found["title"], found["text"]) == ("Café & bar", "Crème")


def test_an_mhtml_page_gives_its_text_and_address(load):
    found = record(load, MHTML, "Hours.mhtml")
    assert (found["text"], found["url"]) == ("Café open", "https://example.com/a")


def test_a_page_that_is_a_table_stays_a_table(load):
    table = "<table><tr><th>Name<th>Email<tr><td>Ana Ruiz<td>ana@example.com</table>"
    assert record(load, f"<html><h1>Members</h1>{table}", "a.html")["entity_type"] == "contact"
    assert record(load, f"<html><p>{'Long words. ' * 40}</p>{table}", "a.html")["entity_type"] == "document"
    unknown = load("<html><table><tr><td>Wind<td>Rain<tr><td>3<td>4</table>", None, "a.html")
    assert unknown.column("text") == ["Wind Rain\n\n3 4"] and "Name a type" in unknown.warnings


def test_files_that_are_small_only_until_opened_are_refused(load, monkeypatch):
    header = b"IHDR" + struct.pack(">II5B", 60_000, 60_000, 8, 2, 0, 0, 0)
    png = photo("PNG")[:12] + header + zlib.crc32(header).to_bytes(4) + photo("PNG")[33:]
    monkeypatch.setattr(word_reader, "MAX_XML", 2_000_000)
    for content in (png, with_part(LEASE, BODY, lambda xml: xml + b" " * 2_000_000), b"<html>" + b"<i>" * 1_000_001):
        with pytest.raises(NeotomaError) as refusal:
            load(content, None, "a")
        assert refusal.value.code == "too_large"


@pytest.mark.parametrize(
    ("given", "safe"),
    [
        ("..\\../.bashrc", "bashrc"),
        ('a"\r\n;b\u202efdp.exe', "a__bfdp.exe"),
        ("NUL.txt", "_NUL.txt"),
        ("..", "original"),
        ("é" * 300 + ".pdf", "é" * 90 + ".pdf"),
    ],
)
def test_a_file_name_is_made_safe(given, safe):
    assert safe_file_name(given) == safe


GOOD = {
    "a.docx": LEASE,
    "a.html": PAGE.encode(),
    "a.mhtml": MHTML,
    "a.mbox": mail("One", {"a.jpg": photo(taken=TAKEN), "b.html": PAGE.encode(), "c.txt": b"Hi"}),
    **{f"a.{kind}": photo(kind, TAKEN) for kind in ("jpeg", "png", "webp", "tiff", "gif")},
}


@pytest.mark.parametrize("name", GOOD)
def test_any_bytes_give_records_or_a_refusal(load, name):
    chance, read = random.Random(name), 0

    def mutated(content):
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(content))
            content = content[:at] + chance.choice([chance.randbytes(2), b"w"]) + content[at + chance.randint(1, 2) :]
        return content

    for turn in range(40):
        content = GOOD[name][: chance.randrange(16)] + chance.randbytes(200) if turn % 4 == 0 else mutated(GOOD[name])
        if name == "a.docx" and turn % 4 == 1:
            content = with_part(GOOD[name], BODY, mutated)
        with suppress(NeotomaError):
            read += bool(load(content, None, name).rows)
        assert photos.preview(content) is None or photos.kind_of(content)
    assert read


def test_a_saved_page_is_decoded_though_its_headers_end_in_spaces(load):
    headers = 'MIME-Version: 1.0\nContent-Type: multipart/related; type="text/html"; boundary="b"\n\n--b\n'
    part = "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable \n\n<p>Caf=C3=A9</p>"
    assert record(load, f"From: <Saved by Blink>\n{headers}{part}\n--b--\n", "page.mhtml")["text"] == "Café"


@pytest.mark.parametrize("day", ["2024/05/06", "2024.05.06"])
def test_a_cameras_own_spelling_of_the_date_is_read(load, day):
    assert load(photo(taken=f"{day} 10:11:12"), None, "a.jpg").column("taken_at") == ["2024-05-06T10:11:12"]
