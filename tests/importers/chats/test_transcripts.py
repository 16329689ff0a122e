import json

import pytest

from neotoma_core import NeotomaError

START = "2026-03-01T10:00:00Z"


def load(memory, records, name="session.jsonl", tail=""):
    text = "".join(json.dumps(one) + "\n" for one in records) if name.endswith("l") else json.dumps(records, indent=1)
    return memory.import_file(name, content=(text + tail).encode())


def said(memory):
    return [(one.fields["speaker"], one.fields["text"]) for one in memory.find("message", sort="sent_at").items]


def item(role, *texts):
    kind = "output_text" if role == "assistant" else "input_text"
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text} for text in texts]}


def rollout(*payloads, **header):
    found = [("session_meta", {"id": "s1", "timestamp": START} | header)]
    found += [("response_item" if one["type"] in ("message", "reasoning") else "event_msg", one) for one in payloads]
    return [{"timestamp": f"2026-03-01T10:00:{n:02}Z", "type": k, "payload": one} for n, (k, one) in enumerate(found)]


ITEMS = [
    item("developer", "Remembered: the boiler is old."),
    item("user", "# AGENTS.md instructions for /x\n\nBe brief.", "<environment_context>\n/x\n</environment_context>"),
    item("user", "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it"),
    {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Hm"}]},
    item("assistant", "Fixed"),
    item("user", '<hook_prompt hook_run_id="1">Go on</hook_prompt>'),
    item("user", "Fix it"),
]
CHAT = [("user", "Fix it"), ("assistant", "Fixed"), ("user", "Fix it")]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("new.jsonl", rollout(*ITEMS, {"type": "agent_message", "message": "Fixed"})),
        ("bare.jsonl", [{"id": "s1", "timestamp": START, "instructions": None}, {"record_type": "state"}, *ITEMS]),
        ("whole.json", {"session": {"id": "s1", "timestamp": START}, "items": ITEMS}),
    ],
)
def test_codex_keeps_only_what_was_said_in_every_layout(memory, name, layout):
    assert not load(memory, layout, name).unreadable
    assert said(memory) == CHAT
    assert memory.get("codex:s1").name == "Fix it"


def test_a_grown_codex_transcript_adds_its_news_also_while_it_is_written(memory):
    assert load(memory, rollout(*ITEMS[:5]), tail='{"timestamp": "20').unreadable == 1
    assert load(memory, rollout(*ITEMS)).created == 1
    assert said(memory) == CHAT


def test_codex_keeps_typed_markup_and_drops_what_was_rolled_back(memory):
    markup = "<my_config>1</my_config>"
    back = [item("user", "No"), item("assistant", "Oh"), {"type": "thread_rolled_back", "num_turns": 1}]
    load(memory, rollout(item("user", markup), {"type": "user_message", "message": markup}, *back, ITEMS[4]))
    assert said(memory) == [("user", markup), ("assistant", "Fixed")]


def message(number, kind, content, **more):
    return {"id": f"m{number}", "timestamp": f"2026-03-01T10:00:{number:02}Z", "type": kind, "content": content} | more


HEADER = {"sessionId": "s1", "projectHash": "abc", "startTime": START}
MESSAGES = [
    message(0, "user", [{"text": "<session_context>\nLinux\n</session_context>"}]),
    message(1, "user", "<hook_context>The boiler is old.</hook_context>\n\nFix it"),
    message(2, "info", "Update available"),
    message(3, "gemini", [{"text": "Hm", "thought": True}, {"text": "Fix"}, {"text": "ed"}]),
    message(4, "user", [{"functionResponse": {"name": "ls"}}]),
    message(5, "user", [{"text": "Fix it"}, {"text": "\n--- Content from referenced files ---"}, {"text": "a = 1"}]),
]


def test_a_gemini_session_that_is_resumed_in_the_new_layout_adds_only_its_news(memory):
    load(memory, HEADER | {"messages": MESSAGES}, "session.json")
    assert said(memory) == CHAT
    changes = [
        message(6, "gemini", ""),
        message(6, "gemini", "Again"),
        message(7, "user", "No"),
        {"$rewindTo": "m7"},
        {
            "$set": {
                "messages": [message(8, "user", "<state_snapshot>x</state_snapshot>"), message(9, "gemini", "Again")]
            }
        },
        {"$set": {"summary": "Repairs", "lastUpdated": "2026-03-01T11:00:00Z"}},
    ]
    report = load(memory, [HEADER, *MESSAGES, *changes])
    assert (report.created, report.unreadable, said(memory)) == (1, 0, [*CHAT, ("assistant", "Again")])
    assert memory.get("gemini-cli:s1").name == "Repairs"


def test_a_saved_gemini_chat_is_read(memory):
    texts = ["This is the Gemini CLI. We are setting up the context.", "Got it. Thanks for the context!", "Hi", "Hello"]
    chat = [{"role": "model" if n % 2 else "user", "parts": [{"text": text}]} for n, text in enumerate(texts)]
    load(memory, chat, "checkpoint-a.json")
    assert sorted(said(memory)) == [("assistant", "Hello"), ("user", "Hi")]


@pytest.mark.parametrize(
    "records", [rollout(*ITEMS, source={"subagent": "review"}), [HEADER | {"kind": "subagent"}, *MESSAGES]]
)
def test_a_subagents_prompts_are_not_the_owners(memory, records):
    with pytest.raises(NeotomaError, match="holds no records"):
        load(memory, records)


def _chatgpt(role):
    said = {name: {"author": {"role": name}, "content": {"parts": ["Hi"]}} for name in ("user", role)}
    return [{"title": "T", "mapping": {name: {"message": one} for name, one in said.items()}}]


def _claude(role):
    return [{"uuid": "c", "chat_messages": [{"sender": name, "text": "Hi"} for name in ("human", role)]}]


def _claude_code(role):
    return [{"sessionId": "s", "type": name, "message": {"content": "Hi"}} for name in ("user", role)]


@pytest.mark.parametrize(("role", "unreadable"), [("system", 0), ("narrator", 1)])
@pytest.mark.parametrize(
    ("name", "export"),
    [
        ("chatgpt.json", _chatgpt),
        ("claude.json", _claude),
        ("claude-code.jsonl", _claude_code),
        ("codex.jsonl", lambda role: rollout(item("user", "Hi"), item(role, "Hi"))),
        ("gemini.jsonl", lambda role: [HEADER, message(1, "user", "Hi"), message(2, role, "Hi")]),
    ],
)
def test_a_message_of_an_unknown_speaker_is_reported(memory, name, export, role, unreadable):
    report = load(memory, export(role), name)
    assert (said(memory), report.unreadable) == ([("user", "Hi")], unreadable)


def test_a_gemini_session_is_recognised_with_its_keys_in_any_order(memory):
    load(memory, {"messages": [message(1, "user", "Hi"), message(2, "gemini", "Hello")]} | HEADER, "chat.json")
    assert said(memory) == [("user", "Hi"), ("assistant", "Hello")]
