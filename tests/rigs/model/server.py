"""The stand-in's HTTP side, on a free loopback port."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    """`exchange(path, headers, body)` returns a JSON object, a list of events to stream, or None for 404."""

    request_queue_size = 64  # many sessions may ask at once

    def __init__(self, exchange):
        super().__init__(("127.0.0.1", 0), Handler)
        self.exchange = exchange
        self.outage = threading.Event()  # while it is set, every request gets an API error
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # the client was interrupted or killed, as tests do
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        if self.server.outage.is_set():
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": "THE-MODEL-IS-DOWN"}}
            self._send(400, "application/json", json.dumps(error))
            return
        answer = self.server.exchange(self.path.partition("?")[0], headers, body)
        if answer is None:
            self.do_GET()
        elif isinstance(answer, list):
            self._send(200, "text/event-stream", "".join(map(_event, answer)))
        else:
            self._send(200, "application/json", json.dumps(answer))

    def do_GET(self):
        self._send(404, "application/json", "")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass

    def _send(self, status, kind, text):
        data = text.encode()
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
