import re

import neotoma_core
from neotoma_core.paths import ROOT
from tests.promises import surface


def test_every_released_name_argument_flag_and_tool_is_still_there():
    assert surface.lacking(surface.pinned(), surface.present()) == {}


def test_nothing_is_public_without_being_pinned():
    new = surface.lacking(surface.present(), surface.pinned())
    assert new == {}, "Keep it for good with `python tests/promises/surface.py`, or make it private."


def test_every_result_type_is_exported_and_listed_in_the_reference():
    results = {name.split()[1].partition("[")[0] for name in surface.present() if name.startswith("result ")}
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/reference.md").read_text("utf-8")))
    assert {name for name in results if not hasattr(neotoma_core, name)} == set()
    assert set(neotoma_core.__all__) - listed == set()


def test_a_condition_keeps_its_released_meaning(memory, put):
    put("note", title="Path", text="Look in ~docs"), put("note", title="Word", text="Look in docs")
    assert [one.name for one in memory.find("note", "text~~docs").items] == ["Path"]
    assert memory.find("note", "ti:tle=Word").total == 1
