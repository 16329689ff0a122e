"""The SQL of recall, and the tables that `consolidate` fills."""
