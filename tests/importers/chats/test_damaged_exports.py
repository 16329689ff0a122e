"""Good exports with values and bytes changed at random."""

import io
import json
import random
import zipfile
from contextlib import suppress

import orjson
import pytest

from neotoma_core import NeotomaError
from tests.importers.chats import test_messengers as messengers
from tests.importers.chats import test_transcripts as transcripts
from tests.importers.chats.test_chats import altered

NOTE = {"isTrashed": False, "createdTimestampUsec": 17 * 10**14, "labels": [{"name": "a"}], "title": "A"}
SAMPLES = {
    "codex.jsonl": transcripts.rollout(*transcripts.ITEMS, {"type": "thread_rolled_back", "num_turns": 1}),
    "codex.json": {"session": {"id": "s"}, "items": transcripts.ITEMS},
    "gemini.jsonl": [transcripts.HEADER, *transcripts.MESSAGES, {"$patch": {"id": "m4"}}, {"$rewindTo": "m5"}],
    "gemini.json": transcripts.HEADER | {"messages": transcripts.MESSAGES},
    "chat.json": messengers.CHAT,
    "account.json": messengers.ACCOUNT,
    "messages.html": messengers.PAGE,
    "message_1.json": messengers.thread(*messengers.LINES),
    "encrypted.json": messengers.ENCRYPTED,
    "keep.json": NOTE | {"listContent": [{"text": "b"}], "annotations": [{"url": "c"}], "attachments": [{}]},
    "project.json": {"uuid": "p", "prompt_template": "a", "docs": [{"content": "b", "created_at": "2026-01-01"}]},
    "_chat.txt": "[۱۳۹۷/۱۲/۲۹، ۱:۵۵:۰۰ ب.ظ.] A: a\n13:55, 03/06/2019 - B: b\n2019-06-23 13 h 55 - A: c\n",
}


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randrange(3)):
        at = chance.randrange(len(data) + 1)
        data[at : at + chance.randrange(4)] = chance.choice([b"", b"9", b"\\", b"\n", b"<", chance.randbytes(2)])
    return bytes(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_export_gives_rows_or_a_refusal(load, name):
    chance, sample, read = random.Random(name), SAMPLES[name], 0
    for _ in range(40):
        parts = sample if name.endswith(".jsonl") else [sample]
        text = sample if isinstance(sample, str) else "\n".join(json.dumps(altered(one, chance)) for one in parts)
        with suppress(NeotomaError):
            read += len(orjson.dumps(load(damaged(text.encode(), chance), None, name).records)) > 2
    assert read


def test_a_damaged_zip_of_zips_gives_records_or_a_refusal(memory):
    chance, data, read = random.Random(1), json.dumps(messengers.CHAT).encode(), 0
    for name, method in (("result.json", zipfile.ZIP_DEFLATED), ("a.zip", zipfile.ZIP_STORED)):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo(name), data, method)
        data = buffer.getvalue()
    for _ in range(60):
        changed = bytearray(data)
        changed[chance.randrange(len(data))] = chance.randrange(256)
        with suppress(NeotomaError):
            read += memory.import_file("x.zip", content=bytes(changed), dry_run=True).created
    assert read
