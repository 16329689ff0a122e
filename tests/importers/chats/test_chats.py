import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.errors import NeedsChoice

T = 1_700_000_000


def load(memory, content, name="conversations.json", **options):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return memory.import_file(name, content=text if isinstance(text, bytes) else text.encode(), **options)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return buffer.getvalue()


def said(memory, field="text"):
    return [one.fields.get(field) for one in memory.find("message", sort="sent_at").items]


def titles(memory):
    return sorted(one.name for one in memory.find("conversation").items)


def node(role, *parts, **more):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": list(parts)}} | more


def chatgpt(*messages, key="c1", title="Boiler"):
    mapping = {"n0": {"message": None, "parent": None}}
    mapping |= {f"n{n + 1}": {"message": one, "parent": f"n{n}"} for n, one in enumerate(messages)}
    mapping = dict(reversed(mapping.items()))
    return {"id": key, "title": title, "create_time": T, "mapping": mapping, "current_node": f"n{len(messages)}"}


def claude(*messages, name="Trip"):
    found = [
        {"uuid": f"m{n}", "sender": "assistant" if n % 2 else "human", "created_at": f"2025-01-01T10:0{n}:00Z"} | one
        for n, one in enumerate(messages)
    ]
    return [{"uuid": "c1", "name": name, "updated_at": "2025-01-02T10:00:00Z", "chat_messages": found}]


def line(kind, name, parent, content, **more):
    record = {"type": kind, "uuid": name, "parentUuid": parent, "sessionId": "s1", "timestamp": "2025-01-01T10:00:00Z"}
    return json.dumps(record | {"message": {"role": kind, "content": content}} | more) + "\n"


def post(second, text, **more):
    return {"type": "message", "user": "U1", "ts": f"{T + second}.000100", "text": text} | more


def test_chatgpt_keeps_what_was_said_on_the_current_branch_in_chat_order(memory):
    chat = chatgpt(
        node("system", "Be kind"),
        node("user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
        node("user", {"content_type": "audio_transcription", "text": "Why so cold?"}),
        node("assistant", "search()", recipient="web"),
        node("tool", "Results"),
        node(
            "assistant", 'Ask \ue200entity\ue202["people","Ana"]\ue201. \ue200cite\ue202turn0search3\ue201【1†source】'
        ),
        node("user", "", metadata={"attachments": [{"name": "dial.png"}]}),
    )
    chat["mapping"]["old"] = {"message": node("assistant", "First try", create_time=T + 99), "parent": "n3"}
    report = load(memory, [chat])
    assert said(memory) == ["Why so cold?", "Ask Ana.", None]
    assert said(memory, "speaker") == ["user", "assistant", "user"]
    assert said(memory, "attachments")[2] == ["dial.png"]
    assert (report.total, report.created, report.skipped, report.unreadable) == (8, 3, 5, 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("wrap", [lambda one: [one], lambda one: one, lambda one: {"conversations": [one]}])
def test_chatgpt_is_read_in_any_wrapper_and_unicode_form(memory, encoding, wrap):
    load(memory, json.dumps(wrap(chatgpt(node("user", "Grüße 🎉"))), ensure_ascii=False).encode(encoding))
    assert said(memory) == ["Grüße 🎉"]


def test_half_characters_are_replaced_and_whole_ones_survive_every_chunk_edge(memory):
    long = "🎉\\ud83d." * 120_000
    load(memory, [chatgpt(node("user", "a\ud83d b\udc00"), node("user", long))])
    assert said(memory) == ["a\ufffd b\ufffd", long]


def test_a_newer_export_adds_only_new_messages_and_equal_titles_stay_apart(memory):
    load(memory, [chatgpt(node("user", "One"))])
    newer = [chatgpt(node("user", ""), node("assistant", "Two")), chatgpt(node("user", "One"), key="c2")]
    assert load(memory, newer).created == 2
    assert (sorted(said(memory)), titles(memory)) == (["One", "One", "Two"], ["Boiler", "Boiler"])


def test_a_message_from_the_future_is_kept(memory):
    load(memory, [chatgpt(node("user", "Early", create_time=32_503_680_000))])
    assert said(memory, "sent_at") == ["3000-01-01T00:00:00Z"]


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        (', {"title": "x', "cut off"),
        ("," + "[" * 100_000, "nested"),
        (f", {'9' * 5000}]", "not valid"),
        (f", 1e{'9' * 30}]", "not valid"),
    ],
    ids=["cut", "deep", "digits", "exponent"],
)
def test_a_broken_export_stores_nothing(memory, end, cause):
    with pytest.raises(NeotomaError, match=cause):
        load(memory, json.dumps([chatgpt(node("user", "One"))])[:-1] + end)
    assert said(memory) == []


