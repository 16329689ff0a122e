"""What agents may do and see: their access, hidden types, held writes, and what they wrote."""
