from rest_framework.request import Request
from rest_framework.response import Response

from accounts.services.staff import Role
from agenttherapy.api.base import reply
from agenttherapy.api.operators.base import OperatorView
from counselling.contract.operator_replies import Figures, UnmatchedFailure
from counselling.contract.operator_requests import FiguresQuery
from counselling.services.dashboard_figures import Period, percentiles


class Dashboard(OperatorView):
    role = Role.REVIEWER

    def get(self, request: Request) -> Response:
        period = Period(self.query(FiguresQuery).days)
        tally, latencies = period.tally(), period.latencies()
        unmatched = [
            UnmatchedFailure(failure_line=latest["failure_line"], sessions=count, session_id=latest["session_id"])
            for latest, count in period.unmatched_failures()
        ]
        figures = Figures(
            since=period.days[0],
            sessions=tally.outcomes.total(),
            sessions_per_day=period.sessions_per_day(),
            outcomes=dict(tally.outcomes.most_common()),
            states=dict(tally.states.most_common()),
            causes=dict(tally.causes.most_common()),
            worth=period.worth(tally),
            unmatched_failures=unmatched,
            latency_ms=percentiles(latencies) if latencies else None,
            latency_sample=len(latencies),
            model_use={name: tally.model[name] for name in ("answers", "input_tokens", "output_tokens")},
            fallbacks=dict(tally.fallbacks.most_common()),
        )
        return reply(figures)
