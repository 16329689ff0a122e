import pytest

from benchmarks import faults


@pytest.mark.parametrize("name", faults.CASES)
def test_killed_write_is_whole_or_absent_and_acknowledged_ones_stay(tmp_path, name):
    counts = faults.kill(tmp_path, name, kills=5)
    assert (counts["lost"], counts["half applied"]) == (0, 0)
    assert counts["inside"] >= 2
