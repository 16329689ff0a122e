"""Applies the identity rules to the store: to a record, to the rows of a file, and to an aliased type."""
