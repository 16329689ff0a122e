"""The Python API: `Memory`, and its parts for review, schemas and settings."""
