"""Notes: which text is prose, its front matter, its tasks, and the text of a PDF."""
