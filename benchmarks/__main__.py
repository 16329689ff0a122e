"""Runs the benchmarks that are named, or all of them."""

import importlib
import sys
import tempfile
from pathlib import Path

NAMES = (
    "writes",
    "scale",
    "costs",
    "faults",
    "inference",
    "review",
    "filing_cards",
    "payments",
    "pages",
    "first_page",
    "story",
    "agenda",
    "agents",
    "mcp_release",
    "mailbox_import",
    "chat_import",
    "reimport",
    "watches",
    "mentions",
    "filing_rules",
    "recall",
    "recall_failures",
    "recall_scale",
    "hooks",
    "release",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark {min(unknown)}. Choose from: {', '.join(NAMES)}.")
    for name in sys.argv[1:] or NAMES:
        print(f"\n# {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            importlib.import_module(f"benchmarks.{name}").run(Path(folder))
