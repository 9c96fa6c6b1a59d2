"""How a far office calls its hub: HTTP requests, outgoing only. A redirect is never followed."""

from __future__ import annotations

import base64
import http.client
import ipaddress
import socket
import ssl
from collections.abc import Mapping
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

from ..host import files
from ..model.errors import BadInput, Problem, Refusal
from . import packets

PATIENCE_SECONDS = 20
_ADVICE = {
    401: "check the URL, which must lead to `valxos-messenger link serve` and not to the page",
    404: "check the URL, which must lead to `valxos-messenger link serve`",
    413: "let the proxy take requests of 10 MB (client_max_body_size in nginx)",
    502: "check that `valxos-messenger link serve` is running behind the proxy",
}


def checked_url(text: str) -> str:
    try:
        url = urlsplit(text := text.strip())
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    # The text is not quoted back, as it may hold a password.
    if not (usable and text.isascii() and text.isprintable()) or set(text) & set("@?# "):
        raise BadInput("that is no hub's URL: write https://host[:port][/path], with no password or query", "bad-url")
    if url.scheme == "http" and not _is_loopback(url):
        raise BadInput(
            f"{url.hostname} is not this machine, so plain http would expose the mail: use https, or an ssh tunnel",
            "insecure-url",
        )
    return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}"


def trust(ca_file: str | None) -> ssl.SSLContext:
    """The system's authorities, or else that file's alone."""
    if ca_file is None:
        return ssl.create_default_context()
    if not (data := files.read_small(ca_file)):
        raise BadInput(f"cannot read a certificate from {ca_file}: give --ca-file the CA's PEM file", "bad-ca-file")
    try:
        return ssl.create_default_context(cadata=files.decode(data, ca_file).encode("ascii", "ignore").decode() or "-")
    except (ssl.SSLError, ValueError, BadInput):
        raise BadInput(f"{ca_file} holds no certificate: give --ca-file the CA's PEM file", "bad-ca-file") from None


class Http:
    """One connection, kept open between calls. For one thread at a time."""

    def __init__(self, url: str, ca_file: str | None, env: Mapping[str, str]) -> None:
        self._text = checked_url(url)
        self._url = urlsplit(self._text)
        self._connection = _connection(self._url, ca_file, env)

    def call(self, verb: str, secret: str, data: bytes, seconds: float = 0) -> bytes:
        """The hub's answer, which may take `seconds` longer than usual. Every call is safe to repeat."""
        reused = self._connection.sock is not None
        try:
            response, answer = self._post(verb, secret, data, seconds)
        except (OSError, http.client.HTTPException, UnicodeError) as error:
            self.close()
            if reused and isinstance(error, ConnectionError | ssl.SSLEOFError):  # closed while it lay idle
                return self.call(verb, secret, data, seconds)
            raise self._unreachable(error) from None
        if len(answer) > packets.PACKET_BYTES:
            self.close()
        if response.status != 200:
            raise self._refusal(response, answer.replace(secret.encode(), b"(secret)"))
        return answer

    def close(self) -> None:
        self._connection.close()

    def _post(self, verb: str, secret: str, data: bytes, seconds: float) -> tuple[http.client.HTTPResponse, bytes]:
        connection = self._connection
        if connection.sock is None:
            connection.connect()
        sock: socket.socket = connection.sock
        sock.settimeout(PATIENCE_SECONDS + seconds)
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        try:
            connection.request("POST", f"{self._url.path}/link/{verb}", data, headers)
        except ConnectionError:
            pass  # a proxy may refuse a large request before it has read it, and its answer says so
        response = connection.getresponse()
        return response, response.read(packets.PACKET_BYTES + 1)

    def _unreachable(self, error: Exception) -> Refusal:
        if isinstance(error, ssl.SSLCertVerificationError):
            cause = f"the certificate of {self._text} is not trusted ({error.verify_message})"
            return Refusal(
                "untrusted-hub", f"{cause}: for a private CA, give `valxos-messenger link connect` its --ca-file"
            )
        cause = (error.strerror or str(error)) if isinstance(error, OSError) else "its answer is not HTTP"
        return Refusal("hub-unreachable", f"cannot reach {self._text} ({cause[:100]}): check the URL and the hub")

    def _refusal(self, response: http.client.HTTPResponse, answer: bytes) -> Refusal:
        if 300 <= response.status < 400:
            return Refusal("hub-redirects", f"{self._text} redirects, which is never followed: give the final URL")
        try:
            said = packets.decode(packets.Refused, answer)
        except Problem:  # not the hub's, so a proxy's
            pause, advice = response.getheader("Retry-After", ""), _ADVICE.get(response.status, "check the proxy")
            seconds = min(int(pause), 3600) if pause.isascii() and pause.isdecimal() and len(pause) < 10 else 0
            message = f"{self._text} answered with status {response.status}: {advice}"
            return Refusal("hub-unreachable", message, retry_after=seconds)
        message = f"the hub says: {said.message}"
        return Refusal(said.error, message, retry_after=said.retry_after, last_packet=said.last_packet)


def _is_loopback(url: SplitResult) -> bool:
    try:
        return url.hostname == "localhost" or ipaddress.ip_address(url.hostname or "").is_loopback
    except ValueError:
        return False


def _connection(url: SplitResult, ca_file: str | None, env: Mapping[str, str]) -> http.client.HTTPConnection:
    host = url.hostname or ""
    if url.scheme == "http":
        return http.client.HTTPConnection(host, url.port or 80, timeout=PATIENCE_SECONDS)
    proxy, port = _proxy(url, env), url.port or 443
    first = (proxy.hostname or "", proxy.port or 80) if proxy else (host, port)
    connection = http.client.HTTPSConnection(*first, timeout=PATIENCE_SECONDS, context=trust(ca_file))
    if proxy:
        login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
        connection.set_tunnel(host, port, {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {})
    return connection


def _proxy(url: SplitResult, env: Mapping[str, str]) -> SplitResult | None:
    """A sandbox's only way out is often a proxy. TLS runs through it, end to end."""
    text, exempt = (env.get(name) or env.get(name.upper(), "") for name in ("https_proxy", "no_proxy"))
    if not text or _is_loopback(url) or proxy_bypass_environment(url.netloc, {"no": exempt}):
        return None
    try:
        proxy = urlsplit(text if "://" in text else f"http://{text}")
        if proxy.scheme == "http" and proxy.hostname and proxy.port != 0:
            return proxy
    except ValueError:
        pass
    raise BadInput("HTTPS_PROXY is not usable: write http://host:port, or name the hub in NO_PROXY", "bad-proxy")
