"""Talks to the service: the typed client, and the bridge from standard input to its MCP tools."""
