import pytest

from neotoma_core.review.filing.people import is_same_number


@pytest.mark.parametrize("speaker", ["zoe hartmann", "Zo", "Zo Hartmann", "Zoë 🎻", "~ Zoë H", "+49 171 5550123"])
@pytest.mark.parametrize("nickname", [{"Nickname": "Zo"}, {"other_details": "City: Ulm\nNickname: Zozo, Zo"}])
def test_a_speaker_is_a_contact_by_name_nickname_or_number(put, chat, filed, speaker, nickname):
    put("contact", name="Zoë Hartmann", phone="0171 / 555 01 23", **nickname)
    assert filed(chat("Choir", speaker, "Someone", "Another"), "sent_by") == ["Zoë Hartmann", None, None]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("+44 (0)7700 900123", "07700 900123", True),
        ("0049 171 5550123", "+49 171 5550123", True),
        ("(512) 555-0100", "+1 512-555-0100", True),
        ("041 95550-0102", "+55 41 95550-0102", True),
        ("+33 6 55 50 01 23", "+49 655 500123", False),
        ("0171 5550123", "+49 172 5550123", False),
    ],
)
def test_a_number_is_read_as_of_the_other_numbers_country(one, other, is_same):
    assert is_same_number(one, other) == is_same_number(other, one) == is_same


def test_one_card_gathers_a_persons_chats_and_payments(put, chat, pay, cards):
    put("contact", name="Zoë Hartmann", nickname="Zo", phone="+49 171 5550123")
    chat("Choir", "Zo", "+49 171 5550123", "Someone", "Another")
    pay("Z HARTMANN")
    assert [one.title for one in cards()] == ['File 2 messages and 1 transaction under "Zoë Hartmann"']


def test_in_a_chat_of_two_each_message_is_to_the_other(put, chat, filed):
    for name in ("Ada Quist", "Bo Lund", "Cy Marsh"):
        put("contact", name=name)
    ids = chat("Two", "Ada", "Bo") + chat("Three", "Ada", "Bo", "Cy")
    assert filed(ids, "recipients") == ["Bo Lund", "Ada Quist", None, None, None]


def test_namesakes_are_asked_about_chat_by_chat(memory, put, chat, cards):
    both = [put("contact", name=name) for name in ("Sam Reyes", "Sam Okoro")]
    ids = chat("Work", "Sam") + chat("Club", "Sam")
    for card in cards():
        memory.review.approve(card.id, onto=both[ids.index(card.samples[0].entity_id)])
    assert [memory.get(one).fields["sent_by"] for one in ids] == both


def test_a_speakers_rule_leaves_a_message_with_another_sender_alone(put, chat, filed):
    put("contact", name="Ada Quist")
    for number in (1, 2):
        put("contact", name="Bo Lund", email=f"{number}@example.org")
    mail = put("message", speaker="Ada", sent_by="Bo Lund", text="Ada liked your post")
    assert filed([*chat("Choir", "Ada"), mail], "sent_by") == ["Ada Quist", None]


def test_a_contact_that_mail_made_for_a_second_address_is_a_duplicate(memory, put, chat, cards):
    ada = put("contact", name="Adelheid Quist", nickname="Ada", email="aq@work.example.com")
    home = put("contact", name="Ada", email="ada.quist@example.org")
    bare = put("contact", email="quist.adelheid@example.net")
    put("contact", email="a.quist@example.net")
    put("contact", name="Adelheid", email="hello@example.net")
    chat("Choir", "Ada")
    pairs = [[one.id for one in card.entities] for card in memory.review.pending(kind="duplicate").items]
    assert sorted(pairs) == sorted([[ada, home], [ada, bare]])
    assert [one.filing.target for one in cards()] == [ada]


def test_the_address_book_keeps_its_name_even_if_the_second_address_came_first(memory, put):
    put("contact", name="REID Joanna", email="jreid@works.example")
    hers = put("contact", name="Joanna Reid", email="jo@home.example", phone="+44 7700 900123")
    [card] = memory.review.pending(kind="duplicate").items
    memory.review.approve(card.id)
    assert [(one.id, one.name) for one in memory.find("contact").items] == [(hers, "Joanna Reid")]
