"""Values: their types, text, times and recurrence."""
