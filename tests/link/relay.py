"""Passing a listening socket's connections on to a loopback port, byte for byte."""

import contextlib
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
