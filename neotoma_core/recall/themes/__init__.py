"""xMemory's levels, derived by rule: messages, episodes, facts and themes."""

from neotoma_core.recall.themes.retrieval import evidence

__all__ = ["evidence"]
