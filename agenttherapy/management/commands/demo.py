import os
import shlex
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from agenttherapy.config.environment import PREFIX


class Command(BaseCommand):
    help = "Fills a separate data folder by running made-up requests through the real services."

    def add_arguments(self, parser: ArgumentParser) -> None:
        beside = Path(f"{settings.DATA_DIR}-demo")
        parser.add_argument("folder", nargs="?", type=Path, default=beside, help="new or empty (default: %(default)s)")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        folder = folder.expanduser().resolve()
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise CommandError(f"{folder} is not empty. Delete it, or name another folder.")
        # A process of its own, with none of this one's settings: no real database, model or webhook is touched.
        variables = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
        variables |= {f"{PREFIX}DATA_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "agenttherapy.settings"}
        variables[f"{PREFIX}LOG_LEVEL"] = "warning"
        program = "import django; django.setup(); from agenttherapy.management.demo_data import fill; fill()"
        if subprocess.run([sys.executable, "-c", program], env=variables).returncode:
            raise CommandError(f"The demo could not be made in {folder}.")
        serve = shlex.join([sys.executable, sys.argv[0], "serve"])
        self.stdout.write(f"To look at it, with no other {PREFIX} variable set:")
        self.stdout.write(f"  {PREFIX}DATA_DIR={shlex.quote(str(folder))} {serve}")
