"""The steps that `release` times. It runs this file once with each tree's packages, so only shared names are used."""

import json
import logging
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from neotoma_core import Memory

SIZE = 20_000

Steps = Iterator[tuple[str, Callable[[], object]]]


def _filled(path: Path, records: Iterator[dict[str, str]]) -> Path:
    if not path.exists():
        with Memory(path) as memory:
            while batch := list(islice(records, 1_000)):
                memory.store(batch)
    return path


def _copy(path: Path) -> Path:
    return Path(shutil.copy(path, path.with_suffix(".copy.db")))


def scale(folder: Path) -> Steps:
    """Single calls, lists and the start of the command line."""
    from benchmarks.scale import LISTS, SINGLE
    from benchmarks.workload import record

    path = _copy(_filled(folder / "scale.db", map(record, range(SIZE))))
    with Memory(path) as memory:
        for name, call in SINGLE.items():
            yield from ((name, partial(call, memory, number)) for number in range(0, SIZE, SIZE // 200))
        for name, total in LISTS.items():
            yield from [(name, partial(total, memory))] * 25
    for words in (["--help"], ["get", "g2@example.org", "--db", str(path)]):
        command = partial(subprocess.check_output, [sys.executable, "-P", "-m", "neotoma_core", *words])
        yield from [(f"neotoma {words[0]}", command)] * 7


def review(folder: Path) -> Steps:
    """The first queue in a process, and previews."""
    from benchmarks.review import contacts

    def records() -> Iterator[dict[str, str]]:
        yield from contacts()[:SIZE]

    with Memory(_copy(_filled(folder / "review.db", records()))) as memory:
        yield "First pending()", lambda: memory.review.pending()
        yield from [("Preview as integer", partial(memory.review.preview, "points", field_type="integer"))] * 5
        yield from [("Preview as date", partial(memory.review.preview, "joined", field_type="date"))] * 5
        yield from [("Preview as text", partial(memory.review.preview, "motto", field_type="text"))] * 5
        yield "Approve", partial(memory.review.approve, "points", field_type="integer")
        plan = memory.schemas.plan_change("contact", "points", field_type="decimal")
        yield from [("Preview of a retype", partial(memory.schemas.preview, plan))] * 5


def pages(folder: Path) -> Steps:
    """Each page's script, on the first run after a write and on a rerun."""
    from streamlit.testing.v1 import AppTest

    from benchmarks.pages import VIEWS
    from benchmarks.workload import life_record
    from neotoma_core.paths import ROOT

    logging.disable(logging.WARNING)
    path = _copy(_filled(folder / "pages.db", map(life_record, range(SIZE))))
    os.environ["NEOTOMA_DB"] = str(path)
    for page, parameters in VIEWS:
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run().switch_page(f"pages/{page}.py")
        app.query_params.update(parameters)
        app.run()
        name = f"{page} {parameters.get('type', '')}".strip()
        with Memory(path) as memory:
            for _ in range(9):
                memory.store({"entity_type": "task", "title": f"Errand {memory.changes(limit=0).total}"})
                yield f"{name}, after a write", app.run
                yield f"{name}, rerun", app.run
        if app.exception or any('class="notice refusal"' in element.proto.body for element in app.get("html")):
            raise RuntimeError(f"The page {page} did not draw.")


def recall(folder: Path) -> Steps:
    """Recall among messages, if the conversations are there."""
    from benchmarks import recall_data, recall_scale

    recall_data.LOCOMO = Path(os.environ["LOCOMO"])
    if not recall_data.LOCOMO.is_dir():
        return
    if not (path := folder / "recall.db").exists():
        recall_scale.SIZE = SIZE
        recall_scale.build(path)
    cases = recall_data.together()[0].cases
    first, *questions = (case.question for case in cases[:: len(cases) // 100])
    with Memory(_copy(path)) as memory:
        yield "First recall", partial(memory.recall, first)
        yield from (("Recall", partial(memory.recall, question)) for question in questions)
        for number, question in enumerate(questions[:9]):
            memory.store({"entity_type": "message", "speaker": "Ana", "text": f"Boiler {number} is mended."})
            yield "Recall after a new message", partial(memory.recall, question)


GROUPS = {group.__name__: group for group in (scale, review, pages, recall)}


def _processor() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def serve(steps: Steps) -> None:
    """Take one step for each line that is read, and write its name and CPU seconds."""
    for _, (name, step) in zip(sys.stdin, steps, strict=False):
        started = _processor()
        step()
        print(json.dumps([name, _processor() - started]), flush=True)


if __name__ == "__main__":
    serve(GROUPS[sys.argv[1]](Path(sys.argv[2])))
