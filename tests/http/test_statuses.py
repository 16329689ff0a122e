from threading import Event

import pytest

from neotoma_core import NeotomaError
from neotoma_core.cancelling import cancelled_by
from neotoma_core.http.statuses import refused
from neotoma_core.store.file.database import Database


def test_a_store_that_is_busy_asks_for_a_retry(memory):
    other = Database(memory.path)
    other.execute("pragma busy_timeout = 0")
    with (
        memory._db.transaction(write=True),
        cancelled_by(Event()),
        pytest.raises(NeotomaError) as refusal,
        other.transaction(write=True),
    ):
        pass
    other.close()
    response = refused(refusal.value)
    assert (response.status_code, response.headers["Retry-After"]) == (503, "5")
