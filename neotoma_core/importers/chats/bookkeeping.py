"""The files in a chat export that hold settings, lists or a second copy of the chats, and so give no records."""

import re

from neotoma_core.importers.chats.turns import MAX_EXPORT
from neotoma_core.importers.reading import Format, Parsed, Upload

_NOTHING = r'\A\s*(?:\[\s*\]|\{\s*(?:"\w+"\s*:\s*\[\s*\]\s*)?\})\s*\Z'
# A name and a sign in the content, since an owner's own projects.json is to be read as a table.
_KNOWN = (
    (r"chat\.html", r"ChatGPT Data Export|\bjsonData\s*="),
    (r"user\.json", r'"chatgpt_plus_user"|"id"\s*:\s*"user-'),
    (r"(?:message_feedback|shared_conversations|model_comparisons)\.json", r'"conversation_id"'),
    (r"(?:sora|user_settings|export_manifest)\.json", r'"user-\w|"user_id"|"export_files"|"logical_files"'),
    (r"users\.json", r'\A\s*\[\s*\{(?=[^{}]*"uuid")(?=[^{}]*"full_name")[^{}]*"email_address"[^{}]*\}\s*\]\s*\Z'),
    (r"[^/]*manifest[^/]*\.json", r'"export_url"'),
    (r"(?:channels|groups|dms|mpims)\.json", r'\A\s*\[\s*\{[^{}]*"id"\s*:\s*"[CGD][A-Z0-9_]+"'),
    (r"integration_logs\.json", r'"change_type"'),
    (r"(?:canvases|lists|huddle_transcripts|file_conversations)\.json", r'"id"\s*:\s*"[FC][A-Z0-9]+"'),
    (r"(?:conversations(?:-\d+)?|group_chats|projects|shopping|memories|org_users|\d{4}-\d\d-\d\d)\.json", _NOTHING),
)


def _fits(upload: Upload) -> bool:
    # A file that is named on its own, or with a type, is meant to be read.
    if upload.options.entity_type not in (None, "message", "conversation"):
        return False
    signs = (sign for name, sign in _KNOWN if re.search(rf"/{name}\Z", upload.name, re.IGNORECASE))
    return any(upload.has(f"{sign}|{_NOTHING}") for sign in signs)


FORMAT = Format(_fits, lambda upload: Parsed("chat-bookkeeping", "utf-8", iter(())), MAX_EXPORT)
