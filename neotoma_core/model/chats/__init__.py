"""Rules for chats on their way in: a hook's turns, the secrets in them, and messages with roles."""
