from typing import Any

from django.core.management.base import BaseCommand, CommandError

from counselling.counsellor.language.classifier import WEIGHTS
from counselling.counsellor.playbook import PlaybookError
from counselling.counsellor.states.labelled_sentences import training_examples


class Command(BaseCommand):
    help = "Train the built-in counsellor's wording classifier on its example sentences (for development)."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            from counselling.counsellor.states.training import train

            examples = training_examples()
        except ModuleNotFoundError as error:
            raise CommandError("Training needs scikit-learn: install requirements-dev.txt.") from error
        except PlaybookError as error:
            raise CommandError(str(error)) from error
        train(examples).save(WEIGHTS)
        self.stdout.write(f"Trained on {len(examples)} examples and wrote {WEIGHTS}.")
