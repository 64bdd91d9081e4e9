"""The public name of the Pydantic AI capability. Importing it needs the `pydantic-ai` extra."""

from agenttherapy_client.frameworks.pydantic_ai import WatchdogCapability

__all__ = ["WatchdogCapability"]
