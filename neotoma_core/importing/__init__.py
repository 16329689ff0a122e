"""Brings files into the store: reads and stages them outside the write lock, then writes them as one change."""
