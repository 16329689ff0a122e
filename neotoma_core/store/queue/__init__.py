"""Writes that wait beside the store until it is free."""
