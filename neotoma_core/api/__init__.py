"""The Python API: `Memory` and its parts, and what servers and hooks do with a store."""