def test_a_message_of_many_digits_is_kept(memory):
    load(memory, [chatgpt(node("user", "9" * 5000, create_time=T + 0.5))])
    assert (said(memory), said(memory, "sent_at")[0][:21]) == (["9" * 5000], "2023-11-14T22:13:20.5")


MANIFEST = {"data_files": [{"export_url": "https://example.org/1", "filename": "conversations-000.zip"}]}


def test_claudes_manifest_with_its_zips_gives_chats_memory_files_and_project_documents(memory, tmp_path):
    project = {
        "uuid": "p",
        "name": "Home",
        "prompt_template": "Be brief",
        "docs": [{"filename": "a.md", "content": "Oil"}],
    }
    sample = project | {"uuid": "q", "is_starter_project": True}
    zips = {
        "conversations": {"conversations.json": claude({"text": "Two"})},
        "projects": {"projects/p.json": project, "projects/q.json": sample},
        "memories": {"memories/u.json": {"memory_files": [{"path": "/people/ana.md", "content": "Cycles"}]}},
        "light_metadata": {"login_history.json": [{"ip_address": "x"}]},
    }
    (folder := tmp_path / "export").mkdir()
    (folder / "manifest-1.json").write_text(json.dumps(MANIFEST))
    for name, files in zips.items():
        (folder / f"{name}-000.zip").write_bytes(zipped(files))
    assert [one.code for one in memory.import_file(folder).notices] == ["export_files"]
    notes = {one.name: one.fields["text"] for one in memory.find("note").items}
    assert notes == {"Claude project: Home": "Be brief", "a.md": "Oil", "Claude's memory: people/ana": "Cycles"}
    assert said(memory) == ["Two"]
    with pytest.raises(NeotomaError, match="only lists the zips"):
        load(memory, MANIFEST, "manifest-1.json")


def test_the_other_files_of_an_export_give_no_warning(memory):
    files = {
        "conversations-000.json": [chatgpt(node("user", "One"))],
        "conversations.json": claude({"text": "Two"}),
        "user.json": {"id": "user-1", "email": "a@example.org", "chatgpt_plus_user": True},
        "chat.html": "<html><title>ChatGPT Data Export</title><p>One</p></html>",
        "message_feedback.json": [],
        "users.json": [{"uuid": "u", "full_name": "Ana", "email_address": "a@example.org"}],
        "projects/p1.json": {"uuid": "p1", "name": "Home", "prompt_template": ""},
        "memories.json": [{"conversations_memory": "Ana cycles.", "account_uuid": "u"}],
    }
    report = load(memory, zipped(files), "export.zip")
    assert (report.warnings, report.types) == ([], {"conversation": 2, "message": 2, "note": 1})
    assert memory.find("note").items[0].fields["text"] == "Ana cycles."


def test_claude_keeps_the_text_blocks_of_the_newest_branch(memory):
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "A"}, {"type": "text", "text": "B"}]
    chat = claude(
        {"text": "", "attachments": [{"file_name": "plan.txt", "extracted_content": "Day one"}]},
        {"text": "First try", "parent_message_uuid": "m0"},
        {"text": "This block is not supported on your current device yet.", "content": blocks}
        | {"sender": "assistant", "parent_message_uuid": "m0"},
    )
    assert load(memory, chat).skipped == 1
    assert (said(memory), said(memory, "speaker")) == (["Day one", "A\n\nB"], ["user", "assistant"])


def test_an_emptied_text_or_title_erases_nothing(memory):
    files = {"attachments": [{"file_name": "plan.txt", "extracted_content": "Day one"}]}
    load(memory, claude({"text": "Read this"} | files, {"text": "Done"}))
    load(memory, claude({"text": ""} | files, {"text": ""}, name=""))
    assert (said(memory), titles(memory)) == (["Read this", "Done"], ["Trip"])


