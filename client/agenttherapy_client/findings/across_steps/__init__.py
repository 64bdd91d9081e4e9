"""What shows only when several steps are seen together."""
