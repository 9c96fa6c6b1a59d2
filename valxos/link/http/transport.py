"""How a far office calls its hub: HTTP requests, outgoing only. A redirect is never followed."""

import ipaddress
import re
import ssl
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import SplitResult, urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx2
import truststore

from ...host import files
from ...model.errors import BadInput, Problem, Refusal
from ..exchange import packets
from .messages import Refused

PATIENCE_SECONDS = 20
SLOWEST_UPLINK = 4000  # bytes a second. Buffers swallow a request, so its journey counts as waiting for the answer.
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
    if url.scheme == "http" and not is_loopback(url):
        raise BadInput(
            f"{url.hostname} is not this machine, so plain http would expose the mail: use https, or an ssh tunnel",
            "insecure-url",
        )
    return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}"


def trust(ca_file: str | None) -> ssl.SSLContext:
    """The system's authorities, or else that file's alone."""
    if ca_file is None:
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # python.org's Python for macOS has no roots of its own
    return trusting(certificates(ca_file))


def certificates(ca_file: str) -> str:
    """That file's, as plain PEM. A key that is saved beside them is left out."""
    if not (data := files.read_small(ca_file)):
        raise BadInput(f"cannot read a certificate from {ca_file}: give --ca-file the CA's PEM file", "bad-ca-file")
    text = files.decode(data, ca_file, errors="ignore").encode("ascii", "ignore").decode()  # ssl takes ASCII alone
    pem = "\n".join(re.findall(r"-----BEGIN [A-Z0-9 ]*CERTIFICATE-----.*?-----END [A-Z0-9 ]*-----", text, re.DOTALL))
    trusting(pem, ca_file)
    return pem


def trusting(pem: str, source: str = "the fleet's file") -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cadata=f"{pem}\n")  # given an empty text, it would trust the system's
    except (ssl.SSLError, TypeError):
        raise BadInput(f"{source} holds no certificate: give --ca-file the CA's PEM file", "bad-ca-file") from None


class Http:
    """One connection, kept open between calls. For one thread at a time."""

    def __init__(self, url: str, ca_file: str | None, env: Mapping[str, str], saved_proxy: str | None = None) -> None:
        self._url, self._ca_file, self._is_open = checked_url(url), ca_file, False
        # A service or an MCP server seldom has the shell's proxy. If one way does not connect, the other is tried.
        own = proxy_for(self._url, env)
        ways = [own, saved_proxy or own] if own else [saved_proxy, None]  # None is straight to the hub
        self._ways = list(dict.fromkeys(ways))
        self._client = self._connect()

    def call(self, verb: str, secret: str, data: bytes, seconds: float = 0) -> bytes:
        """The hub's answer, which may take `seconds` longer than usual. Every call is safe to repeat."""
        reused, self._is_open = self._is_open, False
        try:
            response, answer = self._post(verb, secret, data, seconds)
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            if reused and isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError):  # closed while it lay idle
                return self.call(verb, secret, data, seconds)
            if self._ways[1:] and isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                self._client.close()
                self._ways.pop(0)
                self._client = self._connect()
                return self.call(verb, secret, data, seconds)
            raise self._unreachable(error) from None
        self._is_open = True
        if response.status_code != 200:
            raise self._refusal(response, answer.replace(secret.encode(), b"(secret)"))
        return answer

    def close(self) -> None:
        self._client.close()

    def _connect(self) -> httpx2.Client:
        return httpx2.Client(
            verify=trust(self._ca_file if self._url.startswith("https:") else None),
            proxy=self._ways[0],
            trust_env=False,  # it would send plain http, meant for this machine, through a proxy
            headers={"Content-Type": "application/json", "Accept-Encoding": "identity"},
            limits=httpx2.Limits(keepalive_expiry=None),
        )

    def _post(self, verb: str, secret: str, data: bytes, seconds: float) -> tuple[httpx2.Response, bytes]:
        url, headers = f"{self._url}/link/{verb}", {"Authorization": f"Bearer {secret}"}
        patience = PATIENCE_SECONDS + seconds + len(data) / SLOWEST_UPLINK
        answer, timeout = bytearray(), httpx2.Timeout(patience, connect=PATIENCE_SECONDS)
        with self._client.stream("POST", url, content=data, headers=headers, timeout=timeout) as response:
            for chunk in response.iter_raw():
                answer += chunk
                if len(answer) > packets.PACKET_BYTES:
                    break  # `packets.decode` refuses it
        return response, bytes(answer)

    def _unreachable(self, error: Exception) -> Refusal:
        # A protocol error quotes the answer, which may echo the secret.
        cause = "it gave no HTTP answer" if isinstance(error, httpx2.ProtocolError) else str(error)[:200]
        if _is_about_a_certificate(error):
            advice = "for a private CA, give `valxos-messenger link connect` its --ca-file"
            return Refusal("untrusted-hub", f"the certificate of {self._url} is not trusted ({cause}): {advice}")
        return Refusal("hub-unreachable", f"cannot reach {self._url} ({cause}): check the URL and the hub")

    def _refusal(self, response: httpx2.Response, answer: bytes) -> Refusal:
        if 300 <= response.status_code < 400:
            return Refusal("hub-redirects", f"{self._url} redirects, which is never followed: give the final URL")
        try:
            said = packets.decode(Refused, answer)
        except Problem:  # not the hub's, so a proxy's
            pause = response.headers.get("Retry-After", "")
            advice = _ADVICE.get(response.status_code, "check the proxy")
            seconds = min(int(pause), 3600) if pause.isascii() and pause.isdecimal() and len(pause) < 10 else 0
            message = f"{self._url} answered with status {response.status_code}: {advice}"
            code = "too-large" if response.status_code == 413 else "hub-unreachable"
            return Refusal(code, message, retry_after=seconds)
        message = f"the hub says: {said.message}"
        return Refusal(said.error, message, retry_after=said.retry_after, last_packet=said.last_packet)


def _is_about_a_certificate(error: BaseException | None) -> bool:
    """By its type, as each system has its own words."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def is_loopback(url: SplitResult) -> bool:
    try:
        return url.hostname == "localhost" or ipaddress.ip_address(url.hostname or "").is_loopback
    except ValueError:
        return False


def proxy_for(hub: str, env: Mapping[str, str]) -> str | None:
    """A sandbox's only way out is often a proxy. TLS runs through it, end to end."""
    url = urlsplit(hub)
    text, exempt = (env.get(name) or env.get(name.upper(), "") for name in ("https_proxy", "no_proxy"))
    if not text or is_loopback(url) or proxy_bypass_environment(url.netloc, {"no": exempt}):
        return None
    with suppress(ValueError, httpx2.InvalidURL):
        whole = text if "://" in text else f"http://{text}"
        proxy = httpx2.Proxy(whole)
        if proxy.url.scheme == "http" and proxy.url.host:
            return whole
    raise BadInput("HTTPS_PROXY is not usable: write http://host:port, or name the hub in NO_PROXY", "bad-proxy")
