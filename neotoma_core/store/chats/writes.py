"""Stores a turn that a hook has captured."""

from itertools import islice

from neotoma_core import config
from neotoma_core.errors import NeotomaError
from neotoma_core.model.chats import captured
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import from_micros
from neotoma_core.store.chats.stored import StoredTurns, keys_of, wording_of
from neotoma_core.store.file import settings
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.write.recorder import Recorder
from neotoma_core.store.write.writer import Writer

_LOOKED_BACK = 500


def write_turn(writer: Writer, conversation: str, speaker: str, text: str, at: int, folder: str) -> list[Json]:
    """Add a turn to the conversation with an `external_id`. If an import has brought it, that message gains its id."""
    if config.is_excluded(folder, settings.load(writer.db).excluded_folders):
        raise NeotomaError("The owner has excluded the folder of this chat.", code="excluded_folder")
    stored, recorder = StoredTurns(writer.db, writer.entities), Recorder(writer)
    chat, wording = stored.keyed("conversation", conversation), captured.wording(speaker, text)
    same, heard = chat and _same_turn(stored, chat, speaker, wording), stored.heard(conversation, wording)
    about: dict[str, Json] = {} if chat else {EXTERNAL_ID: conversation, "title": captured.stand_in_title(text)}
    if folder and not (chat and "folder" in {*chat.snapshot.fields, *chat.snapshot.preserved}):
        about["folder"] = folder
    outcomes = recorder.store([Draft("conversation", chat.id if chat else "new", at, None, about, {})]) if about else []
    said = {"conversation": chat.id if chat else outcomes[0]["id"], "speaker": speaker, "text": text}
    if not (same and _is_heard(same)):
        said[EXTERNAL_ID] = captured.turn_id(conversation, wording, len(heard) + 1)
    said["sent_at"] = (same and same.snapshot.fields.get("sent_at")) or from_micros(at).isoformat()
    return [*recorder.store([Draft("message", same.id if same else "new", at, None, said, {})]), *outcomes]


def _is_heard(message: Tracked) -> bool:
    return any(map(captured.is_turn_id, keys_of(message)))


def _same_turn(stored: StoredTurns, chat: Tracked, speaker: str, wording: str) -> Tracked | None:
    """Return the message that is this turn: an imported one that hooks have not passed, or an answer told again."""
    found, passed = None, 0
    for place, message in enumerate(islice(stored.newest_first(chat), _LOOKED_BACK)):
        if _is_heard(message):
            if not place and speaker == "assistant" and wording_of(message) == wording:
                return message
            passed = max(passed, message.n)
        elif message.n > passed and message.snapshot.fields.get("speaker") == speaker:
            found = message if wording_of(message) == wording else found
    return found
