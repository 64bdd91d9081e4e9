"""Reads the state that an agent is in, and whether a person must take over."""
