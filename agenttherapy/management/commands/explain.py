import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounts.refusals import InvalidRequest
from counselling.contract.parsing import MAX_BODY_BYTES, parse
from counselling.contract.requests import CounselRequest
from counselling.counsellor.brief import Brief
from counselling.counsellor.explanation import explanation
from counselling.services.house.playbooks import active_playbooks


class Command(BaseCommand):
    help = "Shows how the built-in counsellor reads one request, and why each playbook won or lost. Stores nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("request", nargs="?", default="-", help="a body for /v1/counsel; default: standard input")
        parser.add_argument("--house", action="store_true", help="also try the house playbooks in the database")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            body = sys.stdin.buffer.read() if options["request"] == "-" else Path(options["request"]).read_bytes()
            if len(body) > MAX_BODY_BYTES:
                raise CommandError(f"The request is over {MAX_BODY_BYTES:,} bytes, so the service would refuse it.")
            request = parse(CounselRequest, body).redacted()
        except (OSError, InvalidRequest) as error:
            raise CommandError(str(error)) from None
        playbooks = active_playbooks() if options["house"] else ()
        self.stdout.write(explanation(Brief(request, house_playbooks=playbooks)))
