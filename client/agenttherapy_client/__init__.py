"""Agent Therapy's client: `Client` talks to the service, and `Watchdog` watches an agent's loop."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agenttherapy_client.api.client import Client
    from agenttherapy_client.errors import HardStop, ServiceError
    from agenttherapy_client.frameworks.loop import Watchdog

__version__ = "0.1.0"
__all__ = ["Client", "HardStop", "ServiceError", "Watchdog"]

_MODULE_OF = {"Client": "api.client", "HardStop": "errors", "ServiceError": "errors", "Watchdog": "frameworks.loop"}


def __getattr__(name: str) -> object:
    # Loaded on first use: a hook passes through this file on every tool call, and has no time for HTTP modules.
    from importlib import import_module

    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
