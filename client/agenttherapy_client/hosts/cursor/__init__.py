"""Cursor, which gets the skill and MCP."""
