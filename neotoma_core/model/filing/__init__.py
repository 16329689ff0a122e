"""Filing rules: where a record fits some conditions, it is given some values."""
