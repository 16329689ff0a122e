"""What runs when a coding assistant starts a chat, is given a prompt, or has answered."""
