import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest

ANA = {"entity_type": "contact", "name": "Ana"}


@contextmanager
def clock_off_by(**shift):
    real, nanoseconds = time.time_ns, int(timedelta(**shift).total_seconds()) * 10**9
    with mock.patch("time.time_ns", lambda: real() + nanoseconds):
        yield


def times(memory):
    return [change.recorded_at for change in reversed(memory.changes().items)]


@pytest.mark.parametrize("shift", [{"days": 365}, {"hours": 2}])
def test_writes_under_a_clock_that_was_ahead_take_their_place_once_it_is_right(memory, shift):
    start = datetime.now(UTC)
    first = memory.store(ANA | {"role": "Tiler"})
    with clock_off_by(**shift):
        slip = memory.store(ANA | {"role": "Foreman"}, idempotency_key="k")
        pin = memory.correct("Ana", "notes", "Tall")
    last = memory.store(ANA | {"role": "Owner"})
    assert [one.id for one in memory.changes().items] == [one.change_id for one in (last, pin, slip, first)]
    assert start <= times(memory)[0] and times(memory)[-1] <= datetime.now(UTC)
    roles = [memory.get("Ana", known_at=moment).fields["role"] for moment in times(memory)]
    assert roles == ["Tiler", "Foreman", "Foreman", "Owner"]
    assert memory.get("Ana").fields["role"] == "Owner"
    assert memory.store(ANA | {"role": "Foreman"}, idempotency_key="k").change_id == slip.change_id
    assert memory.timeline(clock="recorded", until=datetime.now(UTC)).total == 4
    assert memory.verify().ok


@pytest.mark.parametrize("behind", [{"days": -3650}, {"days": 5}, {"days": 20, "minutes": -1}])
def test_clock_that_is_set_back_redates_nothing(memory, behind):
    for days in (0, 10, 20):
        with clock_off_by(days=days):
            memory.store(ANA | {"role": f"Role {days}"})
    before = times(memory)
    with clock_off_by(**behind):
        memory.store(ANA | {"role": "Owner"})
    assert times(memory)[:3] == before and times(memory)[3] > before[2]
    assert memory.get("Ana").fields["role"] == "Owner"
