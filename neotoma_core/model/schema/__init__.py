"""Schemas: what they may say, how they change, and how records are read through them."""
