"""Writes down what a release shows of a store, and exports it: `python tests/promises/released_values.py FILE`.

It was run once, with the first release, on format-1.store and imported-1.store, for their .values.json and .export.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from neotoma_core import Memory


def values(memory):
    """Return each entity's values and links by its id."""
    found = {}
    for kind in memory.schemas.list().items:
        for one in memory.find(kind.name, limit=None).items:
            near = memory.related(one.id, limit=None).items
            links = [[link.relation, link.to_id] for other in near for link in other.links if link.from_id == one.id]
            parts = one.model_dump(mode="json", include={"type", "name", "fields", "preserved", "pinned"})
            found[one.id] = parts | {"links": sorted(links)}
    return found


if __name__ == "__main__":
    store = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder, Memory(shutil.copy(store, folder), timezone="UTC") as memory:
        lines = (f"{json.dumps(key)}: {json.dumps(one, sort_keys=True)}" for key, one in sorted(values(memory).items()))
        store.with_suffix(".values.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        memory.export(store.with_suffix(".export"))
