"""What falls in a period: stored dates, and those that follow from series, birthdays and long events."""
