"""Slack's day files, and its list of users."""

import re

from neotoma_core.importers.chats import turns
from neotoma_core.importers.reading import Format, Options, Parsed, Upload
from neotoma_core.model.schema.lens import Catalog

_DAY = (
    r'\A\s*\[\s*\{|\A\s*\{[^\[]{0,500}"messages"\s*:\s*\[',
    r'"ts"\s*:\s*"\d{9,10}\.\d+"',
    r'"type"\s*:\s*"message"',
)
_USERS = (r"\A\s*\[\s*\{", r'"id"\s*:\s*"[UW][A-Z0-9_]+"', r'"(?:profile|real_name|team_id)"\s*:')


def _is_users(upload: Upload) -> bool:
    is_named = upload.name.rpartition("/")[2].lower() in ("users.json", "org_users.json")
    return is_named and all(re.search(sign, upload.start) for sign in _USERS)


def _fits(upload: Upload, options: Options) -> bool:
    return _is_users(upload) or all(re.search(sign, upload.start) for sign in _DAY)


def _read(upload: Upload, options: Options, catalog: Catalog) -> Parsed:
    from neotoma_core.importers.chats import slack

    if _is_users(upload):
        # In a whole export, the rows that count are the messages.
        is_extra = upload.beside("channels.json") is not None
        return turns.parsed("slack", upload, options, lambda text, warnings: slack.user_rows(text, is_extra))
    return turns.parsed("slack", upload, options, slack.Day(upload).rows)


FORMAT = Format("slack", order=54, fits=_fits, read=_read)
