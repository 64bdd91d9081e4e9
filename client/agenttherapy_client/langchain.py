"""The public name of the LangChain middleware. It stands apart because importing it needs the `langchain` extra."""

from agenttherapy_client.frameworks.langchain import WatchdogMiddleware, WatchedState

__all__ = ["WatchdogMiddleware", "WatchedState"]
