"""The SQL behind payments that were entered twice, and those that settle an invoice."""
