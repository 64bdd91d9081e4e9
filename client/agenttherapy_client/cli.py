"""The `agenttherapy` command."""

import argparse
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from agenttherapy_client import __version__
from agenttherapy_client.api.bridge import Bridge
from agenttherapy_client.api.shapes import Concern, Outcome, Signature
from agenttherapy_client.commands.counsel import counsel
from agenttherapy_client.commands.doctor import doctor
from agenttherapy_client.commands.install import install, uninstall
from agenttherapy_client.commands.release import release
from agenttherapy_client.commands.replay import replay
from agenttherapy_client.commands.report import report
from agenttherapy_client.commands.setup import setup
from agenttherapy_client.errors import InputError, ServiceError
from agenttherapy_client.hosts import HOSTS
from agenttherapy_client.recordings.transcripts import titles_with_transcripts
from agenttherapy_client.settings import load_settings

Parser = argparse.ArgumentParser


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(options.run(options))
    except (InputError, ServiceError, OSError) as error:
        print(f"agenttherapy: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def mcp(options: argparse.Namespace) -> int:
    """Serve the service's MCP tools over standard input and output."""
    Bridge(load_settings()).serve()
    return 0


def _parser() -> Parser:
    parser = Parser(prog="agenttherapy", description="The client for Agent Therapy, a counsellor for stuck AI agents.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(run: Callable[[argparse.Namespace], int]) -> Parser:
        command = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        command.set_defaults(run=run)
        return command

    _setup_options(add(setup))
    for run in (install, uninstall):
        add(run).add_argument("host", type=_host, choices=HOSTS)
    add(doctor)
    _report_options(add(report))
    _counsel_options(add(counsel))
    add(release).add_argument("folder", nargs="?", type=Path, default=Path(), help="the project (default: here)")
    add(mcp)
    _replay_options(add(replay))
    return parser


def _setup_options(parser: Parser) -> None:
    parser.add_argument("--url", help="the service's address")
    parser.add_argument("--name", default="", help="a name for a new key")
    parser.add_argument("--stateless", action=argparse.BooleanOptionalAction, help="a key whose text is never stored")
    parser.add_argument("--hard-stop", action=argparse.BooleanOptionalAction, help="deny tool calls after a hand-over")
    parser.add_argument("--answer-wait", metavar="SECONDS", help="how long a stopped agent waits for the operator")
    parser.add_argument("--yes", action="store_true", help="accept the terms without being asked")


def _counsel_options(parser: Parser) -> None:
    parser.add_argument("task", help="the goal and what keeps going wrong, or - for a whole JSON request on stdin")
    parser.add_argument("--attempt", nargs=2, action="append", metavar=("ACTION", "ERROR"), help="oldest first")
    parser.add_argument("--instruction", nargs=2, action="append", metavar=("SOURCE", "TEXT"), help="one that clashes")
    for name, words in (("signature", Signature), ("concern", Concern), ("previous-outcome", Outcome)):
        parser.add_argument(f"--{name}", metavar="WORD", help=", ".join(get_args(words)))
    for name in ("episode-id", "previous-session-id", "run-id"):
        parser.add_argument(f"--{name}", metavar="ID")
    parser.add_argument("--json", action="store_true", help="print the service's reply as it is")


def _report_options(parser: Parser) -> None:
    parser.add_argument("--history", action="store_true", help=f"read your past {titles_with_transcripts('and')} runs")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write one page, with a timeline of each run")
    parser.add_argument("--days", type=float, metavar="N", help="only the last N days")


def _replay_options(parser: Parser) -> None:
    parser.add_argument("file", type=Path, help=f"a {titles_with_transcripts('or')} transcript, or JSON Lines of runs")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each run")


def _host(name: str) -> str:
    name = name.lower().replace(" ", "-").replace("_", "-").removesuffix("-cli")
    return "claude-code" if name == "claude" else name
