"""How long a client waits for each hook at 100,000 messages, from the start of its process to the end."""

import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import recall_data, recall_scale

_RUNS = 9


def _processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _fire(path: Path, payload: dict[str, str]) -> tuple[float, float, bool]:
    """Return a hook's wall and processor seconds, and whether it added context."""
    command = [sys.executable, "-P", "-m", "neotoma_core", "hook", "claude-code", "--db", str(path)]
    wall, processor = time.perf_counter(), _processor_seconds()
    done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, check=True)
    if done.stderr:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - wall, _processor_seconds() - processor, bool(json.loads(done.stdout))


def measure(path: Path) -> None:
    """Print the times of each kind of hook."""
    cases = recall_data.together()[0].cases
    questions = [case.question for case in cases[:: len(cases) // _RUNS]][:_RUNS]
    orders = [f"Refactor the parser in module {number} and add a test for empty input" for number in range(_RUNS)]
    kinds = {
        "A question about the messages": ("UserPromptSubmit", "prompt", questions),
        "A coding prompt": ("UserPromptSubmit", "prompt", orders),
        "An answer": ("Stop", "last_assistant_message", [f"The tests of part {n} pass." for n in range(_RUNS)]),
        "The start of a chat": ("SessionStart", "source", ["startup"] * _RUNS),
    }
    print(f"\n| At {recall_scale.SIZE:,} messages | Wall s | Processor s | Most processor s | Added context |")
    print("|---|---|---|---|---|")
    session = {"session_id": str(time.time_ns()), "cwd": str(path.parent)}
    for name, (event, key, texts) in kinds.items():
        runs = [_fire(path, {**session, "hook_event_name": event, key: text}) for text in texts]
        wall, processor, added = zip(*runs, strict=True)
        times = f"{statistics.median(wall):.2f} | {statistics.median(processor):.2f} | {max(processor):.2f}"
        print(f"| {name} | {times} | {sum(added)} of {len(runs)} |")


def run(folder: Path) -> None:
    """Build the store, then measure it."""
    if not recall_data.LOCOMO.is_dir():
        print(f"Skipped: {recall_data.LOCOMO} is absent.")
        return
    recall_scale.build(folder / "scale.db")
    measure(folder / "scale.db")
