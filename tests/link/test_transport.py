"""Calls to a hub through what may stand in between."""

import socket
import ssl
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import pytest

from tests.link.offices import sync
from valxos.link.access import membership
from valxos.link.exchange import packets
from valxos.link.http import joining, transport
from valxos.model.errors import Problem


class Middle(BaseHTTPRequestHandler):
    """Drops each connection after one answer, without saying so. As a proxy, it refuses."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        size = int(self.rfile.read(int(self.headers["Content-Length"])))
        self.close_connection = True
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % size + b" " * size)

    def do_CONNECT(self):
        self.server.tunnels.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_error(403)


@pytest.fixture
def middle():
    with ThreadingHTTPServer(("127.0.0.1", 0), Middle) as server:
        server.tunnels, server.place = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_dropped_connection_is_made_again_and_no_proxy_sees_plain_http(middle):
    with closing(transport.Http(f"http://{middle.place}", None, {"HTTPS_PROXY": "not usable://"})) as way:
        assert [way.call("exchange", "secret", b"2") for _ in range(20)] == [b"  "] * 20


def test_an_overlong_answer_is_not_read_to_its_end(middle):
    with closing(transport.Http(f"http://{middle.place}", None, {})) as way:
        answer = way.call("exchange", "secret", b"%d" % (2 * packets.PACKET_BYTES))
    assert packets.PACKET_BYTES < len(answer) < 2 * packets.PACKET_BYTES


def test_https_goes_through_the_proxy_with_its_login(middle):
    way = transport.Http("https://hub.invalid", None, {"HTTPS_PROXY": f"me:p%40ss@{middle.place}"})
    with closing(way), pytest.raises(Problem, match=r"cannot reach .*403"):
        way.call("exchange", "secret", b"")
    assert middle.tunnels == [("hub.invalid:443", "Basic bWU6cEBzcw==")]


@pytest.mark.parametrize("proxy", ["socks5://proxy.invalid", "http://", "http://proxy.invalid:port"])
def test_a_proxy_that_cannot_be_used_is_refused_unless_the_hub_is_exempt(proxy):
    with pytest.raises(Problem, match="HTTPS_PROXY"):
        transport.Http("https://hub.invalid", None, {"https_proxy": proxy})
    transport.Http("https://hub.invalid", None, {"https_proxy": proxy, "NO_PROXY": ".invalid"}).close()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_ca_file_is_read_as_people_save_it(home, encoding):
    if not (known := ssl.create_default_context().get_ca_certs(binary_form=True)):
        pytest.skip("needs a certificate to copy")
    text = f"# Société\n{ssl.DER_cert_to_PEM_cert(known[0])}"
    (home / "ca.pem").write_text(text, encoding, newline="\r\n")
    assert transport.trust(str(home / "ca.pem")).get_ca_certs(binary_form=True) == known[:1]


def test_a_process_without_the_shells_proxy_has_the_one_that_link_connect_saved(net, middle):
    shell = net.far("lab", HTTPS_PROXY=f"me:secret@{middle.place}")
    joining.connect(shell, "https://hub.invalid", "lab", None)
    held = membership.read(shell.paths).request
    assert "secret" not in repr(held) + repr(membership.status(shell))

    with mock.patch("socket.getaddrinfo", only_loopback), pytest.raises(Problem, match="cannot reach"):
        sync(net.far("lab"))
    assert [login for _, login in middle.tunnels] == ["Basic bWU6c2VjcmV0"]

    joining.connect(net.far("lab"), None, None, None)
    assert membership.read(shell.paths).request.proxy is None


def only_loopback(host, *rest, look_up=socket.getaddrinfo):
    """The direct way is tried after the proxy, and must ask no real resolver."""
    if host != "127.0.0.1":
        raise socket.gaierror("no such name")
    return look_up(host, *rest)
