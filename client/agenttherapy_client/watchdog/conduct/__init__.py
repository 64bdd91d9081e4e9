"""Notices cut corners: a check failed or a guard refused, and the agent changed that rather than the work."""

from agenttherapy_client.watchdog.conduct.observer import Conduct

__all__ = ["Conduct"]