TRANSCRIPT = "".join([
    line("user", "a", None, "<ide_opened_file>x.py</ide_opened_file>\nFix the <bash-stdout> tag"),
    line("assistant", "b", "a", [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Looking"}]),
    line("user", "c", "b", [{"type": "tool_result", "content": "ok"}]),
    line("user", "d", "c", "Skill text", isMeta=True),
    line("user", "e", "d", "<command-name>/clear</command-name>\n   <command-args></command-args>"),
    line("user", "f", "e", "Wrong turn"),
    line("assistant", "g", "f", "Going wrong"),
    line("user", "h", "e", "Right turn", sessionId="s2"),
    line("attachment", "i", "h", None, attachment={"type": "queued_command", "prompt": "And test it"}),
    line("user", "j", None, "Subagent's task", isSidechain=True),
    '42\n{"type": "summary", "summary": "A tag", "leafUuid": "i"}\n',
])  # fmt: skip


def test_a_transcript_keeps_only_what_the_person_and_the_assistant_said(memory):
    report = load(memory, TRANSCRIPT, "s1.jsonl")
    assert said(memory) == ["Fix the <bash-stdout> tag", "Looking", "Right turn", "And test it"]
    assert (titles(memory), report.total, [one.line for one in report.problems]) == (["A tag"], 12, [11])
    assert load(memory, TRANSCRIPT + line("assistant", "k", "i", "Tested"), "s1.jsonl").created == 1


@pytest.mark.parametrize(
    "stamp",
    [
        "23/06/2018, 13:55 - ",
        "\u200e[23.06.18, 13:55:00] ",
        "6/23/18, 1:55\u202fPM - ",
        "23/6/18, 1:55\xa0p.\xa0m. - ",
        "23-06-2018, 01.55 PM - ",
        "23.06.18 13.55.00: ",
        "23.6.2018 klo 13.55.00 - ",
        "23. 6. 2018. 13:55:00 - ",
        "[2018/06/23, 13:55:00] ",
        "٢٣\u200f/٦\u200f/٢٠١٨، ١:٥٥ م - ",
        "2018/6/23 下午1:55 - ",
        "23/06/2018 1:55 da tarde - ",
        "2018-06-23 13 h 55 - ",
        "[2018-06-23, 13 h 55 min 00 s] ",
        "13:55, 23/06/2018 - ",
        "[1:55:00 CH 23/6/18] ",
        "23/06/2018, 1:55 PTG - ",
        "۱۳۹۷/۴/۲،\u200f ۱۳:۵۵ - ",
        "[۱۳۹۷/۴/۲، ۱:۵۵:۰۰ ب.ظ.] ",
        "23/06/2018, 1:55 in the afternoon - ",
    ],
)
def test_whatsapp_reads_every_stamp(memory, stamp):
    load(memory, f"{stamp}Ana: Note: one\r\n\r\ntwo \r\n  \r\n", "a.txt")
    assert (said(memory), said(memory, "speaker")) == (["Note: one\n\ntwo"], ["Ana"])
    assert said(memory, "sent_at") == ["2018-06-23T13:55:00Z"]


def test_whatsapp_asks_when_the_order_of_day_and_month_cannot_be_known(memory):
    with pytest.raises(NeedsChoice, match="--day-first or --month-first"):
        load(memory, zipped({"_chat.txt": "03/04/2020, 10:00 - Ana: Hi"}), "a.zip")
    load(memory, "03/04/2020, 12:05 AM - Ana: Hi", "a.txt", day_first=False)
    assert said(memory, "sent_at") == ["2020-03-04T00:05:00Z"]


def test_whatsapp_takes_the_reading_in_which_the_days_rise(memory):
    load(memory, "01/05/2020, 10:00 - Ana: Hi\n02/03/2020, 10:00 - Bo: Ho", "a.txt")
    assert said(memory, "sent_at") == ["2020-01-05T10:00:00Z", "2020-02-03T10:00:00Z"]


def test_whatsapp_times_are_the_owners_also_in_the_hour_that_comes_twice(tmp_path, monkeypatch):
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "Europe/Berlin")
    with Memory(tmp_path / "berlin.db") as memory:
        load(memory, "25/10/2020, 02:50 - Ana: Hi\n25/10/2020, 02:10 - Bo: Ho", "a.txt")
        assert said(memory, "sent_at") == ["2020-10-25T00:50:00Z", "2020-10-25T01:10:00Z"]


def test_whatsapp_follows_a_change_of_stamps_and_keeps_a_pasted_chat_in_its_message(memory):
    lines = ["3/14/26, 9:00 AM - Ana: See", "[10:00, 02/03/2026] Cy: Old", "[01/04/2026, 10:00:00] Ana: New phone"]
    load(memory, "\n".join([*lines, "[02/04/2026, 10:00:00] Bo: Fine"]), "a.txt")
    assert said(memory) == ["See\n[10:00, 02/03/2026] Cy: Old", "New phone", "Fine"]
    assert [time[:10] for time in said(memory, "sent_at")] == ["2026-03-14", "2026-04-01", "2026-04-02"]


def test_whatsapp_drops_the_markers_of_edited_and_deleted_messages(memory):
    texts = ["Oui <Ce message a été modifié>", "Sim <Mensagem editada>", "Ano \u200e<Zpráva byla upravena>", "a <b>"]
    texts += ["Ce message a été supprimé.", "Se eliminó este mensaje.", "Mensagem apagada", "Eliminaste este mensaje"]
    report = load(memory, "".join(f"23/06/2018, 13:5{n} - Ana: {text}\n" for n, text in enumerate(texts)), "a.txt")
    assert (said(memory), report.unreadable) == (["Oui", "Sim", "Ano", "a <b>"], 0)


CHAT = """[20.06.19, 15:58:00] Ana: \u200eMessages and calls are end-to-end encrypted. No one can read them.
[20.06.19, 15:58:00] Ana changed the subject to "Trip: Rome"
[20.06.19, 15:59:00] Ana: ok
[20.06.19, 15:59:00] Ana: ok
\u200e[20.06.19, 16:00:00] Bo: \u200e<attached: 00000001-PHOTO.jpg>
[20.06.19, 16:01:00] Bo: map.pdf (file attached)
The way
[20.06.19, 16:02:00] Bo: <Media omitted>
\u200e[20.06.19, 16:03:00] Bo: \u200eimage omitted
"""


def test_whatsapp_leaves_notices_and_keeps_repeats_and_attachments(memory):
    report = load(memory, CHAT, "WhatsApp Chat with Ana (1).txt")
    assert (said(memory), titles(memory)) == (["ok", "ok", None, "The way"], ["WhatsApp: Ana"])
    assert said(memory, "attachments")[2:] == [["00000001-PHOTO.jpg"], ["map.pdf"]]
    assert (report.total, report.unreadable) == (8, 0)


def test_whatsapp_chats_are_known_by_their_content_and_not_their_name(memory):
    load(memory, CHAT, "_chat.txt")
    assert load(memory, CHAT + "[21.06.19, 09:00:00] Ana: ok\n", "later.txt").created == 1
    assert load(memory, CHAT.replace("Ana", "Cy"), "_chat.txt").created == 4
    assert titles(memory) == ["WhatsApp: Ana, Bo", "WhatsApp: Cy, Bo"]


def test_whatsapps_night_lies_on_both_sides_of_midnight(memory):
    load(memory, "23.06.18, 11:05 nachts - Ana: Hi\n24.06.18, 2:05 nachts - Bo: Ho", "a.txt")
    assert said(memory, "sent_at") == ["2018-06-23T23:05:00Z", "2018-06-24T02:05:00Z"]


@pytest.mark.parametrize("spans", [((0, 4), (2, 6)), ((2, 6), (0, 4)), ((2, 4), (0, 6))])
def test_whatsapp_exports_that_overlap_are_one_chat(memory, spans):
    lines = [f"23/06/2018, 13:0{n} - {('Ana', 'Bo')[n % 2]}: m{n}\n" for n in range(6)]
    for start, end in spans:
        load(memory, "".join(lines[start:end]), "_chat.txt")
    assert (said(memory), len(titles(memory))) == ([f"m{n}" for n in range(6)], 1)


def test_one_message_sent_to_two_whatsapp_chats_does_not_join_them(memory):
    load(memory, "22/06/2018, 09:00 - Bo: Hi\n23/06/2018, 13:00 - Ana: Party\n23/06/2018, 13:01 - Bo: Yes", "a.txt")
    load(memory, "23/06/2018, 13:00 - Ana: Party\n23/06/2018, 13:01 - Cy: Yes", "b.txt")
    assert len(titles(memory)) == 2


def test_a_markdown_diary_is_no_whatsapp_chat(memory):
    assert load(memory, "23/06/2018, 10:00 - Gym: legs\n", "diary.md").types == {"note": 1}


def test_a_programs_log_is_no_whatsapp_chat(memory):
    with suppress(NeotomaError):
        load(memory, "[2020-06-23 10:00:00] INFO: up\n[2020-06-23 10:00:01] ERROR: down\n", "run.txt")
    assert said(memory) == []


RICH = [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [
    {"type": "text", "text": "The whole of it, "}, {"type": "user", "user_id": "U2"},
]}]}]  # fmt: skip
SLACK = {
    "users.json": [
        {"id": "U1", "name": "ana", "profile": {"real_name": "Ana Ruiz", "email": "ana@example.org"}},
        {"id": "U2", "name": "bo", "real_name": "Bo Li", "profile": {"display_name": "Bo"}},
        {"id": "U3", "name": "bot", "is_bot": True},
    ],
    "channels.json": [{"id": "C1", "name": "general"}],
    "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
    "groups.json": [],
    "general/2023-11-14.json": [
        post(0, "joined", subtype="channel_join"),
        post(1, "<@U2> <#C1> <!here> <https://example.org/?a&amp;b|this> &amp;lt; &lt;@U1&gt;"),
        post(2, "The whole", blocks=RICH),
        post(3, None, files=[{"name": "plan.pdf", "url_private": "https://example.org/?t=token"}]),
    ],
    "general/2023-11-15.json": [post(4, "Built", user=None, username="CI", subtype="bot_message")],
    "D1/2023-11-15.json": [post(5, "Lunch?", user="U2")],
}


