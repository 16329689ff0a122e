"""A Slack export: a folder of day files for each channel, beside the lists of users and channels."""

import io
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.streaming import items
from neotoma_core.importers.chats.turns import Turn, first_text, list_in, moment_in, object_in
from neotoma_core.importers.decoding import Text, decode
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Unread, Upload
from neotoma_core.model.values.text import Json

_USERS = ("users.json", "org_users.json")
_CHANNELS = ("channels.json", "groups.json", "dms.json", "mpims.json")
_SYSTEM = re.compile(
    r"(?:channel|group|app_conversation|huddle|sh_room|message|tabbed_canvas)_\w+|bot_(?:add|remove|enable|disable)"
    r"|tombstone|(?:un)?pinned_item|reminder_add|joiner_notification\w*|ekm_access_denied"
)
_MARKUP = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")
_MAX_DEPTH = 20
_DAY = (
    r'\A\s*\[\s*\{|\A\s*\{[^\[]{0,500}"messages"\s*:\s*\[',
    r'"ts"\s*:\s*"\d{9,10}\.\d+"',
    r'"type"\s*:\s*"message"',
)
_USER_LIST = (r"\A\s*\[\s*\{", r'"id"\s*:\s*"[UW][A-Z0-9_]+"', r'"(?:profile|real_name|team_id)"\s*:')


def _name_of(user: Json) -> str:
    profile = object_in(user).get("profile")
    names = (first_text(one, key) for key in ("display_name", "real_name", "name") for one in (profile, user))
    return next(filter(None, names), "")


@lru_cache(maxsize=len(_USERS + _CHANNELS))
def _listed(data: bytes) -> dict[str, tuple[str, str, list[Json]]]:
    """Return the id, name and members of a list's entries by id and by name, parsed once for all the day files."""
    found = {}
    for one in map(object_in, items(decode(io.BytesIO(data), "", None)[0])):
        if key := first_text(one, "id"):
            name = _name_of(one)
            found[key] = found[f"#{name}"] = (key, name, list_in(one.get("members")))
    return found


