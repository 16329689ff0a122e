"""The HTTP server: the MCP tools as a JSON API and over streamable HTTP, for agents that have a token."""
