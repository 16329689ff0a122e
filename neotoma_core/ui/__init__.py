"""The pages: one folder for the parts of each, `widgets` for those they share, and the server and its guard."""
