import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neotoma_core.model.redaction import Known, Redactor
from neotoma_core.model.values.text import quoted

PIECES = [
    "Zoë",
    "ZOE",
    "Zoe\u0308",
    "Straße",
    "STRASSE",
    "ﬁn",
    "Fin",
    "İz",
    "Ｂｏ",
    "bo",
    "ΟΔΟΣ",
    "李",
    "7",
    "a@b.org",
    "☃",
]
GAPS = [" ", " ", "", "\n", "\t", "\0", "\\", "\\n", '"', "\u00a0", "\u00ad", "\u0301", "_", ", ", "…"]
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)).map("".join), min_size=1, max_size=3)


def passes(known, value):
    """Sift as a store does: by the order of the pieces if the text is ASCII, and then by the sieve."""
    text, sieve = orjson.dumps(value).lower().decode(), known.sieve()

    def holds(pieces):
        rest = text
        for piece in pieces:
            _, found, rest = rest.partition(piece)
            if not found:
                return False
        return True

    return (not text.isascii() or any(map(holds, sieve.sequences))) and sieve.passes(text)


@settings(max_examples=300)
@given(texts, texts, st.data())
def test_sieve_passes_whatever_a_redactor_finds(name, other, data):
    known = Known("contact", ["ent_0123456789abcdef"], ["".join(name)])
    redactor = Redactor(known, None, {})
    respelt = "".join(data.draw(st.sampled_from([part, part.upper(), part + "\n"])) for part in name)
    for text in (respelt, "".join(reversed(name)), "".join(other), "".join([*other, *name]), quoted("".join(name))):
        if redactor.may_mention(text) or redactor.spells(text) or redactor.labels(text):
            assert passes(known, {"said": text})


@pytest.mark.parametrize(
    ("text", "is_passed"),
    [
        ("Ring (07700)\n900-123", True),
        ("See ent_0123456789abcdef", True),
        ("quixote_zelda.vcf", True),
        ("Zelda met Mr Quixote", False),
        ("Zélda rang 07700 900124 about ent_0123456789abcdee", False),
    ],
)
def test_sieve_knows_phone_numbers_and_ids_and_stops_other_texts(text, is_passed):
    known = Known("contact", ["ent_0123456789abcdef"], ["Zelda Quixote"], phones=["+44 7700 900123"])
    assert passes(known, {"said": text}) is is_passed
