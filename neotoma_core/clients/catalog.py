"""The clients that Neotoma knows, and where each keeps its servers."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

ClientName: TypeAlias = Literal["claude-desktop", "claude-code", "cursor", "vscode", "codex"]


@dataclass(frozen=True)
class Client:
    """One client's user-level file, and the shape of a server in it."""

    title: str
    file: Callable[[], Path]
    next_step: str
    section: str = "mcpServers"
    syntax: Literal["json", "jsonc", "toml"] = "json"
    names_transport: bool = True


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
    ),
    "cursor": Client(
        "Cursor",
        lambda: Path.home() / ".cursor" / "mcp.json",
        "Restart Cursor, and look for neotoma in its MCP settings.",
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
    ),
}
