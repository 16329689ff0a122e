import pytest


def note(memory, text, name="trip.md", encoding="utf-8"):
    memory.import_file(name, content=text.encode(encoding))
    return memory.find("note").items[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "front",
    [
        "--- \ntitle: Café\ntags: [a, b]\ndate: 2020-03-02\nby: Bo\n----\n",
        '+++\ntitle = "Café"\ntags = ["a", "b"]\ndate = 2020-03-02\nby = "Bo"\n+++\n',
        '{"title": "Café", "tags": "a, b", "date": "2020-03-02", "by": "Bo"}\n',
        "---\nTitle: Café\ntags: #a\n---\n\n---\ntags:\n- b\ndate: 2020-03-02\nby: Bo\n---\n",
    ],
)
def test_front_matter_gives_fields(memory, front, encoding):
    found = note(memory, (front + "\nOne\n\n---\nTwo\n").replace("\n", "\r\n"), encoding=encoding)
    assert [found.fields[key] for key in ("title", "tags", "date")] == ["Café", ["a", "b"], "2020-03-02"]
    assert (found.fields["text"], found.preserved) == ("One\n\n---\nTwo", {"by": "Bo"})


@pytest.mark.parametrize("value", ["no", "012345", "12:30", "1.10", "[[Bob]]", "{{date}}", "a: b", "2024-13-45", "[x"])
def test_yaml_values_stay_as_typed(memory, value):
    assert note(memory, f"---\nkey: {value}\nmore: [x]\n---\nHi").preserved == {"key": value, "more": ["x"]}


def test_front_matter_cannot_steer_the_record(memory):
    found = note(memory, "---\nentity_type: task\ntext: x\n---\nHi")
    assert found.preserved == {"front_matter_entity_type": "task", "front_matter_text": "x"}


@pytest.mark.parametrize("text", ["---\nJust a line\n---\nHi", "+++\nbroken\n+++\nHi", "---\ntitle: open\nHi"])
def test_what_is_no_front_matter_stays_in_the_text(memory, text):
    assert note(memory, text).fields["text"] == text


@pytest.mark.parametrize(
    ("text", "title"), [("```\n# code\n```\n## Packing", "trip"), ("# Packing ##", "Packing"), ("Hi", "trip")]
)
def test_the_title_is_a_leading_heading_else_the_file_name(memory, text, title):
    assert note(memory, text).name == title


def test_a_note_is_known_by_its_file(memory):
    for name, text in [
        ("a.md", "# ColumnMapping\nOne"),
        ("b.md", "# ColumnMapping\nTwo"),
        ("a.md", "# ColumnMapping\nThree"),
    ]:
        note(memory, text, name)
    assert sorted(one.fields["text"] for one in memory.find("note").items) == [
        "# ColumnMapping\nThree",
        "# ColumnMapping\nTwo",
    ]


LETTER = "Dear Ana,\n\nWe met on Monday, and agreed on the plan.\nIt rained, so we all stayed in the house.\n\nBest, Bo"


@pytest.mark.parametrize(
    ("text", "name", "entity_type", "expected"),
    [
        (LETTER, "a.csv", None, "text"),
        (f"Minutes\n\n{LETTER}", "a.csv", None, "text"),
        (LETTER, "a.txt", "note", "text"),
        ("milk\neggs, large\nbread\n\tbrown\n", "a.txt", None, "text"),
        ("Hi Ana, how are you?\nFine, thanks.\n", "a.txt", None, "text"),
        ("a | b\n--- | ---\n1 | 2\n", "a.txt", None, "text"),
        ("title\ttext\nPlan\tWe met, and talked for a long time.\n", "a.txt", "note", "csv"),
        ("title, text\nPlan, We met\nTrip, We left\n", "a.txt", "note", "csv"),
        ("My export\n\nentity_type;name\ncontact;Ana\ncontact;Bo\n", "a.txt", None, "csv"),
        ("name\nAna\nBo\n", "a.txt", "contact", "csv"),
        ('[{"title": "ColumnMapping"}]', "a.txt", "note", "json"),
    ],
)
def test_the_content_decides_between_prose_and_table(memory, text, name, entity_type, expected):
    assert memory.import_file(name, entity_type, content=text.encode()).format == expected


def test_a_list_with_a_comma_in_each_line_is_a_note(memory):
    assert memory.import_file("list.txt", content=b"Shopping\nmilk, eggs\nbread, jam\n").types == {"note": 1}
