"""The commands that bring records in and change them."""
