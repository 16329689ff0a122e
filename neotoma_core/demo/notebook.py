"""A small notes vault, with wikilinks, checkboxes and notes about people."""

import io
import zipfile

from neotoma_core.demo.household import KITCHEN
from neotoma_core.demo.script import Script


def write(script: Script) -> None:
    """Add the vault to a script."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in _notes(script).items():
            archive.writestr(zipfile.ZipInfo(name), text)
    script.file(-3, "Notebook.zip", None, packed.getvalue())
    script.decide(-3, lambda memory: memory.review.approve("aliases"))


def _notes(script: Script) -> dict[str, str]:
    return {
        "People/Cal Reid.md": """\
---
aliases: [Reidy]
---
## Gifts

Likes old maps and **very** strong coffee. Has a spare room, and never minds the late train.
""",
        "People/Judith Hale.md": f"""\
---
aliases: [Granny Jude]
---
Keeps her spare key under the blue pot. Her roses come from the same grower as ours: see [[Garden#Roses]].

- [ ] Post [[Mum]] the seed catalogue [due:: {script.on(9)}]
""",
        f"Projects/{KITCHEN}.md": """\
The stopcock is behind the left-hand cupboard, so [[Ingrid Solberg|Ingrid]] will leave a hatch there.
""",
        "Garden.md": f"""\
# Garden

## Roses

The climber by the shed was a cutting from [[Granny Jude]].

- [x] Mulch the beds 📅 {script.on(-20)} ✅ {script.on(-19)}
- [ ] Borrow a ladder from [[Sam Hale|Sam]] 📅 {script.on(5)}
- [-] Dig a pond
""",
        f"Journal/{script.on(-5)}.md": """\
Long call with [[Reidy]], who is mixing an album. Then an hour in the [[Garden]], until Marek came by with the swimming
timetable. Must look up [[Espalier pears]].
""",
    }
