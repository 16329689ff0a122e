"""Pure rules that guess from names and values: a field's type, similar names, and how sure a guess is."""
