"""Reads tool calls and their output. It is pure, and the server uses it too."""
