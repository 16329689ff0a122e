"""Reads of entities, links, totals, provenance and the timeline."""
