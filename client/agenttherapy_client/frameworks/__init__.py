"""The watchdog for agents written in Python."""
