"""The text of a mail, and the names of its attachments."""

import re
from email.message import Message
from typing import cast

from neotoma_core.importers.decoding import text_of
from neotoma_core.importers.html_text import html_text
from neotoma_core.importers.mail.headers import Headers, decoded_words, raw_text

SIGNATURES = {"application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature"}


def body_of(part: Message, attachments: list[str]) -> str:
    """Return the text of a mail or of one of its parts, and add the names of its files to a list."""
    kind = part.get_content_type()
    if kind.startswith("multipart/") and part.is_multipart():
        children = cast(list[Message], part.get_payload())
        if kind != "multipart/alternative":
            return "\n\n".join(filter(None, [body_of(child, attachments) for child in children]))
        text = ""
        for child in sorted(children, key=lambda child: child.get_content_type() != "text/plain"):
            if not (text and child.get_content_type() == "text/html"):
                said = body_of(child, attachments)
                text = text or said
        return text
    name, disposition = file_name(part), part.get_content_disposition()
    if kind == "message/rfc822" and part.is_multipart():
        headers = Headers(inner := cast(list[Message], part.get_payload())[0])
        attachments.append(name or f"{headers.text('subject') or 'message'}.eml")
        if disposition != "attachment":
            # A mail program shows such a forwarded mail as a part of the text.
            shown = [f"{one}: {said}" for one in ("From", "Date", "Subject") if (said := headers.text(one.lower()))]
            return "\n".join([*shown, "", body_of(inner, attachments)]).strip()
    elif name or disposition == "attachment":
        is_decoration = kind.startswith("image/") and disposition != "attachment" and "content-id" in part
        if not is_decoration and kind not in SIGNATURES:
            attachments.append(name or f"unnamed {raw_text(kind)}")
    elif kind in ("text/plain", "text/html", "text/enriched") or kind.startswith("multipart/"):
        return _text(part)
    return ""


def parameter(part: Message, name: str, header: str = "content-type") -> str:
    """Return a parameter of one of a part's headers."""
    # The library would put a replacement character for each raw byte of a header, so it is given the header as text.
    plain = Message()
    plain[header] = next(iter(Headers(part).all(header)), "") if header in part else ""
    try:
        value = plain.get_param(name, "", header)
    except (TypeError, ValueError):
        return ""
    return text_of(value[2].encode("latin-1", "replace"), value[0]) if isinstance(value, tuple) else value


def file_name(part: Message) -> str:
    """Return the name of the file that a part is, if it has one."""
    return decoded_words(parameter(part, "filename", "content-disposition") or parameter(part, "name"))


def payload_of(part: Message) -> bytes:
    """Return a part's bytes, with its transfer encoding undone."""
    if transfer := part.get("content-transfer-encoding"):
        part.replace_header("content-transfer-encoding", str(transfer).strip(' \t\r\n";'))
    return cast(bytes, part.get_payload(decode=True) or b"")


def _text(part: Message) -> str:
    data, charset = payload_of(part), parameter(part, "charset")
    is_html = part.get_content_type() == "text/html"
    if is_html and not charset and (found := re.search(rb"(?i)charset=[\"']?([\w-]+)", data[:2000])):
        charset = found[1].decode()
    text = re.sub(r"\r\r?\n?", "\n", text_of(data, charset)).lstrip("\ufeff")
    if is_html:
        return html_text(text)
    if parameter(part, "format").lower() == "flowed":
        joint = "" if parameter(part, "delsp").lower() == "yes" else " "
        text = re.sub(r"(?m)(?<!^--) \n(?=[^>\n])", joint, re.sub(r"(?m)^ ", "", text))
    return text.strip()
