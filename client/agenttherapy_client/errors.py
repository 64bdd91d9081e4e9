"""What the client raises."""


class ServiceError(Exception):
    """The service refused or could not be reached. `status` is the protocol's word for it, or `unreachable`."""

    def __init__(self, status: str, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class HardStop(BaseException):
    """The agent must not go on until a person releases it. The message is the hand-over.

    It is no `Exception`, since frameworks catch those around a tool and let the model carry on.
    """


class InputError(ValueError):
    """A file or a setting cannot be used. The message names it and says what to change."""
