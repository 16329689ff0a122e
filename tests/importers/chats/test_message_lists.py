import json

import pytest

from neotoma_core import NeedsChoice

CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Which grout?"}]},
    {"content": "The grey one.", "role": "assistant", "model": "small"},
    {"role": "user", "content": "Which grout?"},
]
LAYOUTS = {
    "array": json.dumps,
    "lines": lambda chat: "\r\n".join(map(json.dumps, chat)),
    "request": lambda chat: "\ufeff" + json.dumps({"model": "small", "messages": chat}, indent=2),
    "chats": lambda chat: json.dumps([{"id": 7, "messages": chat}]),
}


def said(memory):
    return [(one.fields["speaker"], one.fields["text"]) for one in memory.find("message", sort="sent_at").items]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_list_of_messages_is_one_conversation_that_may_grow(memory, layout):
    for chat in (CHAT[:3], CHAT):
        memory.import_file("chat.json", content=layout(chat).encode())
    assert said(memory) == [("user", "Which grout?"), ("assistant", "The grey one."), ("user", "Which grout?")]
    [conversation] = memory.find("conversation").items
    assert memory.find("message", linked_to=conversation.id).items[1].preserved == {"model": "small"}


def test_chats_that_start_alike_stay_apart(memory):
    lines = [{"messages": CHAT}, {"messages": CHAT[:2]}, CHAT[1] | {"session_id": 1}, CHAT[1] | {"session_id": 2}]
    memory.import_file("chats.jsonl", content="\n".join(map(json.dumps, lines)).encode())
    assert [memory.find(kind).total for kind in ("conversation", "message")] == [4, 6]


def test_a_message_keeps_its_own_time_or_what_is_no_time(memory):
    chat = [CHAT[3] | {"timestamp": at} for at in (1_700_000_000.5, "2024-01-02T10:00:00+01:00", "teatime")]
    memory.import_file("chat.json", content=json.dumps(chat).encode())
    first, second, third = memory.find("message", sort="sent_at").items
    assert (first.fields["sent_at"], second.fields["sent_at"]) == (
        "2023-11-14T22:13:20.500000Z",
        "2024-01-02T09:00:00Z",
    )
    assert list(third.preserved.values()) == ["teatime"]


def test_a_table_with_other_roles_is_no_chat(memory):
    posts = [{"name": "Ana", "role": "user", "content": "A"}, {"name": "Ben", "role": "admin", "content": "B"}]
    with pytest.raises(NeedsChoice, match="what type its records are"):
        memory.import_file("posts.json", content=json.dumps(posts).encode())
