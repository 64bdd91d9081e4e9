"""Failures that lie in how a call was written."""
