"""What every operators' route shares: the token, and paging by cursor."""

from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import Expression, Model, Q, QuerySet, Value
from rest_framework.request import Request

from accounts.services import tokens
from accounts.services.staff import Role
from agenttherapy.api.base import ProtocolView, bearer_key
from counselling.contract.operator_requests import PageQuery
from counselling.contract.parsing import BodyT, parse

RowT = TypeVar("RowT", bound=Model)


class OperatorView(ProtocolView):
    http_method_names = [*ProtocolView.http_method_names, "put", "patch"]
    role = Role.OPERATOR
    staff: User

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.staff = tokens.authenticate(bearer_key(request.headers.get("Authorization", "")), self.role)

    def query(self, model: type[BodyT]) -> BodyT:
        return parse(model, self.request.query_params.dict())


def cursor_page(
    rows: QuerySet[RowT], asked: PageQuery, rank: Expression | None = None
) -> tuple[list[RowT], str | None]:
    """By rank, then oldest first. The cursor is the last row's place, so rows that come or go shift no others."""
    ranked: QuerySet[Any] = rows.annotate(rank=rank or Value(0))
    if asked.cursor:
        last_rank, last_pk = map(int, asked.cursor.split("-"))
        ranked = ranked.filter(Q(rank__gt=last_rank) | Q(rank=last_rank, pk__gt=last_pk))
    found = list(ranked.order_by("rank", "pk")[: asked.limit + 1])
    shown = found[: asked.limit]
    return shown, f"{shown[-1].rank}-{shown[-1].pk}" if len(found) > asked.limit else None
