import pytest

from benchmarks import faults


@pytest.mark.parametrize("operation", faults.OPERATIONS)
def test_killed_write_is_whole_or_absent_and_acknowledged_ones_stay(tmp_path, operation):
    counts = faults.kill(tmp_path, operation, kills=8)
    assert (counts["lost"], counts["half applied"]) == (0, 0)
    assert counts["inside"] >= 4
