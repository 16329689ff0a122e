"""The store as a file: connecting, opening, migrating, copying, and its settings."""
