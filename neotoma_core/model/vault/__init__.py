"""The structure of a notes vault: its wikilinks, and the names that they go by."""
