"""The turns that hooks capture, and how each is stored once although a transcript holds it too."""
