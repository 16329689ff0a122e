from contextlib import suppress

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neotoma_core import NeotomaError

SAMPLES = {
    "a.vcf": b"BEGIN:VCARD\nVERSION:2.1\nN;CHARSET=utf-7;QUOTED-PRINTABLE:+2AA-=C3=\n=91;a\nADR:;;x\\;\nORG:a;b\n"
    b"BDAY:--0203\nREV:20200101T000000+0100\nUID:1\nEMAIL:a@b.co\nPHOTO;BASE64:\n AA\n\nEND:VCARD\n",
    "a.mbox": b"From a@b.co Mon Mar  2 09:00:00 2020\nFrom: =?utf-8?b?w6k=?= <a@b.co>\nTo: x: c@d.co (C);\n"
    b"Date: 2 Mar 2020 10:00 +0100\nReferences: <a> <b>\nMessage-ID: <c>\nContent-Type: multipart/mixed; boundary=m\n\n"
    b"--m\nContent-Type: text/html; charset=utf-7\nContent-Transfer-Encoding: quoted-printable\n\n<p>+2AA-&#9;<![x]>\n"
    b"--m\nContent-Disposition: attachment; filename*0*=utf-8''%C3; filename*1=x\n\nx\n"
    b"--m\nContent-Type: message/rfc822\n\nSubject: y\n\nz\n--m--\n",
    "a.md": b'---\ntitle: "\\ud800"\ntags: &a [x, {y: z}]\nb: *a\nupdated: 2020-03-02 10:00\n---\n'
    b"+++\nd = 2020-03-02\nf = 1.10\n+++\n# Hi\n",
}
PIECES = st.sampled_from(
    [b"", b"\xff", b"\xc3\xa9", b"9999999999", b"*a", *(bytes([c]) for c in b'\n\r\0 :;="*<([{\\-')]
)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=300)
@given(edits=st.lists(st.tuples(st.integers(0, 500), st.integers(0, 3), PIECES), max_size=8))
def test_a_mutated_file_gives_records_or_a_refusal(load, name, edits):
    content = SAMPLES[name]
    for position, cut, piece in edits:
        at = position % len(content)
        content = content[:at] + piece + content[at + cut :]
    with suppress(NeotomaError):
        result = load(content, None, name)
        assert result.rows or result.unread
        assert orjson.dumps([result.records, result.warnings])
