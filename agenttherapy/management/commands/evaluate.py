from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief, Counsel
from counselling.evaluation.labelled import OWN_CASES, CaseError, read_cases
from counselling.evaluation.scoring import evaluate
from counselling.services.sessions.counsel import configured_model


class Command(BaseCommand):
    help = "Scores the configured counsellor on labelled cases. With Claude, each case is one paid call."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("cases", nargs="*", type=Path, metavar="CASES", help="JSON Lines; default: the project's")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            cases = read_cases(options["cases"] or OWN_CASES)
        except CaseError as error:
            raise CommandError(str(error)) from None
        model = configured_model()

        def counsellor(brief: Brief) -> Counsel:
            counsel = builtin.counsel(brief)
            return model.improve(brief, counsel, model.deadline_seconds) if model else counsel

        report = evaluate(cases, counsellor)
        heading = f"Counsellor: {model.model if model else 'built-in'}. Cases: {len(cases)}."
        fallbacks = (f"Built-in advice stood in for {n}: {reason}" for reason, n in report.fallbacks.most_common())
        self.stdout.write("\n".join([*report.misses, heading, *report.table(), *fallbacks]))
        if short := report.below_target():
            raise CommandError(f"Below target: {', '.join(short)}")
