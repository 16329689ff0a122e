"""What the owner can set, and the models to choose from."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import Request
from neotoma_core.model.values.times import zone_named
from neotoma_core.results.base import Result


class Settings(Request):
    """The settings saved in a store. The model's key is never among them."""

    timezone: str | None = None
    owner_id: str | None = None
    """The contact who is the owner."""
    llm_url: str | None = None
    llm_model: str | None = None
    llm_allowed_host: str | None = None
    """The host, other than this machine, to which the owner has agreed to send data."""
    llm_whole_types: bool | None = None
    """Whether the model gets whole types, not one column a prompt. Unset, only a model on another machine does."""
    embeddings: str | None = None
    """The name or folder of the model for meaning-based matching, which is off without one."""
    daily_backups: bool = True
    auto_promote: bool = False
    promote_min_entities: int = Field(10, ge=1)
    promote_min_sources: int = Field(1, ge=1)
    promote_max_resemblance: int = Field(80, ge=0, le=100)
    """A name that is at least this alike, in percent, to an existing field's is left to the owner."""
    excluded_folders: tuple[str, ...] = ()
    """Chats that take place in these folders, or below them, are not captured by hooks or watches."""

    @field_validator("excluded_folders", mode="before")
    @classmethod
    def _are_folders(cls, given: object) -> object:
        folders = given.split(os.pathsep) if isinstance(given, str) else given
        if not isinstance(folders, list | tuple) or not all(isinstance(one, str | Path) for one in folders):
            return given
        full = [os.path.expanduser(name) for one in folders if (name := str(one).strip())]  # noqa: PTH111
        if wrong := [name for name in full if not Path(name).is_absolute() or "\0" in name]:
            raise ValueError(f"{wrong[0]!r} is not a folder's full path; give one such as ~/work/client")
        return tuple(dict.fromkeys(map(os.path.normpath, full)))

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, name: str | None) -> str | None:
        try:
            return zone_named(name).key if name else None
        except NeotomaError:
            raise ValueError("not a time zone; give a name such as Europe/Berlin") from None

    @field_validator("llm_url")
    @classmethod
    def _is_endpoint(cls, url: str | None) -> str | None:
        if not url:
            return None
        try:
            parts = urlsplit(url := url.strip())
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address:
            raise ValueError("not a web address; give one such as http://localhost:11434/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("an address may hold no key or password; put the key in NEOTOMA_LLM_KEY")
        return url


class ServedModel(Result):
    """A model's name, for `llm_model`, and whether prompts for it stay on this machine."""

    name: str
    is_local: bool


class ServedModels(Result):
    """The models of the server at `url`."""

    url: str
    items: list[ServedModel]
    total: int
