"""What earlier exports of the same data said. It is read from the log, so undo, rebuild and erase keep it true."""
