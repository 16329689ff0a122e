import pytest

from neotoma_core.errors import NeotomaError


def test_each_record_of_an_array_has_its_own_lines_and_stays_nested(load):
    result = load('[\r\n {"name": "Ana",\r\n  "pet": {"legs": [4]}},\r\n\r\n {"name": "Bo"}, 7\r\n]', name="a.json")
    assert result.records == [{"name": "Ana", "pet": {"legs": [4]}}, {"name": "Bo"}]
    assert [row.place.logged for row in result.rows] == [("record 1", 2, 3), ("record 2", 5, 5)]
    assert [(one.place.logged, one.reason) for one in result.unread] == [
        (("record 3", 5, 5), "it is a number, not an object")
    ]
    assert result.parsed.columns == {"name": "name", "pet": None}


def test_a_wrapped_array_gives_the_records_and_other_keys_are_reported(load):
    result = load('{\n"version": 2,\n"people": [\n{"name": "Ana"},\n{"name": "Bo"}\n]\n}', name="a.json")
    assert [(row.record["name"], row.place.line) for row in result.rows] == [("Ana", 4), ("Bo", 5)]
    assert 'Left in the source: "version"' in result.warnings


def test_one_record_with_an_array_of_objects_is_no_wrapper(load):
    result = load('{"name": "Ana", "pets": [{"name": "Rex"}]}', name="a.json")
    assert result.records == [{"name": "Ana", "pets": [{"name": "Rex"}]}]
    assert "one record" in result.warnings


def test_among_several_arrays_only_the_one_named_for_the_type_is_chosen(load):
    content = '{"name": "Backup", "tasks": [{"title": "Pay"}], "companies": [{"name": "Acme"}]}'
    assert load(content, "company", "a.json").records == [{"name": "Acme"}]
    with pytest.raises(NeotomaError, match="several arrays"):
        load('{"a": [{"x": 1}], "b": [{"x": 2}]}', name="a.json")


def test_indented_objects_one_after_another_are_records(load):
    assert load('{\n "name": "Ana"\n}\n{\n "name": "Bo"\n}\n', name="a.json").column("name") == ["Ana", "Bo"]


@pytest.mark.parametrize("body", ['[{"name": "Ana"}]', '{"name": "Ana"}\n{"name": "Bo"}'])
def test_comments_and_code_fences_are_left_out_and_reported(load, body):
    result = load(f"```json\n// people\n{body}\n```\n", name="a.json")
    assert (result.rows[0].place.line, result.unread) == (3, [])
    assert "3 lines of comment" in result.warnings


def test_numbers_that_a_float_cannot_hold_stay_exact(load):
    result = load('{"a": 0.1234567890123456789012, "b": 1e400, "c": NaN, "d": 1.5}', "thing", "a.json")
    assert result.records == [{"a": "0.1234567890123456789012", "b": "1e400", "c": "NaN", "d": 1.5}]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ('{"name": "Bo"', "breaks off"),
        ('{"name": "Bo",}', "comma"),
        ('{"name": "Bo"} x', "more text"),
        ('["Bo"]', "not an object"),
        ("{}", "no values"),
        ('{"name": "Bo", "name": "Cy"}', "twice"),
        ('{"name": "\\ud800"}', "surrogate"),
        ('{"": 1}', "key that is empty"),
        ('{"entity_type": 7, "name": "Bo"}', "cannot name a type"),
        pytest.param('{"a":' * 70 + "1" + "}" * 70, "nested", id="deep"),
        pytest.param('{"a":' * 100_000 + "1" + "}" * 100_000, "nested", id="very deep"),
    ],
)
def test_a_bad_line_is_unread_and_its_neighbours_are_kept(load, bad, reason):
    result = load(f'{bad}\n{{"name": "Ana\u2028Ruiz"}}\r{bad}\n\n{{"name": "Di"}}', name="a.jsonl")
    assert [(row.record["name"], row.place.label) for row in result.rows] == [
        ("Ana\u2028Ruiz", "line 2"),
        ("Di", "line 5"),
    ]
    assert [unread.place.line for unread in result.unread if reason in unread.reason] == [1, 3]


def test_a_repeated_key_spoils_only_its_own_record(load):
    result = load('[{"name": "Ana", "name": "Bo"}, {"name": "Cy"}]', name="a.json")
    assert (result.column("name"), len(result.unread)) == (["Cy"], 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n{"name": "Ana"},\n]', "line 2: a comma follows the last item"),
        ('[\n{"name": "Ana"}\n{"name": "Bo"}]', "line 3: it is not valid JSON"),
        ('[\n{"name": "Ana"},\n{"name": "B', "line 3: the JSON breaks off"),
        ("[\n{'name': 'Ana'}]", "line 2: JSON needs straight double quotes"),
        pytest.param("[" * 100_000, "line 1: it is nested more than 64", id="deep"),
        ("hello", "line 1: it is not valid JSON"),
        ("[1, 2]", "no readable record. At line 1"),
        ("[]", "no records"),
        ('{"contacts": [], "count": 0}', "no records"),
    ],
)
def test_json_without_a_readable_record_is_refused_with_its_line(load, content, message):
    with pytest.raises(NeotomaError, match=f"a.json.*{message}"):
        load(content, name="a.json")


def test_records_keep_their_own_types_and_reserved_keys(load):
    content = '{"entity_type": "task", "title": "Pay", "observed_at": "2026-01-01"}\n{"name": "Ana"}\n'
    result = load(content, name="a.jsonl")
    assert (result.column("entity_type"), result.column("observed_at")) == (["task", "contact"], ["2026-01-01", None])
    assert "(task) keep it" in result.warnings
    with pytest.raises(NeotomaError, match=r"line 2: it has no entity_type.*--type"):
        load(content, None, "a.jsonl")


def test_the_order_of_day_and_month_is_decided_for_a_whole_key(load):
    result = load('[{"due": "03/04/2027"}, {"due": "25/04/2027"}]', "task", "a.json")
    assert (result.column("due"), result.rows[0].typed) == (["2027-04-03", "2027-04-25"], {"due": "03/04/2027"})


def test_an_ambiguous_date_stays_as_typed_and_the_flag_is_named(load):
    result = load('[{"due": "03/04/2027"}]', "task", "a.json")
    assert result.column("due") == ["03/04/2027"]
    assert "--day-first" in result.warnings
    assert load('[{"due": "03/04/2027"}]', "task", "a.json", day_first=False).column("due") == ["2027-03-04"]


@pytest.mark.parametrize("tail", ["", '\n[{"name": "Bo"}]', "\n// done"])
def test_a_streamed_array_gives_what_a_whole_one_does(load, monkeypatch, tail):
    content = "[" + ",\n".join(f'{{"name": "{"n" * 9 * n}",\n"n": {n}}}, 1.5' for n in range(400)) + "]" + tail
    whole = load(content)
    monkeypatch.setattr("neotoma_core.importers.tables.json.files.STREAM_FROM", 0)
    streamed = load(content)
    assert (streamed.rows, streamed.unread) == (whole.rows, whole.unread)


@pytest.mark.parametrize(
    "content",
    [
        '// saved\n{"title": "Ana", "participants": [{"name": "Ana"}], "messages": [{"by": "Ana"}]}',
        '[{"title": "Trip", "start": "soon", "end": "later", "said": "Hi"}]',
    ],
)
def test_no_type_is_advised_that_would_not_admit_the_values(load, content):
    with pytest.raises(NeotomaError) as question:
        load(content, None, "chat.json")
    assert question.value.code == "no_type_given" and question.value.details["likely"] == []
