from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief, Counsel
from counselling.counsellor.providers.provider import Provider
from counselling.evaluation.fallbacks import explained
from counselling.evaluation.labelled import OWN_CASES, Case, CaseError, read_cases
from counselling.evaluation.scoring import Report, evaluate
from counselling.services.sessions.counsel import configured_model


class Command(BaseCommand):
    help = "Scores the configured counsellor on labelled cases. With a model, each case is one call to it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("cases", nargs="*", type=Path, metavar="CASES", help="JSON Lines; default: the project's")
        parser.add_argument("--sample", type=int, metavar="N", help="only N cases, evenly spread")
        parser.add_argument("--answers", action="store_true", help="print each answer as it comes")

    def handle(self, *args: Any, sample: int | None, answers: bool, **options: Any) -> None:
        try:
            cases = _spread(read_cases(options["cases"] or OWN_CASES), sample)
        except CaseError as error:
            raise CommandError(str(error)) from None
        model = configured_model()

        def counsellor(brief: Brief) -> Counsel:
            counsel = builtin.counsel(brief)
            if model:
                counsel = model.improve(brief, counsel, model.deadline_seconds)
            if answers:
                self.stdout.write(_answer(brief, counsel))
                self.stdout.flush()
            return counsel

        report = evaluate(cases, counsellor)
        name = f"{model.provider.model} at {model.provider.name}" if model else "built-in"
        self.stdout.write("\n".join([*report.misses, f"Counsellor: {name}. Cases: {len(cases)}.", *report.table()]))
        if model and report.model_ms:
            self.stdout.write("\n".join(_model_use(report, model.provider)))
        if short := report.below_target():
            raise CommandError(f"Below target: {', '.join(short)}")


def _spread(cases: list[Case], count: int | None) -> list[Case]:
    if count is None or count >= len(cases):
        return cases
    if count < 1:
        raise CommandError("Give --sample a number from 1 up.")
    return [cases[number * len(cases) // count] for number in range(count)]


def _answer(brief: Brief, counsel: Counsel) -> str:
    advice = counsel.advice
    author = counsel.counsellor + (f", after {counsel.fallback_reason}" if counsel.fallback_reason else "")
    lines = [f"{author}: {advice.diagnosis.summary}", *advice.verify_first, *advice.recovery_plan]
    return "\n  ".join([brief.request.task_summary, *lines])


def _model_use(report: Report, provider: Provider) -> Iterator[str]:
    yield f"A call took {median(report.model_ms) / 1000:.1f} s, and the slowest {max(report.model_ms) / 1000:.1f} s."
    for reason, count in report.fallbacks.most_common():
        yield f"Built-in advice stood in for {count}: {explained(reason, report.fallback_details[reason], provider)}"
