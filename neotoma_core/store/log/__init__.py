"""The append-only log, the bytes of sources, and what is read straight from them."""
