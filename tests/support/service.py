"""A real server process on loopback, on the same kind of database and counters as the rest of the run."""

import http.client
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.api import Api, Reply
from tests.support.servers import Redis, children, eventually, free_port, fresh_database

CHECKOUT = Path(__file__).resolve().parents[2]
MANAGE = (sys.executable, CHECKOUT / "manage.py")
CELERY = (sys.executable, "-m", "celery", "--app", "agenttherapy.celery")


@dataclass
class Service(Api):
    port: int
    folder: Path
    environment: dict
    arguments: tuple = ()
    program: tuple = MANAGE
    process: subprocess.Popen | None = None
    celery_worker: subprocess.Popen | None = None
    _started: list = field(default_factory=list)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def operator_password(self):
        return (Path(self.environment["AGENT_THERAPY_DATA_DIR"]) / "operator-password").read_text().strip()

    @property
    def events(self):
        return [json.loads(line) for line in self.log.splitlines() if line.startswith("{") and line.endswith("}")]

    @property
    def workers(self):
        """The ids of the processes that are serving now."""
        alive = [self.process.pid, *children(self.process.pid)]
        return [event["pid"] for event in self.events if event["event"] == "worker ready" and event["pid"] in alive]

    def exchange(self, method, path, body, headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        is_json = content and "json" in response.headers.get("content-type", "")
        return Reply(response.status, json.loads(content) if is_json else content.decode(), response.headers)

    def holds(self, text):
        """Whether the text is anywhere in the data folder or the log."""
        return any(text.encode() in path.read_bytes() for path in self.folder.rglob("*") if path.is_file())

    def manage(self, *arguments):
        """Runs a management command with this service's settings, and returns what it printed."""
        command = [*self.program, *arguments]
        result = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def start(self):
        self.process = self.spawn(*self.program, "serve", "--port", str(self.port), *self.arguments)
        eventually(self._is_ready, seconds=120)

    def start_celery_worker(self, *arguments):
        self.celery_worker = self.spawn(*CELERY, "worker", "--concurrency=1", *arguments)

    def spawn(self, *command):
        with (self.folder / "log").open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            process = subprocess.Popen(command, env=self.environment, cwd=self.folder, process_group=0, **streams)
        self._started.append(process)
        return process

    def kill(self, process):
        """`kill -9` for one that was spawned here, and for its children."""
        self._started.remove(process)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def kill_all(self):
        while self._started:
            self.kill(self._started[-1])

    def _is_ready(self):
        assert self.process.poll() is None, f"The service did not start:\n{self.log}"
        with suppress(OSError):
            return self.send("GET", "/healthz").code == 200
        return False


def environment(**settings):
    """Each keyword becomes an AGENT_THERAPY_ variable. Nothing of the caller's own settings is passed on."""
    inherited = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
    return inherited | {f"AGENT_THERAPY_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def prepared(*arguments, port=None, **settings):
    """A service that is not started yet. Whatever it starts is killed at the end."""
    with tempfile.TemporaryDirectory() as name:
        settings = {"data_dir": Path(name) / "data", "registrations_per_hour": 100_000, **settings}
        service = Service(port or free_port(), Path(name), environment(**settings), arguments)
        try:
            yield service
        finally:
            service.kill_all()


@contextmanager
def running(*arguments, port=None, **settings):
    """Positional arguments go to `manage.py serve`. In a run on Redis, Celery does the background work."""
    with ExitStack() as stack:
        if "database_url" not in settings and (server_url := os.environ.get("TEST_DATABASE_URL")):
            settings["database_url"] = stack.enter_context(fresh_database(server_url))
        if with_celery := "redis_url" not in settings and os.environ.get("TEST_REDIS_URL"):
            # Its own, so that services share neither counters nor a queue.
            settings["redis_url"] = stack.enter_context(Redis()).url
        service = stack.enter_context(prepared(*arguments, port=port, **settings))
        service.start()
        if with_celery:
            service.start_celery_worker("--beat")
        yield service
