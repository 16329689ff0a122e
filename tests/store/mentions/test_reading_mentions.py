"""Which texts name an entity. The texts and their labels are model-written."""

import pytest

from neotoma_core import Memory

CONTACTS = [
    {"name": "Zoë Okafor", "email": "zo@example.org", "phone": "+44 7700 900123", "nickname": "Zuzu"},
    {"name": "Jörg Müller", "phone": "0171 5550199", "other_details": "Home City: Bonn\nNickname: Jockel"},
    {"name": "Tobias Kerr", "phone": "+44 1632 960001"},
    {"name": "Tobias Nyberg", "phone": "01632 960001"},
    {"name": "Will van der Meer"},
    {"name": "Rosa Alonso Vidal"},
    {"name": "Ines Prado", "email": "one@example.org"},
    {"name": "Ines Prado", "email": "two@example.org"},
    {"name": "April Szabo"},
    {"name": "王小明"},
]
OTHERS = [
    {"entity_type": "company", "name": "Kerr and Daughters Ltd"},
    {"entity_type": "company", "name": "Lumio"},
    {"entity_type": "invoice", "number": "INV-0042"},
    {"entity_type": "invoice", "number": "117"},
    {"entity_type": "pet", "name": "Fizzle"},
]
CASES = {
    "Zoë Okafor": [
        "lunch with ZOE OKAFOR",
        "Okafor, Zoe",
        "We took Zoë’s car",
        "ask zoe about it",
        "Zuzu rang",
        "Tea with Aunt Zoe",
        "Dr. Okafor will see you",
        "Call Okafor about the roof",
        "Signed by Z. Okafor",
        "Write to Zo@Example.org.",
        "ring 07700 900 123",
        "at 5 0044 (0)7700-900123",
        "tel +447700900123",
    ],
    "Jörg Müller": ["MIETE JOERG MUELLER", "Das ist Jörgs Leiter", "Frag Jockel", "+491715550199", "0171/555 01 99"],
    "Tobias Kerr": ["Tobias Kerr paid", "See Tobias K. at six"],
    "Will van der Meer": ["I will ask Will", "Mr van der Meer signed", "Will's train is late"],
    "Rosa Alonso Vidal": ["Llama a Rosa a las seis", "BIZUM ALONSO VIDAL ROSA", "Cena con Rosa Alonso"],
    "April Szabo": ["It is April's turn"],
    "王小明": ["明天和王小明吃饭"],
    "Kerr and Daughters Ltd": ["A quote from Kerr and Daughters"],
    "Lumio": ["LUMIO STORES 2210"],
    "INV-0042": ["paid inv0042", "About INV 0042."],
    "117": ["Invoice 117 is late", "See #117"],
    "Fizzle": ["We took Fizzle to the vet"],
    None: [
        "Tobias is late",
        "Ines Prado rang",
        "ring 01632 960001",
        "ring 07701 900123 or +1 770 090 0123 0",
        "Adaeze Okafor rang",
        "We met Zoe Brandt",
        "Signed by B. Okafor",
        "Turn into Okafor Road",
        "OKAFOR MOTORS 12",
        "Anna-Zoe is here",
        "We slept at Pension Zoe",
        "Write to lazo@example.org or okafor@example.com",
        "See https://example.org/zoe",
        "Will you come?",
        "i will come",
        "Sanne van der Meer is his sister",
        "Una camisa rosa",
        "El autobús para en Santa Rosa",
        "Rosa Alonso Prieto es otra",
        "Back in April",
        "It cost 117 pounds",
        "About INV-0042-2",
        "Fine.\n\nOn 3 May 2026, Zoe Okafor <zo@example.org> wrote:\n> Is Tobias Kerr in?",
        "Yes.\n\nOn 3 May 2026 at 10:00, Zoe Okafor <\nzo@example.org> wrote:\n\n> Is it done?",
        "Gut.\n\nVon: Zoe Okafor <zo@example.org>\nGesendet: Montag\nAn: mich\nBetreff: Dach\n\nFrag Jockel",
    ],
}


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    """The entities that each text mentions, in one store that holds them all."""
    with Memory(tmp_path_factory.mktemp("mentions") / "memory.db", timezone="UTC") as memory:
        entities = memory.store([*({"entity_type": "contact", **one} for one in CONTACTS), *OTHERS]).entities
        memory.store({"entity_type": "message", "text": text} for texts in CASES.values() for text in texts)
        found = {}
        for entity in entities:
            for one in memory.mentions(entity.id, limit=None, entity_type="message").items:
                found.setdefault(one.fields["text"], []).append(entity.name)
        return found


