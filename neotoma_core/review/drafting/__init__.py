"""Drafts fields and types from preserved values: which of them are refs, which are one, and what names an entity."""
