"""What the writing commands show: receipts, watches and filing rules."""
