"""Files that become documents: Word files, saved web pages, photos, and whatever is attached to a mail.

Each module loads its library only when it reads a file.
"""
