import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from neotoma_core import NeotomaError
from neotoma_core.importers.notes import pdf as reader


def named(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def pdf(*pages, password=None):
    writer, stream = PdfWriter(), io.BytesIO()
    for text in pages:
        page, content = writer.add_blank_page(200, 200), DecodedStreamObject()
        content.set_data(f"BT /F 12 Tf ({text}) Tj ET".encode())
        font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(stream)
    return stream.getvalue()


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_gives_a_note_and_names_its_pages_without_text(memory, password):
    report = memory.import_file("Lease.pdf", content=pdf("Rent is due", "", "Signed", password=password))
    assert [(one.name, one.fields["text"]) for one in memory.find("note").items] == [("Lease", "Rent is due\n\nSigned")]
    assert "page 2" in report.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [(pdf("a", password="x"), "needs a password"), (pdf("a")[:150], "damaged")],
    ids=["locked", "damaged"],
)
def test_a_pdf_without_readable_text_is_refused_with_the_reason(memory, content, message):
    with pytest.raises(NeotomaError, match=message):
        memory.import_file("a.pdf", content=content)


def test_a_pdf_that_takes_too_long_is_stopped(memory, monkeypatch):
    monkeypatch.setattr(reader, "MAX_SECONDS", 0)
    with pytest.raises(NeotomaError, match="takes too long"):
        memory.import_file("a.pdf", content=pdf("a"))
