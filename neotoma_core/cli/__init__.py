"""The `neotoma` command: a thin adapter over `Memory`."""

import json
import sys
from collections.abc import Sequence

from neotoma_core.errors import NeotomaError

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command, and exit with 0, with 1 for a refusal, or with 2 for a usage error."""
    words = sys.argv[1:] if arguments is None else arguments
    if "hook" in words:
        from neotoma_core.hooks import running

        if (call := running.call_of(words)).is_hook:
            running.run(call)
    try:
        # Imported here, so that Ctrl-C gives no traceback while the libraries load either.
        from neotoma_core.cli import terminal
        from neotoma_core.cli.app import app
        from neotoma_core.cli.options import Shared

        options = Shared()
        try:
            # On Windows, Typer would otherwise expand `*`, `~` and `%NAME%` inside values.
            app(arguments, prog_name="neotoma", windows_expand_args=False, obj=options)
        except NeotomaError as error:
            refusal = {"code": error.code, "message": str(error), "details": error.details}
            terminal.note(json.dumps(refusal) if options.json else f"Error: {error}")
            sys.exit(1)
    except (KeyboardInterrupt, SystemExit) as ending:
        # Typer turns Ctrl-C inside a command into this status.
        if isinstance(ending, SystemExit) and ending.code != _INTERRUPTED:
            raise
        print("Interrupted. A change is stored whole or not at all; `neotoma changes` shows which.", file=sys.stderr)
        sys.exit(_INTERRUPTED)
