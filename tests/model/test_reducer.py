from hypothesis import given, settings
from hypothesis import strategies as st

from neotoma_core.model.history import AGENT_RANK, IMPORT_RANK, OWNER_RANK, Entry
from neotoma_core.model.reducer import State, commutes, reduce, step
from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import snapshot_of

LENS = Lens(
    "thing",
    Schema(
        name="thing",
        fields={
            "last": Field(type="integer"),
            "first": Field(type="integer", merge="earliest"),
            "ranked": Field(type="integer", merge="priority"),
            "all": Field(type="integer", list=True, merge="union"),
            "some": Field(type="integer", list=True),
        },
    ),
)

one = st.sampled_from([1, 2, 3, "2", "unreadable", None, ""])
several = one | st.lists(one, max_size=3)
FIELDS = {"last": one, "first": one, "ranked": one, "all": several, "some": several, "unknown": several}
ranks = st.sampled_from([AGENT_RANK, IMPORT_RANK, OWNER_RANK])
observations = st.tuples(st.just("observation"), st.fixed_dictionaries({}, optional=FIELDS), st.just(False))
names = st.sampled_from(list(LENS.schema.fields))
controls = (
    st.tuples(st.just("correction"), st.dictionaries(names, st.sampled_from([1, 2, None]), max_size=1), st.booleans())
    | st.tuples(st.just("release"), st.dictionaries(names, st.none(), max_size=1), st.just(False))
    | st.tuples(st.just("removal"), st.dictionaries(st.sampled_from(["all", "some"]), one), st.just(False))
)


@settings(max_examples=600)
@given(st.lists(st.tuples(st.one_of(observations, observations, controls), st.integers(0, 6), ranks), max_size=14))
def test_writing_one_entry_at_a_time_equals_a_full_reduction(writes):
    state, entries = State(), []
    for seq, ((kind, fields, pin), at, rank) in enumerate(writes, 1):
        at = at if kind == "observation" else max(at, state.latest)
        entry = Entry(at, seq, kind, "e", fields, rank=rank, payload={"pin": pin})
        entries.append(entry)
        reading = LENS.read(fields, {}, entry.zone)
        in_step = at >= state.latest or commutes(entry, reading, LENS)
        state = step(state, entry, reading, LENS) if in_step else reduce(entries, LENS)
        assert state == reduce(reversed(entries), LENS)


def reduced(*said):
    entries = [Entry(at, seq, "observation", "e", fields, rank=rank) for seq, (at, rank, fields) in enumerate(said, 1)]
    return snapshot_of(reduce(entries, LENS), LENS)


def test_each_policy_picks_its_own_winner():
    def say(number):
        return dict.fromkeys(("last", "first", "ranked", "all", "some"), number)

    snapshot = reduced((3, AGENT_RANK, say(30)), (1, IMPORT_RANK, say(99)), (2, OWNER_RANK, say(20)))
    assert snapshot.fields == {"last": 30, "first": 99, "ranked": 20, "all": [99, 20, 30], "some": [30]}


def test_priority_prefers_an_import_to_an_agent_and_then_the_latest():
    said = [(1, IMPORT_RANK, {"ranked": 1}), (2, IMPORT_RANK, {"ranked": 2}), (3, AGENT_RANK, {"ranked": 3})]
    assert reduced(*said).fields == {"ranked": 2}


def test_between_equal_times_the_later_write_wins():
    assert reduced((1, 0, {"last": 1}), (1, 0, {"last": 2})).fields == {"last": 2}


def test_elements_observed_together_sort_by_value():
    assert reduced((1, 0, {"all": [10, 9]}), (2, 0, {"all": [1, 10]})).fields == {"all": [9, 10, 1]}


def test_null_clears_under_every_policy_and_a_later_value_counts_again():
    cleared = [(1, 0, dict.fromkeys(LENS.schema.fields, 1)), (2, 0, dict.fromkeys(LENS.schema.fields))]
    assert reduced(*cleared).fields == {}
    again = reduced(*cleared, (3, 0, dict.fromkeys(LENS.schema.fields, 3)))
    assert again.fields == {"last": 3, "first": 3, "ranked": 3, "all": [3], "some": [3]}


def test_unreadable_value_is_preserved_until_a_readable_one_follows():
    said = [(1, 0, {"last": 1}), (2, 0, {"last": "soon"})]
    assert reduced(*said)[:2] == ({"last": 1}, {"last": "soon"})
    assert reduced(*said, (3, 0, {"last": 3}))[:2] == ({"last": 3}, {})


def test_two_spellings_of_one_field_in_a_record_lose_neither_value():
    assert reduced((1, 0, {"Last": 2, "last": 1}))[:2] == ({"last": 1}, {"Last": 2})
