"""The server under the door and the link server, with an app of the test's own."""

import http.client
import threading
import tracemalloc
from contextlib import closing

from valxos.web import serving

FRAME, FRAMES = 32 * 1024, 250


def test_a_long_stream_keeps_little_of_what_it_has_sent(cleanup):
    def app(_, start_response):
        start_response("200 OK", [])
        yield from (bytes(FRAME) for _ in range(FRAMES))

    with serving.listen("127.0.0.1", 0, "") as listener:
        server = serving.Server(app, listener, threads=1, body_limit=1)
        (thread := threading.Thread(target=server.run)).start()
        cleanup(server.stop)
        tracemalloc.start()
        cleanup(tracemalloc.stop)
        with closing(http.client.HTTPConnection(*listener.getsockname(), timeout=20)) as client:
            client.request("GET", "/")
            response = client.getresponse()
            assert sum(len(response.read(FRAME)) for _ in range(FRAMES)) == FRAME * FRAMES
        _, peak = tracemalloc.get_traced_memory()
        server.stop()
        thread.join()
    assert peak < FRAME * FRAMES / 8
