"""The numbers in a file's header that mark it as a store of some format."""

APPLICATION_ID = 0x4E454F54
FORMAT_VERSION = 2
"""The number of the last migration. A store with a higher one was written by a later release."""