class Day:
    """One day of a channel."""

    def __init__(self, upload: Upload) -> None:
        self._upload = upload
        self._lists: dict[str, dict[str, tuple[str, str, list[Json]]]] = {}
        self._warnings = upload.warnings

    def rows(self, text: Text) -> Iterator[Row | Unread]:
        """Yield the day's messages in the order in which they were sent, with the replies in threads among them."""
        messages = [(Place(f"message {n}", 0, 0), object_in(one)) for n, one in enumerate(items(text, "messages"), 1)]
        messages.sort(key=lambda pair: first_text(pair[1], "ts"))
        team = next(filter(None, (first_text(one, "team") for _, one in messages)), "")
        channel, name, members = self._find(_CHANNELS, self._folder, f"#{self._folder}")
        if members and (not name or name.startswith("mpdm-")):
            title = ", ".join(self._user(turns.text_in(one)) for one in members)
        else:
            title = f"#{name or self._folder}" if self._folder else "Slack"
        # Some days have only bots, which name no team, so a folder's name must do without it.
        key = f"slack:{channel or self._folder or team}"
        yield from turns.conversation_rows(key, title, None, (self._turn(key, *pair) for pair in messages))

    @cached_property
    def _folder(self) -> str:
        return self._upload.name.rpartition("/")[0].rpartition("/")[2]

    def _find(self, files: tuple[str, ...], *keys: str) -> tuple[str, str, list[Json]]:
        for file in files:
            if file not in self._lists:
                try:
                    data = self._upload.beside(f"../{file}")
                    self._lists[file] = _listed(data) if data else {}
                except NeotomaError:
                    self._lists[file] = {}
                    self._warnings.append(f"{file} cannot be read, so ids may stand in place of names.")
            for key in keys:
                if key in self._lists[file]:
                    return self._lists[file][key]
        return "", "", []

    def _user(self, user: str, fallback: str = "") -> str:
        return (user and self._find(_USERS, user)[1]) or fallback or user

    def _turn(self, key: str, place: Place, message: dict[str, Json]) -> Turn | Unread:
        stamp, subtype = str(message.get("ts")), first_text(message, "subtype")
        if not (sent_at := moment_in(stamp)):
            return Unread(place, "it has no time (ts).")
        if _SYSTEM.fullmatch(subtype) or first_text(message, "type") not in ("", "message"):
            return Unread(place, "it is a notice from Slack.", is_meant=True)
        user = first_text(message, "user") or first_text(message.get("comment"), "user")
        bot = first_text(message, "username") or _name_of(message.get("bot_profile"))
        speaker = self._user(user, _name_of(message.get("user_profile")) or bot) or first_text(message, "bot_id")
        files = [first_text(one, "name", "title") for one in (*list_in(message.get("files")), message.get("file"))]
        edited_at = moment_in(object_in(message.get("edited")).get("ts"))
        return Turn(f"{key}:{stamp}", place, speaker, self._said(message), sent_at, [*filter(None, files)], edited_at)

    def _said(self, message: dict[str, Json]) -> str:
        """Return `text`, which keeps the formatting, unless it is only a summary of the blocks."""
        text = self._plain(first_text(message, "text"))
        blocks = "\n".join(filter(None, (self._block(one, 0) for one in list_in(message.get("blocks")))))
        if len(re.findall(r"[^\W_]", blocks)) > len(re.findall(r"[^\W_]", text)):
            return blocks
        cards = (first_text(one, "text", "fallback", "title") for one in list_in(message.get("attachments")))
        return text or self._plain(turns.joined(cards))

    def _block(self, block: Json, depth: int) -> str:
        block, kind = object_in(block), first_text(block, "type")
        if depth > _MAX_DEPTH or kind in ("actions", "image"):
            return ""
        if kind in ("user", "channel"):
            return self._mention(f"{'@' if kind == 'user' else '#'}{first_text(block, f'{kind}_id')}", "")
        if kind == "link":
            return self._mention(first_text(block, "url"), first_text(block, "text"))
        if kind in ("emoji", "broadcast"):
            return f":{first_text(block, 'name')}:" if kind == "emoji" else f"@{first_text(block, 'range')}"
        if type(block.get("text")) is str:
            return self._plain(block["text"]) if kind == "mrkdwn" else str(block["text"])
        inner = (block.get("text"), *list_in(block.get("fields")), *list_in(block.get("elements")))
        is_inline = kind in ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
        return ("" if is_inline else "\n").join(filter(None, (self._block(one, depth + 1) for one in inner)))

    def _plain(self, text: str) -> str:
        text = _MARKUP.sub(lambda found: self._mention(found[1], found[2] or ""), text)
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    def _mention(self, target: str, label: str) -> str:
        """Return a mention or a link as a reader saw it, with a link's address kept."""
        if target.startswith("@"):
            return "@" + self._user(target[1:], label.lstrip("@"))
        if target.startswith("#"):
            return "#" + (label or self._find(_CHANNELS, target[1:])[1] or target[1:])
        if target.startswith("!"):
            return f"@{target[1:]}" if target[1:] in ("here", "channel", "everyone") or not label else label
        if label and re.sub(r"^\w+:(?://)?", "", target).rstrip("/") == label.rstrip("/"):
            return label
        return f"{label} ({target})" if label and label != target else target


def user_rows(text: Text, is_extra: bool) -> Iterator[Row]:
    """Yield a contact for each user who is a person."""
    for number, user in enumerate(map(object_in, items(text, "members")), 1):
        key, profile = first_text(user, "id"), user.get("profile")
        if key not in ("", "USLACKBOT") and not (user.get("is_bot") or user.get("is_app_user")):
            fields = {
                "name": first_text(user, "real_name") or first_text(profile, "real_name") or _name_of(user),
                "email": first_text(profile, "email"),
                "phone": first_text(profile, "phone"),
                "role": first_text(profile, "title"),
            }
            record = {"entity_type": "contact", "external_id": f"slack:{key}"}
            record |= {name: value for name, value in fields.items() if value}
            record |= turns.observed(moment_in(user.get("updated")))
            yield Row(record, Place(f"user {number}", 0, 0), {}, is_extra)


def _is_users(upload: Upload) -> bool:
    is_named = upload.name.rpartition("/")[2].lower() in _USERS
    return is_named and upload.has(*_USER_LIST)


def _read(upload: Upload) -> Parsed:
    if _is_users(upload):
        # In a whole export, the rows that count are the messages.
        is_extra = upload.beside("channels.json") is not None
        return turns.parsed("slack", upload, user_rows(upload.text, is_extra))
    return turns.parsed("slack", upload, Day(upload).rows(upload.text))


FORMAT = Format(lambda upload: _is_users(upload) or upload.has(*_DAY), _read)
