"""Models that write the advice in place of the built-in counsellor."""
