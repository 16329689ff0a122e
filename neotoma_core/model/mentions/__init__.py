"""Pure rules for finding where a text names an entity."""
