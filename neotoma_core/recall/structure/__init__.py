"""Evidence from entities: a period, a set, an occasion, one value, a story, or the best by their words."""
