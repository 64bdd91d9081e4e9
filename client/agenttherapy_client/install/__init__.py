"""Puts the hooks, the subagent, the skill and MCP into any host's settings, and takes them out again."""
