"""Advice from a model, however it comes: what the model is shown, how its reply is read, and one vetting."""
