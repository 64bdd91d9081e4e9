import errno
import os
import socket
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.core.management import BaseCommand, CommandError
from django.db import connection

from agenttherapy.config.environment import PREFIX, misspelt
from agenttherapy.server import first_operator, model_check
from agenttherapy.server.startup import prepared_database
from agenttherapy.server.workers import serve

LOOPBACK_URL_HOSTS = {"127.0.0.1": "127.0.0.1", "localhost": "localhost", "::1": "[::1]"}


class Command(BaseCommand):
    help = "Brings the database up to date and serves REST, MCP and the pages."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: loopback only)")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=1, help="processes; more than one needs Redis")
        parser.add_argument(
            "--new-secret-key", action="store_true", help="start although the database was used with another one"
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, new_secret_key: bool, **options: Any) -> None:
        host = host.strip(" []").lower()
        _check_workers(workers)
        if not settings.PUBLIC_URL_IS_SET:
            _use_loopback_address(host, port)
        listener = _listen(host, port)
        for warning in _warnings():
            self.stderr.write(warning)
        with prepared_database(new_secret_key=new_secret_key):
            self.stdout.write(_welcome(host, port))
            if details := first_operator.create(on_a_terminal=self.stdout.isatty()):
                self.stdout.write(details)
        self.stdout.flush()
        model_check.start(partial(self.stderr.write, style_func=str), on_a_terminal=self.stdout.isatty())
        serve(listener, workers)


def _check_workers(workers: int) -> None:
    if workers < 1:
        raise CommandError("Give --workers a number from 1 up.")
    if workers > 1 and not settings.REDIS_URL:
        raise CommandError(
            f"Each of {workers} workers would count rate limits by itself. Set {PREFIX}REDIS_URL, or use --workers 1."
        )


def _warnings() -> Iterator[str]:
    """None of these stops the start: counselling goes on without Redis, and a variable may be someone else's."""
    for name, setting in misspelt().items():
        yield f"{name} is not a setting, and is ignored. Did you mean {setting}?"
    if settings.MODEL and not settings.MODEL_PROVIDER:
        yield f"{PREFIX}MODEL is ignored, because no provider is set. Set one, such as {PREFIX}OPENAI_BASE_URL."
    if settings.REDIS_URL and not cache.answers():  # type: ignore[attr-defined]
        yield f"Redis does not answer, so each worker counts by itself. Check {PREFIX}REDIS_URL, and that it is up."


def _use_loopback_address(host: str, port: int) -> None:
    if host not in LOOPBACK_URL_HOSTS:
        raise CommandError(
            f"With --host {host}, set {PREFIX}PUBLIC_URL to the address that your team will use, "
            f"such as http://therapy.internal:{port}."
        )
    settings.PUBLIC_URL = os.environ[f"{PREFIX}PUBLIC_URL"] = f"http://{LOOPBACK_URL_HOSTS[host]}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    if not 1 <= port <= 65535:
        raise CommandError("Give --port a number from 1 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is taken. Stop what uses it, or choose another with --port.") from None
        raise CommandError(f"Cannot listen on {host}:{port}. Change --host or --port: {error.strerror}.") from None


def _welcome(host: str, port: int) -> str:
    url = settings.PUBLIC_URL
    reach = ", for this machine only (see --host)" if host in LOOPBACK_URL_HOSTS else ""
    return (
        f"Agent Therapy is at {url}\n"
        f"  Get a key:        {url}/\n"
        f"  Or with curl:     curl -X POST {url}/v1/register\n"
        f"  Tell an agent:    read {url}/llms.txt, or connect to {url}/mcp\n"
        f"  Operators:        {url}/portal/\n"
        f"  Listening on:     {host} port {port}{reach}\n"
        f"  Data is kept in:  {settings.DATA_DIR if connection.vendor == 'sqlite' else 'PostgreSQL'}"
        f"{_model_note()}{_scaling_note()}"
    )


def _model_note() -> str:
    provider = settings.MODEL_PROVIDER
    return f"\n  Model:            {provider.model} at {provider.name}" if provider else ""


def _scaling_note() -> str:
    if settings.REDIS_URL:
        return "\n  Optional:         celery -A agenttherapy.celery worker --beat   (takes over the background work)"
    if connection.vendor == "postgresql":
        return f"\n  One server only:  a second one on this database needs {PREFIX}REDIS_URL on both"
    return ""
