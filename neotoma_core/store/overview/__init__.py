"""The queries behind Home: one day across all types, and what each source covers."""
