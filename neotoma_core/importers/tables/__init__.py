"""Tables in any file: CSV, workbooks, HTML and JSON. `table.py` reads their rows, whatever the file."""
