"""Small files, one for each kind of fault, which are not part of this project, against the results given with them."""

import json
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[3] / "shared" / "data" / "import-cases"
if not FOLDER.is_dir():
    pytest.skip("The import cases are not beside this checkout.", allow_module_level=True)
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_case_gives_its_expected_result_once(memory, case):
    memory.import_file(FOLDER / case["file"], case.get("entity_type"))
    found = memory.find(case["type"], limit=None).items
    assert case["count"][0] <= len(found) <= case["count"][1]
    for field, expected in case["values"].items():
        read = Decimal if field == "amount" else str
        assert Counter(read(one.fields[field]) for one in found if field in one.fields) == Counter(map(read, expected))
    text = json.dumps([[one.fields, one.preserved] for one in found], ensure_ascii=False)
    assert [words for words in case.get("contains", ()) if words not in text] == []
    assert memory.import_file(FOLDER / case["file"], case.get("entity_type")).repeated
