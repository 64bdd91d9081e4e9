"""Copilot CLI, which gets the skill and MCP."""
