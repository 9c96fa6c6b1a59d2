"""A WSGI app under waitress, as a worker that `host.daemon.run` can start and stop."""

import logging
import socket
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server

from valxos.model.errors import Refusal

SWEEP_SECONDS = 15  # how often idle connections are looked for


def listen(host: str, port: int, remedy: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise Refusal("port-unavailable", f"cannot listen on {host}:{port} ({cause}): {remedy}") from None


class Server:
    def __init__(self, app: WSGIApplication, listener: socket.socket, *, threads: int, body_limit: int) -> None:
        logging.getLogger("waitress").setLevel(logging.ERROR)  # it would warn of every queued request
        self._stopped = False
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(
            app,
            map=self._channels,
            sockets=[listener],
            threads=threads,
            max_request_body_size=body_limit,
            channel_request_lookahead=1,  # without it, a client that has gone is never noticed
            outbuf_high_watermark=128 * 1024,  # of a stream, it keeps this much that it has sent; by default 16 MB
            connection_limit=200,  # under the 256 descriptors that macOS gives a process
            channel_timeout=45,
            cleanup_interval=SWEEP_SECONDS,
            ident="valxos",
        )

    def run(self) -> None:
        while not self._stopped:
            wasyncore.loop(timeout=SWEEP_SECONDS, use_poll=True, map=self._channels, count=1)
        self._server.task_dispatcher.set_thread_count(0)
        # The trigger stays open: `stop`, or a request that is ending, may be about to write to it.
        for channel in list(self._channels.values()):
            if channel is self._server:
                wasyncore.dispatcher.close(channel)  # its own `close` would close the trigger too
            elif channel is not self._server.trigger:
                channel.handle_close()

    def stop(self) -> None:
        """From any thread, before or while it runs."""
        self._stopped = True
        self._server.pull_trigger()
