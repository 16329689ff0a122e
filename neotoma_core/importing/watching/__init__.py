"""Keeps the store current with watched files and folders, which are only ever read."""
