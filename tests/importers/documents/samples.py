"""Small files of each kind of document."""

import io
import zipfile
from email.message import EmailMessage

import docx
from PIL import Image


def word(*paragraphs, table=(), header="", revision=1):
    file, stream = docx.Document(), io.BytesIO()
    file.core_properties.revision = revision
    for paragraph in paragraphs:
        file.add_paragraph(paragraph)
    grid = file.add_table(0, 2)
    for row in table:
        for cell, text in zip(grid.add_row().cells, row, strict=True):
            cell.text = text
    file.sections[0].header.paragraphs[0].text = header
    file.save(stream)
    return stream.getvalue()


def with_part(content, name, change):
    """Return a zip with one of its parts changed."""
    old, stream = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for path in old.namelist():
            new.writestr(path, change(old.read(path)) if path == name else old.read(path))
    return stream.getvalue()


def photo(kind="JPEG", taken=None, offset=None, colour="teal", size=(24, 16)):
    exif, stream = Image.Exif(), io.BytesIO()
    exif[0x8769] = {tag: value for tag, value in {0x9003: taken, 0x9011: offset}.items() if value}
    Image.new("RGB", size, colour).save(stream, kind, **({"exif": exif.tobytes()} if taken else {}))
    return stream.getvalue()


def mail(subject, files=None, inline=None, sender="Ana Ruiz <ana@example.com>"):
    """Return a mail as it stands in a mailbox."""
    message = EmailMessage()
    message["From"], message["Subject"], message["Message-ID"] = sender, subject, f"<{subject}@example.com>"
    message["Date"] = "Mon, 2 Mar 2020 10:00:00 +0000"
    message.set_content(f"About {subject}.")
    for name, data in (inline or {}).items():
        message.add_attachment(data, "image", "png", filename=name, disposition="inline", cid=f"<{name}>")
    for name, data in (files or {}).items():
        kind = "pgp-signature" if name.endswith(".asc") else "octet-stream"
        message.add_attachment(data, "application", kind, filename=name)
    return b"From ana@example.com Mon Mar  2 10:00:00 2020\n" + message.as_bytes() + b"\n"
