"""The commands that serve agents, connect them and say what they may do."""
