import pytest

from benchmarks.inference import SETS, Column, columns, is_intact, measure
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.schema.lens import LensField
from neotoma_core.review.inference.confidence import is_lossless
from neotoma_core.review.inference.field_types import infer


@pytest.mark.parametrize("name", SETS)
def test_labelled_columns_get_their_type_and_promotion_damages_none(tmp_path, name):
    labelled = columns(name)
    # Small stores, because each new type costs more than the one before.
    parts = [measure(tmp_path / f"{n}.db", labelled[n::8]) for n in range(8)]
    wrong = [line for part in parts for line in part.wrong]
    assert len(wrong) <= 0.05 * len(labelled), wrong
    assert sum(part.promoted for part in parts) > len(labelled) / 2
    assert [line for part in parts for line in part.damaged] == []


@pytest.mark.parametrize(
    ("expected", "given", "kept", "promoted_as"),
    [
        ("text", "007", 7, "integer"),
        ("text", "3.10", "3.10", "decimal"),
        ("phone", "+4930123", 4930123, "integer"),
        ("integer", "1", True, "boolean"),
        ("datetime", "2027-01-05 09:00", "2027-01-05", "date"),
        ("integer[]", [3, 3], [3], "integer"),
        ("text", "lost", None, "text"),
    ],
)
def test_benchmark_notices_damage(expected, given, kept, promoted_as):
    assert not is_intact(given, kept, Column(expected, "key", [given]), promoted_as)


@pytest.mark.parametrize(
    ("name", "field", "safe", "unsafe"),
    [
        ("size", Field(type="integer"), "7", "007"),
        ("size", Field(type="integer"), "-49", "+4930123"),
        ("size", Field(type="integer"), "4111", "4111111111111111"),
        ("size", Field(type="decimal"), "0.234", "1.234"),
        ("version", Field(type="decimal"), "2", "1.10"),
        ("goals", Field(type="boolean"), "yes", "1"),
        ("is_open", Field(type="boolean"), "1", "2"),
        ("seen", Field(type="date"), "Jan 5, 2027", "2027-01-05 09:00"),
        ("seen", Field(type="datetime"), "2027-01-05T09:00:00.123456000Z", "2027-01-05T09:00:00.123456789Z"),
        ("grade", Field(type="choice", choices=["A", "B"]), "a", "A-"),
        ("throws", Field(type="integer", list=True), [3, 5], [3, 3, 5]),
    ],
)
def test_value_whose_meaning_may_change_is_not_lossless(name, field, safe, unsafe):
    assert is_lossless(safe, LensField(name, field))
    assert not is_lossless(unsafe, LensField(name, field))


def test_choices_take_the_commonest_spelling_and_leave_placeholders_out():
    assert infer("tier", ["Gold"] * 8 + ["gold", "n/a"] + ["Silver"] * 5).choices == ["Gold", "Silver"]


def test_labels_that_differ_only_in_a_sign_stay_text():
    assert infer("level", ["A+", "A-", "B"] * 10).type == "text"


@pytest.mark.parametrize("values", [[], [None], [" "], [[]], ["²"], ["9" * 5_000], ["0001-01-01 00:00"]])
@pytest.mark.parametrize("name", ["", "#", "of", "_in_", "数"])
def test_column_that_says_nothing_is_text(name, values):
    assert infer(name, values).type == "text"


def test_preview_counts_every_holder_of_a_repeated_value(memory, people):
    people("joined", ["2027-01-05"] * 4 + ["n/a"] * 3 + [1, True])
    preview = memory.review.preview("joined", field_type="date")
    assert (preview.entities, preview.converted, preview.unconverted, preview.events) == (9, 4, 5, 4)
    assert memory.review.preview("joined", field_type="integer").converted == 1
