"""Settles which of several instructions prevails."""
