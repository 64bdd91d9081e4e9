"""The public name of the OpenAI Agents runner. Importing it needs the `openai-agents` extra."""

from agenttherapy_client.frameworks.openai_agents import WatchedRunner

__all__ = ["WatchedRunner"]
