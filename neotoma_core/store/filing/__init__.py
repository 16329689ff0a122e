"""Filing rules: making them, and reading what they do."""
