"""Failures that the host, the sandbox or the tool causes, and no change to the project can mend."""
