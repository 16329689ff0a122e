"""Where the model is, and whether the owner has agreed to send data there."""

from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import checked
from neotoma_core.results import Settings

KEY_VARIABLE = "NEOTOMA_LLM_KEY"

_OLLAMA_CLOUD = "ollama.com"


class Endpoint(NamedTuple):
    """A model on an OpenAI-compatible server. `host` is where the data ends up, which is not always the address's."""

    url: str
    host: str
    model: str
    is_local: bool
    needs_consent: bool

    @property
    def is_on_loopback(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    @property
    def is_forwarded(self) -> bool:
        return self.is_on_loopback and not self.is_local


def is_loopback(host: str) -> bool:
    """Tell whether a host is this machine, without looking its name up."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def endpoint_of(settings: Settings) -> Endpoint:
    """Return the model that the settings name, or say how to connect one."""
    # What the environment gives has not been through the checks on saving.
    given = checked(Settings, {"llm_url": settings.llm_url, "llm_model": settings.llm_model})
    url, model = given.llm_url, (given.llm_model or "").strip()
    if not (url and model):
        lacking = "llm_model is missing" if url else "llm_url is missing" if model else "the rules work without one"
        raise NeotomaError(
            f"No language model is set up ({lacking}).",
            code="no_model",
            fix="Connect any OpenAI-compatible server with "
            "`neotoma settings set llm_url=http://localhost:11434/v1 llm_model=NAME`, or set NEOTOMA_LLM_URL and "
            f"NEOTOMA_LLM_MODEL. If it needs a key, put that in {KEY_VARIABLE}.",
        )
    return endpoint_at(url, model, settings.llm_allowed_host)


def endpoint_at(url: str, model: str = "", allowed_host: str | None = None) -> Endpoint:
    """Return a model at an address."""
    host = urlsplit(url).hostname or ""
    # Ollama on this machine passes the prompts for such a model on to its own service.
    if is_loopback(host) and model.lower().endswith(("-cloud", ":cloud")):
        host = _OLLAMA_CLOUD
    is_local = is_loopback(host)
    return Endpoint(url, host, model, is_local, not is_local and host != (allowed_host or "").lower())
