"""Running the ASGI app under uvicorn, in this process or in several."""

import multiprocessing
import os
import shutil
import signal
import socket
import threading
from contextlib import suppress

import uvicorn
from django.conf import settings
from django.core.management import CommandError
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

# Beyond the model's deadline: the longest that a session waits for its turn, and time to store it.
GRACE_SECONDS = 15


def serve(listener: socket.socket, workers: int) -> None:
    """Returns after SIGTERM or SIGINT, once the running requests have had their answers."""
    config = uvicorn.Config(
        "agenttherapy.asgi:create_app",
        factory=True,
        workers=workers,
        lifespan="on",
        # httptools is quicker, but would gather an endless header into memory.
        http="h11",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        # Longer than proxies keep an idle connection, so that they never send on one that is closing.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=round(settings.MODEL_DEADLINE_SECONDS) + GRACE_SECONDS,
        timeout_worker_healthcheck=30,
    )
    started = _serve_here(config, listener) if workers == 1 else _supervise(config, listener)
    if not started:
        raise CommandError("The service could not start. The log above says where it failed.")


def stop_with_supervisor() -> None:
    """A worker whose supervisor was killed would otherwise keep the port from its successor."""

    def watch(supervisor: multiprocessing.process.BaseProcess) -> None:
        supervisor.join()
        signal.raise_signal(signal.SIGTERM)

    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(supervisor,), name="supervisor", daemon=True).start()


def _serve_here(config: uvicorn.Config, listener: socket.socket) -> bool:
    server = uvicorn.Server(config)
    # uvicorn raises the signal again when it has finished.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server.run([listener])
    return server.started or server.should_exit


def _supervise(config: uvicorn.Config, listener: socket.socket) -> bool:
    metrics = settings.DATA_DIR / f"metrics-{listener.getsockname()[1]}"
    shutil.rmtree(metrics, ignore_errors=True)
    metrics.mkdir()
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(metrics)
    supervisor = _Supervisor(config, [listener])
    supervisor.run()
    shutil.rmtree(metrics)
    return all(worker.exitcode != STARTUP_FAILURE for worker in supervisor.processes)


class _Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        # While this copy of the socket is open, new callers queue for a worker that will never come.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()
