"""Turns prose into the phrases and scores that states and conflicts are judged by."""
