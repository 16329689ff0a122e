import io
import json
import zipfile

import pytest

from neotoma_core import NeotomaError

T = 1_700_000_000


def load(memory, content, name="result.json"):
    return memory.import_file(name, content=content if isinstance(content, bytes) else json.dumps(content).encode())


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return buffer.getvalue()


def said(memory, *fields):
    found = memory.find("message", sort="sent_at").items
    return [tuple(one.fields.get(field) for field in fields or ("speaker", "text")) for one in found]


def post(number, name, sender, text, **more):
    times = {"date": "2023-11-14T23:13:20", "date_unixtime": str(T + number)}
    return {"id": number, "type": "message", **times, "from": name, "from_id": f"user{sender}", "text": text} | more


POSTS = [
    post(1, "Ana Ruiz", 5, ["See ", {"type": "text_link", "text": "this", "href": "https://example.org/a"}, "!"]),
    post(2, "Bo", 4, "", photo="photos/1.jpg"),
    post(3, "Bo", 4, "", type="service", action="phone_call"),
    post(4, "Bo", 4, "I quit", forwarded_from="Cy", file="(File not included. Change data exporting settings.)"),
]
CHAT = {"name": "Ana Ruiz", "type": "personal_chat", "id": 5, "messages": POSTS}
GROUP = {"messages": [post(1, "user", 6, "Hi", date_unixtime=str(T + 9))], "name": "Club", "id": 7}
ACCOUNT = {
    "about": "The data that you asked Telegram for.",
    "personal_information": {"user_id": 4, "first_name": "Bo"},
    "contacts": {"list": [{"first_name": "Ana", "last_name": "Ruiz", "phone_number": "00442079460000"}]},
    "chats": {"list": [CHAT]},
    "left_chats": {"list": [GROUP]},
}


def test_a_telegram_chat_is_read_and_a_grown_one_adds_its_news_and_edits(memory):
    report = load(memory, CHAT)
    assert (report.total, report.created, report.unreadable) == (4, 3, 0)
    assert said(memory, "speaker", "text", "attachments") == [
        ("Ana Ruiz", "See this (https://example.org/a)!", None),
        ("Bo", None, ["1.jpg"]),
        ("Bo", "Forwarded from Cy:\nI quit", None),
    ]
    grown = [
        POSTS[0] | {"text": "Look", "edited_unixtime": str(T + 60), "id": 1.0},
        *POSTS[1:],
        post(5, "Bo", 4, "Bye", id="5"),
    ]
    report = load(memory, CHAT | {"messages": grown})
    assert (report.created, report.updated, said(memory)[0]) == (1, 1, ("Ana Ruiz", "Look"))


def test_a_telegram_account_knows_its_owner_and_its_speakers_are_filed(memory):
    report = load(memory, zipped({"result.json": ACCOUNT, "chats/chat_01/files/a.md": "# Sent"}), "export.zip")
    assert report.types == {"contact": 1, "conversation": 2, "message": 4}
    load(memory, CHAT)
    assert [speaker for speaker, _ in said(memory)] == ["Ana Ruiz", "user", "user", "user (contact)"]
    (card,) = memory.review.pending(kind="filing").items
    memory.review.approve(card.id)
    ana = memory.find("contact").items[0].id
    assert said(memory, "sent_by", "recipients") == [(ana, None), (None, [ana]), (None, [ana]), (None, None)]


def block(number, inner):
    time = f'<div class="pull_right date details" title="14.11.2023 23:13:2{number} UTC+01:00">23:13</div>'
    return f'<div class="message default clearfix" id="message{number}"><div class="body">{time}{inner}</div></div>'


PAGE = (
    '<!DOCTYPE html><html><body><div class="page_header"><div class="text bold"> Zoë </div></div>'
    '<div class="message service" id="message-1"><div class="body details">14 November 2023</div></div>'
    + block(1, '<div class="from_name">\nZoë\n</div><div class="text">\nOne<br>&lt;two&gt; <b>3</b>\n</div>')
    + block(2, '<div class="forwarded"><div class="from_name">Cy <i>x</i></div><div class="text">Hi</div></div>')
    + "</body></html>"
)


