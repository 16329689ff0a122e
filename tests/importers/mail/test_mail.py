import io
from itertools import permutations

import pytest

from neotoma_core import NeotomaError
from neotoma_core.importers.mail import splitting

SEPARATOR = "From ana@example.com Mon Mar  2 09:00:00 2020\n"


def mail(body="Hello", **headers):
    given = {"From": "Ana <ana@example.com>", "To": "bo@example.com", "Subject": "ColumnMapping"}
    given |= {"Date": "Mon, 2 Mar 2020 10:00:00 +0100"} | {key.replace("_", "-"): one for key, one in headers.items()}
    return "".join(f"{key}: {value}\n" for key, value in given.items() if value is not None) + f"\n{body}\n"


def mbox(*mails):
    return "".join(f"{SEPARATOR}{one}\n" for one in mails)


def bring(memory, text, encoding="utf-8"):
    return memory.import_file("mail", content=text.encode(encoding))


def column(memory, field, entity_type="message"):
    return sorted(one.fields.get(field, "") for one in memory.find(entity_type).items)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_a_mail_gives_a_message_with_its_people(memory, encoding, end):
    text = mail("Grüße", From="Müller, Jörg <jm@example.com>", Cc="=?utf-8?q?Zo=C3=AB?= <z@example.com>, List:;")
    bring(memory, mbox(text).replace("\n", end), encoding)
    (fields,) = (one.fields for one in memory.find("message").items)
    assert (fields["speaker"], fields["text"], fields["sent_at"]) == ("Müller, Jörg", "Grüße", "2020-03-02T09:00:00Z")
    linked = [fields["conversation"], fields["sent_by"], *fields["recipients"]]
    assert [memory.get(one).name for one in linked] == ["ColumnMapping", "Müller, Jörg", "bo@example.com", "Zoë"]


def test_html_is_read_as_text_and_an_attachment_is_not_the_body(memory):
    body = (
        "--m\nContent-Disposition: attachment; filename*=utf-8''%C3%A9.txt\n\nNot this\n"
        "--m\nContent-Type: text/html\n\n<style>p{}</style><![if x]><p>A &amp;\nB</p>C<br>D\n--m--"
    )
    bring(memory, mail(body, Content_Type="multipart/mixed; boundary=m"))
    assert (column(memory, "text"), column(memory, "attachments")) == (["A & B\n\nC\nD"], [["é.txt"]])


def test_the_cells_of_an_html_layout_are_read_in_order_and_a_style_adds_no_lines(memory):
    body = "<table><tr><td>One<br>two</td><td><p style='margin-top:9999999999999px'>Three</p></td></tr></table>"
    bring(memory, mail(body, Content_Type="text/html"))
    assert column(memory, "text") == ["One\ntwo\n\nThree"]


def test_html_gives_only_its_own_words_and_those_after_its_end(memory):
    bring(memory, mail("<html><body><ol><li><q>One</q><li>Two</ol></body></html>Footer", Content_Type="text/html"))
    assert column(memory, "text")[0].split() == ["One", "Two", "Footer"]


@pytest.mark.parametrize("opening", ["", '<?xml version="1.0" encoding="utf-8"?><!DOCTYPE html><html>'])
def test_html_with_hundreds_of_unclosed_tags_is_read_to_its_end(memory, opening):
    bring(memory, mail(opening + "<div>word " * 400 + "end", Content_Type="text/html"))
    assert column(memory, "text")[0].split() == ["word"] * 400 + ["end"]


def test_html_that_nests_too_deep_to_read_is_reported(memory):
    report = bring(memory, mail("<div>word " * 3000, Content_Type="text/html"))
    assert "too damaged to read" in report.warnings[0]


def test_a_from_line_in_a_body_starts_no_mail(memory):
    bring(memory, mbox(mail("Hi\n\nFrom Mon Mar 2 09:00 on we meet\nSubject: rooms\n>From here\n>>From there")))
    assert column(memory, "text") == ["Hi\n\nFrom Mon Mar 2 09:00 on we meet\nSubject: rooms\nFrom here\n>From there"]


@pytest.mark.parametrize("chunk", [7, 64, 1 << 20])
def test_places_are_exact_wherever_the_chunks_end(monkeypatch, chunk):
    monkeypatch.setattr(splitting, "_CHUNK", chunk)
    one = mbox(mail()).encode()
    found = [place[1:] for place in splitting.places(io.BytesIO(one * 9), 0, True)]
    assert found == [(8 * n + 1, 8 * n + 8, (len(one) * n, len(one) * (n + 1))) for n in range(9)]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_thread_is_one_conversation_across_files_in_any_order(memory, order):
    mails = [
        mail("a", Message_ID="<a@x>"),
        mail("b", Message_ID="<b@x>", In_Reply_To="<a@x>", Subject="Re: ColumnMapping"),
        mail("c", Message_ID="<c@x>", References="<a@x> <b@x>", Subject="AW: Re: ColumnMapping"),
    ]
    for index in order:
        bring(memory, mails[index])
    assert bring(memory, mbox(*mails, mail("d", Message_ID="<d@x>"))).created == 1
    assert column(memory, "title", "conversation") == ["ColumnMapping", "ColumnMapping"]


