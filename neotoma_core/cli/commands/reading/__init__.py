"""The commands that read entities and answer questions."""
