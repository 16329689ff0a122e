"""The SQL of the review queue."""
