import re
import shlex
from pathlib import Path

import pytest
import typer

from neotoma_core.cli import reference
from neotoma_core.cli.app import app

ROOT = Path(__file__).parents[2]
COMMANDS = dict(reference.commands())


def test_the_reference_is_up_to_date():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference.markdown(), "Run `make docs`."


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_its_parameters_have_help(name):
    assert COMMANDS[name].help
    for parameter in COMMANDS[name].params:
        assert parameter.help, parameter.name
        assert parameter.metavar is not None, parameter.name


def test_every_example_is_a_valid_command_line():
    root = typer.main.get_group(app)
    examples = [line for one in (root, *COMMANDS.values()) for line in (one.epilog or "").splitlines() if line]
    assert examples
    for example in examples:
        command, words = root, shlex.split(example.partition(" > ")[0])[2:]
        while hasattr(command, "commands"):
            _, command, words = command.resolve_command(typer.Context(command), words)
        command.make_context("neotoma", words)


def test_messages_name_only_commands_and_options_that_exist():
    options = {name for one in COMMANDS.values() for p in one.params for name in (*p.opts, *p.secondary_opts)}
    source = "\n".join(path.read_text("utf-8") for path in (ROOT / "neotoma_core").rglob("*.py"))
    named = set(re.findall(r"`neotoma ((?:review |schema )?[a-z][a-z-]*)", source))
    passed = set(re.findall(r"(?:[Pp]ass|with) (--[a-z][a-z-]+)", source))
    assert named and named <= COMMANDS.keys()
    assert passed and passed <= options
