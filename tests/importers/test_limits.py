import io
import zipfile

import pytest

from neotoma_core import NeotomaError

DEEP = {
    "lists": "---\na: " + "[" * 50_000 + "\n---",
    "objects": "---\na: " + "{a: " * 20_000 + "}" * 20_000 + "\n---",
    "many keys": "---\n" + ("a: " + "[" * 900 + "]" * 900 + "\n") * 100 + "---",
    "dashes": "---\na:\n" + "- " * 50_000 + "x\n---",
    "indents": "---\n" + "".join(" " * level + "a:\n" for level in range(500)) + "---",
    "dotted keys": "+++\n" + "a." * 50_000 + "a = 1\n+++",
    "tables": "+++\n[" + "a." * 50_000 + "a]\n+++",
}


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(members):
            archive.writestr(f"{number}.md", content)
    return packed.getvalue()


@pytest.mark.parametrize("shape", DEEP)
def test_deep_front_matter_is_refused(memory, shape):
    before = memory.revision()
    with pytest.raises(NeotomaError, match=r"front matter of a\.md is nested more than 64"):
        memory.import_file("a.md", content=f"{DEEP[shape]}\nText\n".encode())
    assert memory.revision() == before


def test_long_front_matter_that_is_flat_is_read(memory):
    links = ", ".join(f'"[[Note {number}]]"' for number in range(200))
    memory.import_file("a.md", content=f"---\ntitle: Index\nsee: [{links}]\n---\nText\n".encode())
    assert len(memory.get("Index").preserved["see"]) == 200


def test_zip_whose_small_members_add_up_to_a_trap_is_refused(memory):
    before = memory.revision()
    with pytest.raises(NeotomaError, match="500 times its size"):
        memory.import_file("notes.zip", content=zipped([b"a" * 1_000_000] * 11))
    assert memory.revision() == before
    assert memory.import_file("few.zip", content=zipped([b"a" * 200_000])).created == 1
