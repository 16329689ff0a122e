"""The tables that are derived from the log, and the code that keeps them in step with it."""
