"""Opens the client for a model's server, with what the store remembers of that server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from neotoma_core.errors import Busy
from neotoma_core.results import ServedModel, ServedModels
from neotoma_core.review.adviser.endpoint import Endpoint, endpoint_at
from neotoma_core.store import Database, settings

if TYPE_CHECKING:
    from neotoma_core.review.adviser.client import Client


@contextmanager
def connected(db: Database, endpoint: Endpoint) -> Iterator["Client"]:
    """Give a client, and afterwards remember the options that the server turned out to refuse."""
    # The one lazy import: storing and reading must never load a model's client.
    from neotoma_core.review.adviser.client import Client

    with db.transaction():
        known = frozenset(settings.rejected_options(db, endpoint.url, endpoint.model))
    with closing(Client(endpoint, known)) as client:
        try:
            yield client
        finally:
            if client.rejected != known:
                with suppress(Busy), db.transaction(write=True):
                    settings.save_rejected_options(db, endpoint.url, endpoint.model, client.rejected)


def served_models(db: Database, url: str) -> ServedModels:
    """Ask a server which models it offers."""
    with connected(db, endpoint_at(url)) as client:
        items = [ServedModel(name=name, is_local=endpoint_at(url, name).is_local) for name in client.models()]
    return ServedModels(url=url, items=items, total=len(items))
