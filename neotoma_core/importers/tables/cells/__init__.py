"""Dates, numbers and lists in the cells of a table."""
