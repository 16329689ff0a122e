"""What an import of statements has to ask the store: which payments it has, and which account this is."""
