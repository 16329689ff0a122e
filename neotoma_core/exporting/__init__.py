"""Writes the memory out in formats that other programs read."""
