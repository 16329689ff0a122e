"""The clients that Neotoma knows, and where each keeps its servers and hooks."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from neotoma_core.errors import NeotomaError

ClientName: TypeAlias = Literal["claude-desktop", "claude-code", "cursor", "vscode", "codex", "gemini-cli", "gemini"]
Occasion: TypeAlias = Literal["start", "prompt", "answer"]

ALIASES = {"gemini": "gemini-cli"}


@dataclass(frozen=True)
class Hooks:
    """Where a client keeps its hooks, what it calls each occasion, and the key under which it gives an answer.

    `other_names` are those by which it introduces itself to an MCP server.
    """

    file: Callable[[], Path]
    events: dict[Occasion, str]
    answer: str
    next_step: str
    other_names: tuple[str, ...] = ()
    ticks_a_second: int = 1
    is_flat: bool = False


@dataclass(frozen=True)
class Client:
    """One client's user-level file, and the shape of a server in it."""

    title: str
    file: Callable[[], Path]
    next_step: str
    section: str = "mcpServers"
    syntax: Literal["json", "jsonc", "toml"] = "json"
    names_transport: bool = True
    hooks: Hooks | None = None


def _folder(variable: str, *in_home: str) -> Path:
    given = os.environ.get(variable)
    return Path(os.path.expanduser(given)).absolute() if given else Path.home().joinpath(*in_home)  # noqa: PTH111


def _application(*parts: str) -> Path:
    folders = {
        "darwin": Path.home() / "Library" / "Application Support",
        "win32": _folder("APPDATA", "AppData", "Roaming"),
    }
    return folders.get(sys.platform, _folder("XDG_CONFIG_HOME", ".config")).joinpath(*parts)


def _claude_desktop() -> Path:
    """Return Claude Desktop's file. On Windows, the packaged (MSIX) build reads one in a folder of its own."""
    name = ("Claude", "claude_desktop_config.json")
    packages = _folder("LOCALAPPDATA", "AppData", "Local").glob("Packages/Claude_*") if sys.platform == "win32" else ()
    packaged = [package.joinpath("LocalCache", "Roaming", *name) for package in sorted(packages)]
    # Windows shows a packaged program the ordinary file until the package has a copy, which then hides it.
    files = [*packaged, _application(*name)]
    return next((file for file in files if file.exists()), files[0])


def _gemini() -> Path:
    return _folder("GEMINI_CLI_HOME") / ".gemini" / "settings.json"


_EVENTS: dict[Occasion, str] = {"start": "SessionStart", "prompt": "UserPromptSubmit", "answer": "Stop"}

CLIENTS: dict[str, Client] = {
    "claude-desktop": Client(
        "Claude Desktop",
        _claude_desktop,
        "Quit Claude Desktop completely, and open it again.",
        names_transport=False,
    ),
    "claude-code": Client(
        "Claude Code",
        lambda: _folder("CLAUDE_CONFIG_DIR") / ".claude.json",
        "Start Claude Code again, and look for neotoma under /mcp.",
        hooks=Hooks(
            lambda: _folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json",
            _EVENTS,
            "last_assistant_message",
            "Start Claude Code again, and look under /hooks.",
        ),
    ),
    "cursor": Client(
        "Cursor",
        lambda: Path.home() / ".cursor" / "mcp.json",
        "Restart Cursor, and look for neotoma in its MCP settings.",
        hooks=Hooks(
            lambda: Path.home() / ".cursor" / "hooks.json",
            {"start": "sessionStart", "prompt": "beforeSubmitPrompt", "answer": "afterAgentResponse"},
            "text",
            "Restart Cursor, and look under Hooks in its settings.",
            other_names=("cursor-vscode",),
            is_flat=True,
        ),
    ),
    "vscode": Client(
        "VS Code",
        lambda: _application("Code", "User", "mcp.json"),
        'Run "MCP: List Servers" in VS Code, and start neotoma.',
        section="servers",
        syntax="jsonc",
    ),
    "codex": Client(
        "Codex",
        lambda: _folder("CODEX_HOME", ".codex") / "config.toml",
        "Start Codex again, and look for neotoma under /mcp.",
        section="mcp_servers",
        syntax="toml",
        names_transport=False,
        hooks=Hooks(
            lambda: _folder("CODEX_HOME", ".codex") / "hooks.json",
            _EVENTS,
            "last_assistant_message",
            "Start Codex again, and trust the hooks under /hooks: it skips them until you do.",
            other_names=("codex-mcp-client",),
        ),
    ),
    "gemini-cli": Client(
        "Gemini CLI",
        _gemini,
        "Start Gemini CLI again, and look for neotoma under /mcp.",
        syntax="jsonc",
        names_transport=False,
        hooks=Hooks(
            _gemini,
            {"start": "SessionStart", "prompt": "BeforeAgent", "answer": "AfterAgent"},
            "prompt_response",
            "Start Gemini CLI again, and look under /hooks.",
            other_names=("gemini-cli-mcp-client", "gemini"),
            ticks_a_second=1000,
        ),
    ),
}


def hooks_of(name: str) -> Hooks:
    """Return how a client's hooks work."""
    if not (hooks := CLIENTS[name].hooks if name in CLIENTS else None):
        known = ", ".join(other for other, client in CLIENTS.items() if client.hooks)
        raise NeotomaError(f"{name[:40]!r} has no hooks. These clients do: {known}.", code="no_hooks")
    return hooks
