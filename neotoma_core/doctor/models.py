"""Checks of the language model and the embedding model. Only a server that the owner set up is asked anything."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from neotoma_core.doctor.findings import Said, command_on
from neotoma_core.errors import NeotomaError
from neotoma_core.results import Settings
from neotoma_core.review.adviser.endpoint import KEY_VARIABLE, endpoint_of

_LISTED = 5


def adviser(store: Path, settings: Settings) -> Iterator[Said]:
    """Check that the model's server answers and offers the model. Nothing from the store is sent."""
    if not (settings.llm_url or settings.llm_model):
        yield Said("ok", "model", "No language model is set up, and none is needed.")
        return
    try:
        endpoint = endpoint_of(settings)
    except NeotomaError as error:
        yield Said("problem", "model_settings", error.cause, error.fix or "Mend llm_url, or NEOTOMA_LLM_URL.")
        return
    if endpoint.needs_consent:
        cause = f"The model is at {endpoint.host}, to which you have not agreed to send data. It was not contacted."
        fix = f"To agree, run {command_on(store, 'settings', 'set', f'llm_allowed_host={endpoint.host}')}."
        yield Said("warning", "needs_consent", cause, fix)
        return
    from neotoma_core.review.adviser.client import Client

    try:
        with closing(Client(endpoint)) as client:
            offered = client.models()
    except NeotomaError as error:
        fix = f"Start the server, or check llm_url and {KEY_VARIABLE}. To do without it, run "
        fix += f"{command_on(store, 'settings', 'set', 'llm_url=', 'llm_model=')}."
        yield Said("problem", "model_server", error.cause, fix)
        return
    if {endpoint.model, f"{endpoint.model}:latest"}.intersection(offered):
        yield Said("ok", "model", f"{endpoint.url} offers {endpoint.model}.")
    else:
        # Only a warning, as a server of one model answers to any name.
        cause = f"{endpoint.url} does not list {endpoint.model}. It has: {', '.join(offered[:_LISTED]) or 'none'}."
        fix = f"Load it there, or run {command_on(store, 'settings', 'set', 'llm_model=NAME')}."
        yield Said("warning", "model_not_listed", cause, fix)


def embeddings(store: Path, settings: Settings) -> Iterator[Said]:
    """Check that the embedding model loads from this computer."""
    if not settings.embeddings:
        yield Said("ok", "embeddings", "Matching by meaning is off.")
        return
    from neotoma_core.recall.embeddings import embedder

    try:
        embedder.load(settings.embeddings, download=False)
    except NeotomaError as error:
        fix = error.fix or f"To do without it, run {command_on(store, 'settings', 'set', 'embeddings=')}."
        yield Said("problem", error.code, error.cause, fix)
    else:
        yield Said("ok", "embeddings", f"{settings.embeddings} loads.")
