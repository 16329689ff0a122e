"""What a table's cells show about its columns, in any language and without a header."""
