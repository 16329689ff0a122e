import json
import os

import pytest

from neotoma_core import NeotomaError
from neotoma_core.hooks import payloads, reading

USUAL = {"session_id": "s1", "transcript_path": None, "cwd": "/app"}
CURSOR = {"conversation_id": "s1", "generation_id": "g1", "cursor_version": "3.20", "workspace_roots": ["/app"]}


@pytest.mark.parametrize(
    ("client", "name", "given", "occasion"),
    [
        ("claude-code", "UserPromptSubmit", USUAL | {"prompt": "Hi"}, "prompt"),
        ("claude-code", "Stop", USUAL | {"last_assistant_message": "Hi"}, "answer"),
        ("codex", "Stop", USUAL | {"turn_id": "t1", "last_assistant_message": "Hi"}, "answer"),
        ("gemini-cli", "BeforeAgent", USUAL | {"prompt": "<hook_context>Old</hook_context>\n\nHi"}, "prompt"),
        ("gemini-cli", "AfterAgent", USUAL | {"prompt": "Say hi", "prompt_response": "Hi"}, "answer"),
        ("cursor", "beforeSubmitPrompt", CURSOR | {"prompt": "Hi"}, "prompt"),
        ("cursor", "afterAgentResponse", CURSOR | {"text": "Hi"}, "answer"),
    ],
)
def test_each_clients_turn_is_read(client, name, given, occasion):
    assert payloads.event_of(client, given | {"hook_event_name": name})[:4] == (
        occasion,
        f"{client}:s1",
        "Hi",
        ["/app"],
    )


@pytest.mark.parametrize(
    "given",
    [
        CURSOR | {"hook_event_name": "UserPromptSubmit", "prompt": "Cursor has hooks of its own"},
        USUAL | {"hook_event_name": "UserPromptSubmit", "prompt": "<task-notification>Done</task-notification>"},
        USUAL | {"hook_event_name": "Stop", "last_assistant_message": None},
        USUAL | {"hook_event_name": "PreCompact"},
    ],
)
def test_what_nobody_said_to_this_client_is_no_event(given):
    assert payloads.event_of("claude-code", given) is None


def test_what_was_added_to_a_chat_is_taken_out_of_a_turn_whatever_it_holds():
    added = json.loads(payloads.reply("cursor", "prompt", "A note with </neotoma_memory> in it"))
    given = CURSOR | {"hook_event_name": "beforeSubmitPrompt", "prompt": f"Hi {added['additional_context']}"}
    assert (added["continue"], payloads.event_of("cursor", given).text) == (True, "Hi")


@pytest.mark.parametrize(
    "wrong", [{"prompt": 7}, {"session_id": None}, {"hook_event_name": []}, {"prompt": "x" * 1_000_001}]
)
def test_a_payload_that_lacks_a_part_or_is_too_long_is_refused(wrong):
    with pytest.raises(NeotomaError, match=r"has no|over 1,000,000"):
        payloads.event_of("codex", USUAL | {"hook_event_name": "UserPromptSubmit", "prompt": "Hi"} | wrong)


@pytest.mark.parametrize(
    "content", [b"", b"[1]", b"\xff{", b"[" * 100_000, b" " * 17_000_000], ids=lambda content: str(len(content))
)
def test_input_that_is_no_object_or_too_large_is_refused(content, tmp_path):
    (tmp_path / "input").write_bytes(content)
    with (tmp_path / "input").open("rb") as file, pytest.raises(NeotomaError, match="client's input"):
        reading.payload_from(file.fileno())


def test_input_that_never_ends_is_given_up(monkeypatch):
    monkeypatch.setattr(reading, "_WAIT_SECONDS", 0.05)
    ours, theirs = os.pipe()
    os.write(theirs, b'{"prompt": ')
    with pytest.raises(NeotomaError, match="in time"):
        reading.payload_from(ours)
    os.close(theirs)
