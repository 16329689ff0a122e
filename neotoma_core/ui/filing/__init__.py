"""Filing rules on the pages: their list, their form, and making one from a record."""
