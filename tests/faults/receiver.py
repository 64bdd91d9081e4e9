"""The far end of a webhook, on loopback."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.messages.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
        self.server.ids.append(self.headers["webhook-id"])
        self.server.answering.wait()
        with suppress(ConnectionError):
            self.send_response(self.server.status)
            self.send_header("location", f"{self.server.url}moved")
            if self.server.retry_after:
                self.send_header("retry-after", self.server.retry_after)
            self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    """`ids` lists the messages that came. While `answering` is cleared, senders are kept waiting."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.ids, server.answering = f"http://127.0.0.1:{server.server_port}/", [], threading.Event()
        server.messages, server.status, server.retry_after = [], 204, ""
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