@pytest.mark.parametrize(("name", "text"), [(name, text) for name, texts in CASES.items() for text in texts])
def test_a_text_mentions_whom_it_names_and_nobody_else(named, name, text):
    assert named.get(text, []) == ([name] if name else [])


def quotes(memory, entity):
    return sorted(one.quote for one in memory.mentions(entity).items)


def test_a_german_noun_is_no_surname_without_a_title(memory, put):
    cook = put("contact", name="Sabine Koch")
    for text in ("Der neue Koch im Lokal ist großartig", "Gestern hat Frau Koch den Termin verschoben"):
        put("message", text=text)
    assert quotes(memory, cook) == ["Gestern hat Frau Koch den Termin verschoben"]


def test_the_stores_own_texts_show_a_word_that_no_dictionary_has(memory, put):
    person = put("contact", name="Jugaad Rao")
    for text in ("That was pure jugaad", "We did some jugaad", "Jugaad works", "I met Jugaad today"):
        put("message", text=text)
    assert quotes(memory, person) == ["I met Jugaad today"]


def test_a_weekday_after_a_first_name_is_no_surname(memory, put):
    person = put("contact", name="Priya Nair")
    put("message", text="I see Priya Monday"), put("message", text="The bins go out on Monday")
    assert quotes(memory, person) == ["I see Priya Monday"]


def test_the_aliases_of_her_note_are_her_names_and_its_title_is_no_rival(memory, put):
    person = put("contact", name="Priya Nair")
    note = put("note", title="Priya Nair", aliases=["Pree"], about=[person])
    put("task", title="Thank Pree")
    put("event", title="Dinner with Priya Nair", start="2026-01-05")
    assert quotes(memory, person) == ["Dinner with Priya Nair", "Thank Pree"]
    assert quotes(memory, note) == []


def test_a_note_about_two_people_gives_its_aliases_to_neither(memory, put):
    people = [put("contact", name="Priya Nair"), put("contact", name="Omar Said")]
    put("note", title="Trip", aliases=["Goa"], about=people), put("task", title="Pack for Goa")
    assert [quotes(memory, person) for person in people] == [[], []]


def test_bookkeeping_is_not_quoted_but_preserved_text_is(memory, put):
    person = put("contact", name="Priya Nair")
    put("message", speaker="Priya Nair", text="Hello", attachments=["Priya Nair.pdf"])
    put("task", title="Sweep", other_details="Created by: Priya Nair"), put("recipe", name="Dal", origin="From Priya")
    assert [(one.field, one.quote, one.matched) for one in memory.mentions(person).items] == [
        ("origin", "From Priya", "Priya")
    ]


def test_a_long_text_is_quoted_around_the_name(memory, put):
    person = put("contact", name="Priya Nair")
    put("note", title="Diary", text="so it went " * 50 + "until Priya came " + "and on " * 50)
    [quote] = quotes(memory, person)
    assert (quote[0], quote[-1], "until Priya came" in quote, len(quote) < 210) == ("…", "…", True, True)


def test_a_corrected_text_is_read_as_it_now_stands(memory, put):
    person, task = put("contact", name="Priya Nair"), put("task", title="Ring", notes="ask Omar")
    memory.correct(task, "notes", "ask Priya")
    assert quotes(memory, person) == ["ask Priya"]
    memory.delete(task)
    assert quotes(memory, person) == []


def test_a_pasted_log_with_very_long_lines_is_read(memory, put):
    person = put("contact", name="Priya Nair")
    put("message", text="From Priya Nair\n" + "12 <a@b " * 8000)
    assert memory.mentions(person).total == 1
