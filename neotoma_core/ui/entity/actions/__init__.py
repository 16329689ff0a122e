"""The buttons and panels that change an entity, and their receipts."""
