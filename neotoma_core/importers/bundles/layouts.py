"""Finds the files that an export keeps for itself: uploads, tool output, viewers and settings."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.bundles.zips import File


class Layout(NamedTuple):
    """An export is the folder that holds a `marker`, with `sign` in its start. Below it, `own` fits its own files.

    The owner's files may lie in the same folder, so `own` is as narrow as it can be.
    """

    marker: str
    own: str
    sign: bytes = b""
    folder: str = ".*"


_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_KEEP_NOTE = rb'"(?:userEditedTimestampUsec|isTrashed)"'
_THREAD = r"message_\d+\.(?:json|html)"
_CHATGPT = Layout(
    r"conversations(?:-\d+)?\.json",
    rf"file[-_](?=[a-z]*[A-Z0-9])[A-Za-z0-9]{{6,}}[-.][^/]*|(?:user-[A-Za-z0-9]{{16,}}|dalle-generations|textdocs)/.*"
    rf"|{_UUID}/(?:audio|image|video)/.*|(?:library_files|ads|codex|login_history)\.json|THIRD_PARTY_NOTICES\.txt",
)
_PRIVACY_PORTAL = Layout(
    r"User Online Activity/.*",
    r"report\.html|(?:Financial|User Profile|Contact Info)/.*|User Online Activity/(?!.*(?i:conversations|chatgpt)).*",
)
_TELEGRAM = Layout(
    r"result\.json|export_results\.html|messages\d*\.html",
    r"export_results\.html|(?:css|js|images|lists|profile_pictures|stories)/.*|(?:chats/chat_\d+/)?"
    r"(?:photos|files|stickers|contacts|video_files|voice_messages|round_video_messages)/.*",
    rb'Telegram|"from_id"|"date_unixtime"|"personal_information"|class="page_wrap"',
)
_META = Layout(
    rf"(?:your_\w+/)?messages/\w+/[^/]+/{_THREAD}",
    rf"(?!.*/{_THREAD}\Z)(?:your_\w+|messages|\w+_information|apps_and_websites\w*|connections|preferences|media)/.*"
    r"|start_here\.html",
)
_LAYOUTS = (
    _CHATGPT,
    _PRIVACY_PORTAL,
    _TELEGRAM,
    _META,
    Layout(_THREAD, r"(?:photos|videos|audio|gifs|files)/.*", rb'"participants"'),
    Layout(r"[^/]+_\d+\.json", r"media/.*", rb'"threadName"|"senderName"'),
    Layout(r"channels\.json", r"__uploads/.*"),
    Layout(r"_chat\.txt|[^/]*WhatsApp[^/]*\.txt", r"\d{8}-[^/]*|[A-Z]{3}-\d{8}-WA\d+[^/]*"),
    Layout(r"_chat\.txt|[^/]*WhatsApp[^/]*\.txt", r"(?!_chat\.txt|.*WhatsApp)[^/]*", folder=r".*WhatsApp[^/]*\.zip"),
    Layout(r"[^/]+\.jsonl", r"(?:[^/]+/)?(?:tool-results|subagents)/.*|sessions-index\.json"),
    Layout(r"projects/[^/]+/[^/]+\.jsonl", r"(?!projects/).*", folder=r"(?:.*/)?\.?claude(?:\.zip)?"),
    Layout(r"sessions/(?:\d+/)*rollout-[^/]+", r"(?!(?:archived_)?sessions/).*", folder=r"(?:.*/)?\.?codex(?:\.zip)?"),
    Layout(r"tmp/[^/]+/chats/[^/]+", r"(?!tmp/[^/]+/).*|tmp/bin/.*", folder=r"(?:.*/)?\.?gemini(?:\.zip)?"),
    Layout(r"chats/session-[^/]+\.jsonl?", r"logs\.json|shell_history|(?:checkpoints|tool.outputs?|logs)/.*"),
    Layout(r"[^/]+\.json", r"(?!.*\.json\Z)[^/]*", _KEEP_NOTE, folder=r"(?:.*/)?(?:Takeout/[^/]+|(?:Google )?Keep)"),
    Layout(r"[^/]+\.vcf", r"[^/]+\.jpg", folder=r"(?:.*/)?Takeout/.*"),
)
_ANYWHERE = re.compile(
    rf"/(?:file[-_]\w+\.dat|conversation_asset_file_names\.json|archive_browser\.html|{_UUID}/tool-results/.*)\Z"
    r"|(?:\A|/)(?:light_metadata|feedback|frames|design_chats|claude_code_cloud)-\d{3}(?:\.zip)?(?:/|\Z)"
    r"|/Takeout/[^/]+/User Settings/"
)


def own_files(files: Sequence[File]) -> set[str]:
    """Return the paths of those of some files that an export among them keeps for itself."""
    found = {file.path for file in files if _ANYWHERE.search(file.path)}
    for layout in _LAYOUTS:
        if roots := _roots(layout, files):
            own = re.compile(layout.own)
            for file in files:
                if any(root in roots and own.fullmatch(rest) for root, rest in _splits(file.path)):
                    found.add(file.path)
    by_path = {file.path: file for file in files}
    # Keep writes each note as a web page too.
    pages = (path for path in by_path if path.endswith(".html") and path not in found)
    return found | {path for path in pages if _has(by_path.get(f"{path[:-5]}.json"), _KEEP_NOTE)}


def _roots(layout: Layout, files: Sequence[File]) -> set[str]:
    marker, is_export = re.compile(rf"/(?:{layout.marker})\Z"), dict[str, bool]()
    for file in files:
        if (found := marker.search(file.path)) and (root := file.path[: found.start()]) not in is_export:
            is_export[root] = bool(re.fullmatch(layout.folder, root)) and (not layout.sign or _has(file, layout.sign))
    return {root for root, fits in is_export.items() if fits}


def _splits(path: str) -> Iterator[tuple[str, str]]:
    return ((path[: slash.start()], path[slash.end() :]) for slash in re.finditer("/", path))


def _has(file: File | None, sign: bytes) -> bool:
    # A file that cannot be opened is reported when its turn comes to be read.
    with suppress(NeotomaError, OSError):
        return bool(file and re.search(sign, file.start()))
    return False
