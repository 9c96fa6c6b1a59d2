"""A WSGI app under waitress, as a worker that `host.daemon.run` can start and stop."""

from __future__ import annotations

import logging
import socket
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server

from valxos.model.errors import Refusal


def listen(host: str, port: int, remedy: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise Refusal("port-unavailable", f"cannot listen on {host}:{port} ({cause}): {remedy}") from None


class Server:
    def __init__(self, app: WSGIApplication, listener: socket.socket, *, threads: int, body_limit: int) -> None:
        logging.getLogger("waitress").setLevel(logging.ERROR)  # it would warn of every queued request
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(
            app,
            map=self._channels,
            sockets=[listener],
            threads=threads,
            max_request_body_size=body_limit,
            channel_request_lookahead=1,  # without it, a client that has gone is never noticed
            connection_limit=200,  # under the 256 descriptors that macOS gives a process
            channel_timeout=45,
            cleanup_interval=15,
            asyncore_loop_timeout=15,
            asyncore_use_poll=True,
            ident="valxos",
        )

    def run(self) -> None:
        self._server.run()

    def stop(self) -> None:
        """From any thread. The loop closes its own sockets, and so ends."""
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
