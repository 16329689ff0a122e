"""What the reading commands show: one entity, lists and evidence."""
