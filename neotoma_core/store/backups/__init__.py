"""Backups: the daily ones and their folder, their encryption, and going back to one."""
