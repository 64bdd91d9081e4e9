"""The public name of the Claude Agent SDK hooks. Importing it needs the `claude-agent-sdk` extra."""

from agenttherapy_client.frameworks.claude_agent_sdk import WatchdogHooks

__all__ = ["WatchdogHooks"]
