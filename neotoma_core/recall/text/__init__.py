"""Text as recall reads and prints it: words, passages, repeats and quotations."""
