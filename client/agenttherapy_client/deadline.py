"""A time limit for a call that has none of its own."""

from collections.abc import Callable
from concurrent import futures
from threading import Thread
from typing import TypeVar

Result = TypeVar("Result")


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """Raises TimeoutError when the time is up. The call is left behind, in a thread that does not delay the exit."""
    result: futures.Future[Result] = futures.Future()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    Thread(target=run, daemon=True).start()
    if not futures.wait([result], seconds).done:
        raise TimeoutError
    return result.result()
