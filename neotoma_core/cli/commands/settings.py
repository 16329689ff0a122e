"""Commands on the settings that a store keeps."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neotoma_core.cli import inputs, terminal
from neotoma_core.cli.options import Commands, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views import settings

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Settings

app = typer.Typer(cls=Commands)


@app.callback(invoke_without_command=True)
def show(ctx: typer.Context) -> None:
    """Change the settings; alone, it lists those in force."""
    if ctx.invoked_subcommand is None:
        answer(ctx, lambda memory: memory.settings.get(), settings.in_force)


@app.command(
    "set",
    epilog=examples(
        "settings set llm_url=http://localhost:11434/v1 llm_model=qwen3",
        "settings set embeddings=Xenova/all-MiniLM-L6-v2",
        "settings set auto_promote=",
    ),
)
def save(
    ctx: typer.Context,
    pairs: Annotated[
        list[str], typer.Argument(metavar="NAME=VALUE", help="A setting; an empty value puts back its default.")
    ],
) -> None:
    """Save settings in the store; the environment overrides them."""
    given = inputs.pairs(pairs, "NAME=VALUE", "auto_promote=true")
    values: dict[str, Any] = {name: value.strip() or None for name, value in given}

    def run(memory: "Memory") -> "Settings":
        saved = memory.settings.update(**values)
        for name, variable in memory.settings.overridden().items():
            if name in values:
                terminal.note(f"Warning: {name} is saved, but {variable} overrides it while it is set.")
        if values.get("embeddings"):
            if not find_spec("onnxruntime"):
                terminal.note("Warning: this needs the embeddings extra. Run `pip install '.[embeddings]'` in a clone.")
            terminal.note("Now run `neotoma consolidate`. It downloads a named model once, from Hugging Face.")
        return saved

    answer(ctx, run, settings.in_force)


@app.command(epilog=examples("settings models http://localhost:11434/v1"))
def models(
    ctx: typer.Context,
    url: Annotated[str | None, typer.Argument(metavar="URL", help="The server's address, if not llm_url.")] = None,
) -> None:
    """Ask a server which language models it offers."""
    answer(ctx, lambda memory: memory.settings.models(url), settings.models)
