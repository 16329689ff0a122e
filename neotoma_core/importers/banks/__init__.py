"""Banks' own formats. Each reader gives `Statement`s, which `statements.py` turns into records."""
