"""Passing a listening socket's connections on to a loopback port: byte for byte, or with mishaps."""

import contextlib
import http.client
import http.server
import socket
import threading


def relay(listener, port, greet=lambda client: None, note=lambda data: None):
    """Until the listener is closed. `greet` has the first word with each client, and `note` sees what it sends."""

    def accept():
        with contextlib.suppress(OSError):
            while True:
                _in_thread(serve, listener.accept()[0])

    def serve(client):
        with contextlib.suppress(OSError), client, socket.create_connection(("127.0.0.1", port)) as server:
            greet(client)
            back = _in_thread(_pump, server, client, lambda data: None)
            _pump(client, server, note)
            back.join()

    _in_thread(accept)
    return listener.getsockname()[1]


def _pump(source, sink, note):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            note(data)
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _in_thread(job, *arguments):
    thread = threading.Thread(target=job, args=arguments, daemon=True)
    thread.start()
    return thread


@contextlib.contextmanager
def lossy_relay(port, next_mishap=lambda: "pass", refusal=lambda body: None):
    """An HTTP relay to a loopback port, which asks what to do to each call. Gives its own port.

    `refusal` sees each request first, may take its time, and may give a status to answer with.
    """

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body, mishap = self.rfile.read(int(self.headers["Content-Length"])), next_mishap()
            if status := refusal(body):
                self.send_response_only(status)
                self.end_headers()
            if status or mishap == "drop the request":
                return
            for _ in range(2 if mishap == "repeat" else 1):
                with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as server:
                    server.request("POST", self.path, body, dict(self.headers))
                    response = server.getresponse()
                    answer = response.read()
            if mishap != "drop the answer":
                self.send_response_only(response.status)
                self.send_header("Content-Length", str(len(answer)))
                self.end_headers()
                self.wfile.write(answer[: len(answer) // 2] if mishap == "cut the answer" else answer)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as relay_server:
        _in_thread(relay_server.serve_forever, 0.02)
        yield relay_server.server_port
        relay_server.shutdown()
