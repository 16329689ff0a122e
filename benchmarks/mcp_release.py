"""The MCP server beside that of the last release, over stdio, at 10,000 tasks. It needs the project's git history."""

import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from mcp import StdioServerParameters

from benchmarks.agents import Call, bare_client, sdk_client
from benchmarks.release import RELEASE, ROOT, extract
from benchmarks.workload import record

TASKS, BATCH = 10_000, 100
ROUNDS, WARM_UP = 200, 5
_ROUNDS_A_BATCH = 5
_START = (
    "import os, pathlib, sys; from neotoma_core.cli import main;"
    " pathlib.Path(sys.argv[1]).write_text(str(os.getpid())); main(sys.argv[2:])"
)


def _tasks(first: int, count: int) -> list[dict[str, str]]:
    return [record(2 * number + 1) for number in range(first, first + count)]


def _calls(turn: int, entity_id: str) -> dict[str, tuple[str, dict[str, Any]]]:
    """Return one round's calls by their names. They are the same for both servers."""
    first = TASKS + turn * (BATCH + 1)
    calls: dict[str, tuple[str, dict[str, Any]]] = {
        "Store one task": ("store", {"records": _tasks(first, 1)}),
        "Correct": ("correct", {"entity_id": entity_id, "field": "due_date", "value": "2028-01-01"}),
        "Get": ("get", {"entity_id": entity_id}),
        "Why": ("why", {"entity_id": entity_id, "field": "status"}),
        "Related": ("related", {"entity_id": entity_id}),
        "Search": ("search", {"query": "gutter"}),
        "Find": ("find", {"entity_type": "task", "where": ["status=blocked"]}),
        "One task's timeline": ("timeline", {"entity_id": entity_id}),
    }
    if turn % _ROUNDS_A_BATCH == 0:
        calls |= {
            f"Store {BATCH} tasks": ("store", {"records": _tasks(first + 1, BATCH)}),
            "Schema": ("schema", {}),
            "Timeline": ("timeline", {}),
            "Recall": ("recall", {"question": "Which tasks are blocked?"}),
            "Brief": ("brief", {}),
            "Link": ("link", {"from_id": entity_id, "relation": "follows", "to_id": record(1)["title"]}),
            "Delete": ("delete", {"entity_id": entity_id}),
        }
    return calls


class _Server(NamedTuple):
    call: Call
    pid_file: Path

    def timed(self, tool: str, arguments: dict[str, Any]) -> tuple[float, float]:
        """Return a call's seconds by the clock, and those of the server's processor, which only Linux tells."""
        clock = ~int(self.pid_file.read_text()) << 3 | 2 if sys.platform == "linux" else time.CLOCK_MONOTONIC
        wall, processor = time.perf_counter(), time.clock_gettime(clock)
        if "code" in (reply := self.call(tool, arguments)):
            raise RuntimeError(f"{tool} was refused: {reply}")
        return time.perf_counter() - wall, time.clock_gettime(clock) - processor


def _compare(servers: list[_Server]) -> None:
    ids: list[str] = []
    for first in range(0, TASKS, BATCH):
        own, earlier = (one.call("store", {"records": _tasks(first, BATCH)})["entities"] for one in servers)
        assert own[-1]["id"] == earlier[-1]["id"]
        ids += [one["id"] for one in own]
    times: dict[str, dict[_Server, list[tuple[float, float]]]] = {}
    for turn in range(WARM_UP + ROUNDS):
        for name, (tool, arguments) in _calls(turn, ids[1 + turn * 47]).items():
            for server in servers[:: -1 if turn % 2 else 1]:
                taken = server.timed(tool, arguments)
                if turn >= WARM_UP:
                    times.setdefault(name, {}).setdefault(server, []).append(taken)
    print(f"| Call | Wall ms | At {RELEASE} | Ratio | Server's processor ms | At {RELEASE} | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for name, both in times.items():
        medians = ([1000 * statistics.median(part) for part in zip(*both[one], strict=True)] for one in servers)
        cells = (f"{now:.1f} | {then:.1f} | {now / then:.2f}" for now, then in zip(*medians, strict=True))
        print(f"| {name} | {' | '.join(cells)} |")


def run(folder: Path, clients: tuple[Any, ...] = (bare_client, sdk_client)) -> None:
    """Print the figures."""
    if not (release := extract(folder)):
        return
    for client in clients:
        print(f"\nWith the {client.__name__}:")
        with ExitStack() as stack:
            servers = []
            for name, source in (("now", ROOT), ("then", release)):
                store = folder / f"{client.__name__}-{name}.db"
                arguments = ["-P", "-c", _START, str(pid_file := store.with_suffix(".pid")), "mcp", "--db", str(store)]
                server = StdioServerParameters(command=sys.executable, args=arguments, env={"PYTHONPATH": str(source)})
                servers.append(_Server(stack.enter_context(client(server)), pid_file))
            _compare(servers)
