"""The Agents page, and the cards on what agents write."""