def test_replies_that_name_only_their_parent_and_gmail_threads_are_joined(memory):
    chain = [mail(f"m{n}", Message_ID=f"<{n}@x>", In_Reply_To=f"<{n - 1}@x>") for n in (3, 1, 2)]
    bring(memory, mbox(*chain, mail("x", X_GM_THRID="7"), mail("y", X_GM_THRID="7")))
    assert memory.find("conversation").total == 2


def test_bad_ids_and_dates_lose_no_distinct_message(memory):
    same = [mail("a", Message_ID="<1@x>"), mail("a", Message_ID="<1@x>", Date=None)]
    dates = ("soon", "1 Jan 2999 10:00 +0000", "3 Mar 2020 10:00 +0000")
    others = [mail("b", Message_ID="<1@x>"), mail("c", Message_ID=""), *(mail("d", Date=date) for date in dates)]
    report = bring(memory, mbox(*same, *others))
    assert (report.total, report.unreadable, column(memory, "text")) == (7, 0, list("abcddd"))


def test_display_names_neither_merge_people_nor_overwrite_the_address_book(memory):
    book = "BEGIN:VCARD\nFN:Ana Ruiz\nEMAIL:ana@example.com\nREV:19990101T000000Z\nEND:VCARD"
    memory.import_file("book.vcf", content=book.encode())
    namesakes = [mail(From=f"Al <al@{host}.com>") for host in ("one", "two")]
    bring(memory, mbox(*namesakes, *(mail(f"m{n}") for n in range(5))))
    assert column(memory, "name", "contact") == ["", "Al", "Al", "Ana Ruiz"]
    assert [one.value for one in memory.why("ana@example.com", "name").observations] == ["Ana Ruiz"]


def test_a_single_reply_joins_the_stored_thread_of_its_parent(memory):
    bring(memory, mbox(mail(Message_ID="<1@x>", X_GM_THRID="7"), mail("Yes", Message_ID="<2@x>", In_Reply_To="<1@x>")))
    bring(memory, mail("Good", Message_ID="<3@x>", In_Reply_To="<2@x>"))
    assert column(memory, "conversation") == [memory.find("conversation").items[0].id] * 3
    assert memory.find("conversation").total == 1


@pytest.mark.parametrize(("disposition", "text"), [("inline", "See\n\nSubject: Door\n\n4711"), ("attachment", "See")])
def test_a_mail_that_is_forwarded_inline_is_part_of_the_text(memory, disposition, text):
    inner = f"Content-Type: message/rfc822\nContent-Disposition: {disposition}\n\nSubject: Door\n\n4711"
    bring(memory, mail(f"--b\n\nSee\n--b\n{inner}\n--b--", Content_Type="multipart/mixed; boundary=b"))
    assert (column(memory, "text"), column(memory, "attachments")) == ([text], [["Door.eml"]])


def test_spam_trash_and_drafts_are_left_out_and_counted(memory):
    marks = [
        "Inbox,Opened",
        '"Trash, old",Spam recipes',
        "Spam,Unread",
        "Opened,\n Papierkorb",
        "=?UTF-8?Q?Entw=C3=BCrfe?=",
    ]
    marks = [*(f"X-Gmail-Labels: {one}" for one in marks), "X-Mozilla-Status: 0009", "X-Mozilla-Status: 0001"]
    mails = [
        f"From 1@x Mon Jan  5 10:00:00 2026\n{mark}\nFrom: Name {n} <a{n}@example.org>\nSubject: {n}\n\nHi\n\n"
        for n, mark in enumerate(marks)
    ]
    report = memory.import_file("All.mbox", content="".join(mails).encode())
    assert (report.total, report.created, report.discarded) == (7, 3, {"spam": 1, "trash": 2, "drafts": 1})
    assert report.warnings == ["Left out: 1 in drafts, 1 in spam, 2 in trash."]
    assert sorted(one.name for one in memory.find("contact").items) == ["Name 0", "Name 1", "Name 6"]
    with pytest.raises(NeotomaError, match="only what is left out: 1 in spam"):
        memory.import_file("Spam.mbox", content=mails[2].encode())
