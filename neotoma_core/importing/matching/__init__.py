"""Finds the stored entity that an imported row, task or chat is, where the file alone cannot tell."""
