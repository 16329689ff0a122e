"""Photos and scans: the time in their EXIF data, and a preview. No text is recognised in them."""

import io
import re
import warnings
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from neotoma_core.importers.documents.records import Content, damaged, parsed_as, too_large
from neotoma_core.importers.reading import Format, Parsed, Upload

if TYPE_CHECKING:
    from PIL import Image

MAX_BYTES = 200_000_000
MAX_PIXELS = 175_000_000
_MAX_DECODED = 40_000_000
"""The most pixels that are ever unpacked. A JPEG is unpacked at a fraction of its size."""
_PREVIEW = (1400, 1400)

_SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "tiff": rb"II\*\x00|MM\x00\*",
    "heic": rb"\x00\x00..ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
}
_EXIF_DIRECTORY = 0x8769
# The tags of a time and of its offset: when it was taken, scanned, and last saved.
_TIMES = ((0x9003, 0x9011), (0x9004, 0x9012), (0x0132, 0x9010))
_TIME = re.compile(r"(\d{4})[:/.-](\d\d)[:/.-](\d\d)[ T](\d\d:\d\d(?::\d\d)?)", re.ASCII)
_OFFSET = re.compile(r"[+-](?:0\d|1[0-4]):[0-5]\d", re.ASCII)


def kind_of(data: bytes) -> str | None:
    """Return the format of the picture that some bytes start."""
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), None)


def content_of(data: bytes, name: str) -> Content:
    """Read a picture's time. EXIF data that is damaged costs only that."""
    from PIL import Image

    kind, exif, taken_at = kind_of(data), Image.Exif(), ""
    with warnings.catch_warnings(action="ignore"):
        image = None if kind == "heic" else _opened(data, name)
        with suppress(Exception):
            # Pillow cannot open a HEIC file, but its EXIF block stands in it as it would in a JPEG.
            if image is None and (block := re.search(rb"Exif\x00\x00(?:II\*\x00|MM\x00\*)", data)):
                exif.load(data[block.start() : block.start() + (1 << 18)])
            # To look for a block after a PNG's pixels, Pillow unpacks them.
            elif image and (kind != "png" or (b"eXIf" in data and image.width * image.height <= _MAX_DECODED)):
                exif = image.getexif()
            taken_at = _taken_at({**exif, **exif.get_ifd(_EXIF_DIRECTORY)})
    return Content(f"image/{kind}", taken_at=taken_at)


def preview(data: bytes) -> bytes | None:
    """Return a small upright JPEG that holds a picture's pixels and none of its bytes, if they can be read."""
    from PIL import Image, ImageOps

    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        image = _opened(data, "")
        image.draft("RGB", _PREVIEW)
        if image.width * image.height <= _MAX_DECODED:
            image.thumbnail(_PREVIEW)
            upright, copy = ImageOps.exif_transpose(image).convert("RGBA"), io.BytesIO()
            paper = Image.new("RGB", upright.size, "white")
            paper.paste(upright, mask=upright)
            paper.save(copy, "JPEG", quality=85)
            return copy.getvalue()
    return None


def _opened(data: bytes, name: str) -> "Image.Image":
    """Read a picture's header alone, and by the one decoder that its first bytes call for."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=[(kind_of(data) or "").upper()])
    except Image.DecompressionBombError:
        image = None
    except Exception:  # A damaged file can make the library raise any error at all.
        raise damaged(name, "picture") from None
    if image is None or image.width * image.height > MAX_PIXELS:
        raise too_large(name, f"has more than {MAX_PIXELS // 10**6} million pixels")
    return image


def _taken_at(tags: dict[int, object]) -> str:
    for time_tag, offset_tag in _TIMES:
        if time := _TIME.match(str(tags.get(time_tag, "")).strip()):
            offset = _OFFSET.match(str(tags.get(offset_tag, "")))
            # A camera whose clock was never set writes zeros.
            with suppress(ValueError):
                return datetime.fromisoformat(time.expand(r"\1-\2-\3T\4") + (offset[0] if offset else "")).isoformat()
    return ""


def _read(upload: Upload) -> Parsed:
    data = upload.stream.read()
    return parsed_as(kind_of(data) or "", "a picture", content_of(data, upload.name), upload, data)


FORMAT = Format(lambda upload: bool(kind_of(upload.head)), _read, max_bytes=MAX_BYTES)
