"""Reads, review, pages and recall beside the last release, by CPU time. It needs the project's git history."""

import io
import json
import os
import statistics
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks import recall_data, release_steps

RELEASE = "f5459f5"
ROOT = Path(__file__).parent.parent
PROCESSES = {"scale": 1, "review": 3, "pages": 1, "recall": 3}


def extract(folder: Path) -> Path | None:
    """Put the release's files in a folder and return them, or say that there is no history to take them from."""
    try:
        archive = subprocess.run(["git", "-C", str(ROOT), "archive", RELEASE], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        print(f"Skipped: this is no git checkout that holds {RELEASE}.")
        return None
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / RELEASE, filter="data")
    return folder / RELEASE


def _step(worker: subprocess.Popen[str]) -> str:
    assert worker.stdin
    assert worker.stdout
    print(file=worker.stdin, flush=True)
    return str(worker.stdout.readline())


def _pairs(group: str, folder: Path, release: Path) -> Iterator[tuple[str, float, float]]:
    """Yield each step's name, and its seconds now and in the release. The two processes take turns."""
    with ExitStack() as stack:
        workers = []
        for name, source in (("now", ROOT), ("then", release)):
            (folder / name).mkdir(exist_ok=True)
            command = [sys.executable, "-P", release_steps.__file__, group, str(folder / name)]
            env = os.environ | {"PYTHONPATH": str(source), "LOCOMO": str(recall_data.LOCOMO)}
            pipe = subprocess.PIPE
            workers.append(stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env, text=True)))
        while all(lines := [_step(worker) for worker in workers]):
            (name, now), (_, then) = map(json.loads, lines)
            yield name, now, then
    if any(worker.returncode for worker in workers):
        raise SystemExit(f"The steps of {group} failed.")


def compare(group: str, folder: Path, release: Path) -> None:
    """Print the median times of a group's steps, and the median of their ratios."""
    times: dict[str, list[tuple[float, float, float]]] = {}
    for _ in range(PROCESSES[group]):
        for name, now, then in _pairs(group, folder, release):
            times.setdefault(name, []).append((1000 * now, 1000 * then, now / then))
    for name, rows in times.items():
        now, then, ratio = map(statistics.median, zip(*rows, strict=True))
        print(f"| {name} | {now:.1f} | {then:.1f} | {ratio:.2f} |", flush=True)


def run(folder: Path) -> None:
    """Print the figures."""
    if release := extract(folder):
        print(f"| At {release_steps.SIZE:,} entities | CPU ms | At {RELEASE} | Ratio |\n|---|---|---|---|")
        for group in PROCESSES:
            compare(group, folder, release)
