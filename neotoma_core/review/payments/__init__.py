"""The cards about payments: a `duplicate` for one that was entered twice, and a `fact` for one that pays an invoice."""
