"""What is linked to an entity, now or at an earlier time."""
