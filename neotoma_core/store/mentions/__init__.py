"""Mentions: the texts that name an entity without being linked to it. They are read from the index, never logged."""
