"""The slower work behind recall, done when asked and outside the write lock."""

from neotoma_core.errors import NeotomaError
from neotoma_core.progress import Progress
from neotoma_core.recall.embeddings import embedder, vectors
from neotoma_core.recall.themes import building
from neotoma_core.results import Consolidated, Settings
from neotoma_core.store import Session, theme_tables


def consolidate(session: Session, settings: Settings, progress: Progress | None) -> Consolidated:
    """Bring the vectors up to date, and then the episodes, facts and themes."""
    if progress is not None and not callable(progress):
        raise NeotomaError("progress must be a function that takes two numbers: how much is done, and the total.")
    model = embedder.load(settings.embeddings, download=True) if settings.embeddings else None
    vectors.prune(session)
    work = building.prepare(session, model)
    with session.reading() as reader:
        unembedded = vectors.missing(reader, model) if model else []
    done, total = 0, len(unembedded) + len(work.messages)

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        if progress and total:
            progress(done, total)

    advance(0)
    embedded = vectors.embed(session, model, unembedded, advance) if model else 0
    building.build(session, model, work, advance)
    with session.reading() as reader:
        episodes, facts, themes = theme_tables.counts(reader.db)
        messages = reader.counts().get(vectors.MESSAGE, 0)
    return Consolidated(messages=messages, vectors=embedded, episodes=episodes, facts=facts, themes=themes)
