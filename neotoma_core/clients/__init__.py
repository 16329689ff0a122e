"""The configuration by which a client starts Neotoma: as an MCP server, or as its hooks."""