def test_telegrams_web_pages_are_read(memory):
    load(memory, PAGE.encode(), "messages.html")
    assert said(memory) == [("Zoë", "One\n<two> 3"), ("Zoë", "Forwarded from Cy:\nHi")]
    assert said(memory, "sent_at")[0] == ("2023-11-14T22:13:21Z",)
    assert memory.find("conversation").items[0].name == "Telegram: Zoë"


def garbled(text):
    return text.encode().decode("latin-1")


def line(second, name, text, **more):
    return {"sender_name": garbled(name), "timestamp_ms": (T + second) * 1000, "content": garbled(text)} | more


def thread(*messages, path="inbox/zoe_17"):
    people = [{"name": garbled("Zoë")}, {"name": "Bo"}]
    return {"participants": people, "messages": list(messages), "title": garbled("Zoë"), "thread_path": path}


LINES = [
    line(5, "Bo", "Bo sent an attachment.", share={"link": "https://example.org/p"}),
    line(4, "Zoë", "Reacted ❤ to your message "),
    line(3, "Zoë", "", is_unsent=True),
    line(2, "Bo", "", photos=[{"uri": "messages/inbox/zoe_17/photos/1.jpg"}]),
    line(1, "Zoë", "Ça va? 😀"),
]


@pytest.mark.parametrize(
    ("app", "profile", "content"),
    [
        ("facebook", "profile_information", {"profile_v2": {"name": {"full_name": "Bo"}}}),
        ("instagram", "personal_information", {"profile_user": [{"string_map_data": {"Nom": {"value": "Bo"}}}]}),
    ],
)
def test_metas_split_files_are_one_chat_with_its_text_mended_and_its_owner_known(memory, app, profile, content):
    folder = f"your_{app}_activity/messages/inbox/zoe_17"
    files = {f"{folder}/message_1.json": thread(*LINES[:3]), f"{folder}/message_2.json": thread(*LINES[3:])}
    files |= {f"personal_information/{profile}/{profile}.json": content, f"{folder}/files/a.md": "# Sent"}
    report = load(memory, zipped(files), "export.zip")
    assert (report.types, report.unreadable) == ({"conversation": 1, "message": 3}, 0)
    assert said(memory) == [("Zoë", "Ça va? 😀"), ("user", None), ("user", "https://example.org/p")]
    report = load(memory, thread(line(6, "Zoë", "Bye"), *LINES, path="archived_threads/z_17"), "message_1.json")
    assert (report.created, report.updated, memory.find("conversation").items[0].name) == (1, 0, "Zoë")


ENCRYPTED = {
    "participants": ["Zoë", "Bo"],
    "threadName": "Zoë_3",
    "messages": [
        {"senderName": "Zoë", "text": text, "timestamp": T * 1000, "media": []} for text in ("né", "ok", "ok")
    ],
}


def test_messengers_encrypted_chats_are_read_and_its_web_pages_are_refused_with_advice(memory):
    load(memory, ENCRYPTED, "Zoë_3.json")
    assert said(memory) == [("Zoë", "né"), ("Zoë", "ok"), ("Zoë", "ok")]
    with pytest.raises(NeotomaError, match="choose the format JSON"):
        load(memory, b'<html><div class="pam _a6-g">Hi</div></html>', "message_1.html")


def test_telegram_messages_without_ids_stay_apart_and_keep_their_keys(load):
    said = {"type": "message", "date_unixtime": "1773482400", "from": "Ana", "text": "Yes"}

    def keys(count):
        export = json.dumps({"chats": {"list": [{"name": "Ana", "messages": [said] * count}]}})
        return [row.record["external_id"] for row in load(export, None, "result.json").rows if not row.is_extra]

    assert len({*keys(2)}) == 2 and keys(3)[:2] == keys(2)