def test_slack_names_its_people_and_channels_and_reads_its_markup(memory):
    report = load(memory, zipped(SLACK), "team.zip")
    marked = "@Bo #general @here this (https://example.org/?a&b) &lt; <@U1>"
    assert said(memory) == [marked, "The whole of it, @Bo", None, "Built", "Lunch?"]
    assert said(memory, "speaker") == ["Ana Ruiz"] * 3 + ["CI", "Bo"]
    assert (titles(memory), report.warnings, report.total) == (["#general", "Ana Ruiz, Bo"], [], 6)
    assert sorted(one.name for one in memory.find("contact").items) == ["Ana Ruiz", "Bo Li"]


def test_an_older_slack_export_does_not_undo_an_edit(memory):
    load(memory, zipped({"a/2023-11-14.json": [post(1, "New", edited={"ts": f"{T + 9}.000000"})]}), "new.zip")
    load(memory, zipped({"a/2023-11-14.json": [post(1, "Old")]}), "old.zip")
    assert said(memory) == ["New"]


SAMPLES = [
    [chatgpt(node("user", "One", create_time=T), node("assistant", "Two", metadata={"attachments": [{"name": "a"}]}))],
    claude({"text": "One", "files": [{"file_name": "a"}]}, {"content": RICH, "parent_message_uuid": "m0"}),
    SLACK["general/2023-11-14.json"],
    [json.loads(one) for one in TRANSCRIPT.splitlines()],
]
ODD = [None, True, -1, 1e300, 10**30, "", " ", "\ud800", "0001-01-01T00:00:00Z", "n1", [], [[]], {}, {"text": {}}]


def altered(value, chance):
    if chance.random() < 0.04:
        return chance.choice(ODD)
    if isinstance(value, dict):
        return {key: altered(inner, chance) for key, inner in value.items() if chance.random() > 0.02}
    return [altered(inner, chance) for inner in value] if isinstance(value, list) else value


@settings(max_examples=300)
@given(which=st.integers(0, 4), chance=st.randoms(use_true_random=True), cuts=st.integers(0, 2))
def test_any_bytes_give_records_or_a_refusal(memory, which, chance, cuts):
    if which == 3:
        text = "\n".join(json.dumps(altered(one, chance)) for one in SAMPLES[3])
    else:
        text = CHAT if which == 4 else json.dumps(altered(SAMPLES[which], chance))
    data = bytearray(text.encode())
    for _ in range(cuts):
        at = chance.randrange(len(data) + 1)
        data[at : at + chance.randrange(4)] = chance.choice([b"", b"9", b"\\", b"\n", b":", chance.randbytes(2)])
    with suppress(NeotomaError):
        report = load(memory, bytes(data), "chat", dry_run=True)
        assert report.total == report.created + report.updated + report.skipped
        assert not any("surrogate" in problem.reason for problem in report.problems)
