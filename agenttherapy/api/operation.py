from dataclasses import dataclass

from pydantic import BaseModel

from accounts.refusals import Refusal

Refusals = tuple[type[Refusal], ...]


@dataclass(frozen=True)
class Operation:
    """One method of one route, as the OpenAPI document describes it."""

    name: str
    route: str
    summary: str
    answers: tuple[type[BaseModel], ...]
    body: type[BaseModel] | None = None
    refuses: Refusals = ()
    keyed: bool = True
    success: int = 200
    query: type[BaseModel] | None = None
    for_staff: bool = False
