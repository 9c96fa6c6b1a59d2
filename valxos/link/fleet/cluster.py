"""A connection to one node of the cluster, for code that is not asynchronous. Every failure is a Refusal.

It never reconnects: its owner makes a new one, which looks for a node that works.
"""

from __future__ import annotations

import asyncio
import json
import random
import ssl
import threading
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from ...model.errors import BadInput, Refusal
from ...model.record import Json
from ..http.transport import is_loopback, trusting

if TYPE_CHECKING:
    from nats.aio.client import Client
    from nats.aio.msg import Msg

PATIENCE_SECONDS = 5
SLOWEST_BYTES_A_SECOND = 10_000
UNREACHABLE, NOT_READY, REFUSED, FULL = "fleet-unreachable", "fleet-not-ready", "fleet-refused", "fleet-full"
_STORE_FAILED, _NO_RESOURCES, _NO_CONSUMER = 10077, 10023, 10014  # JetStream's own codes

Result = TypeVar("Result")


class Cluster:
    def __init__(self, node: str, user: str, secret: str, ca: str | None) -> None:
        self.node, self._login = node, {"user": user, "password": secret, "tls": trusting(ca) if ca else None}
        self._clients: list[Client] = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="fleet", daemon=True)
        self._thread.start()
        try:
            self._client = self._run(self._connect())
        except BaseException:
            self.close()
            raise

    @staticmethod
    def reach(url: str, user: str, secret: str, ca: str | None, check: Callable[[Cluster], object]) -> Cluster:
        """Any node on which `check` passes. One that is cut off from the others takes connections too."""
        nodes, refusals = url.split(","), []
        for node in random.sample(nodes, len(nodes)):
            cluster = None
            try:
                check(cluster := Cluster(node, user, secret, ca))
                return cluster
            except Refusal as refusal:
                refusals.append(refusal)
                if cluster:
                    cluster.close()
        if answered := [each for each in refusals if each.code != UNREACHABLE]:
            raise answered[0]
        raise Refusal(UNREACHABLE, f"no node of the fleet answers ({url}), so mail waits: check that they run")

    @property
    def version(self) -> str:
        found = self._client.connected_server_version
        return f"{found.major}.{found.minor}.{found.patch}"

    def call(self, subject: str, request: Json | None = None) -> Json:
        """One call of JetStream's API."""
        return _checked(self.ask(subject, json.dumps(request).encode() if request else b""))

    def store(self, subject: str, data: bytes, headers: dict[str, str] | None = None) -> int:
        """Gives the message's number in its stream, once the cluster has it."""
        return int(_checked(self.ask(subject, data, headers))["seq"])

    def store_all(self, messages: Sequence[tuple[str, bytes]]) -> list[Refusal | None]:
        """Side by side. Gives how each went."""
        size = sum(len(data) for _, data in messages)

        async def one(subject: str, data: bytes) -> Refusal | None:
            try:
                _checked(await self._ask(subject, data, None, size))
            except Refusal as refusal:
                return refusal
            return None

        async def every() -> list[Refusal | None]:
            return await asyncio.gather(*(one(*message) for message in messages))

        return self._run(every())

    def ask(self, subject: str, data: bytes, headers: dict[str, str] | None = None) -> Msg:
        return self._run(self._ask(subject, data, headers, len(data)))

    def listen(self, inbox: str, take: Callable[[Msg], None]) -> None:
        """On a connection of its own, so that no answer waits behind a long letter."""

        async def hand_over(message: Msg) -> None:
            take(message)

        async def subscribe() -> None:
            await (await self._connect()).subscribe(inbox, cb=hand_over)

        self._run(subscribe())

    def tell(self, subject: str, data: bytes = b"", reply: str = "") -> None:
        """On the listening connection, and without waiting for an answer."""
        self._run(self._clients[-1].publish(subject, data, reply))

    def close(self) -> None:
        async def hang_up() -> None:
            for client in self._clients:
                with suppress(Exception):  # it is being given up, and may be broken in any way
                    await asyncio.wait_for(client.close(), 1)
            for task in (others := asyncio.all_tasks() - {asyncio.current_task()}):
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(hang_up(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, job: Coroutine[Any, Any, Result]) -> Result:
        try:
            from nats.errors import Error
        except ImportError:
            job.close()
            remedy = "install it with `pip install 'valxos-messenger[fleet]'`, or add nats-py to this Python"
            raise Refusal("no-fleet-extra", f"a fleet needs the NATS client: {remedy}") from None
        try:
            return asyncio.run_coroutine_threadsafe(job, self._loop).result()
        except ssl.SSLCertVerificationError as error:
            cause = f"the certificate of {self.node} is not trusted ({error.verify_message})"
            raise Refusal("untrusted-fleet", f"{cause}: it must name that host, and come from the fleet's CA") from None
        except (Error, OSError, ValueError) as error:  # its words may quote the server's, so they are not passed on
            if "authorization" in str(error).lower():
                cause = f"{self.node} refuses the credential of {self._login['user']}"
                remedy = "it was removed or replaced, or the nodes were not reloaded since it was made"
                raise Refusal(REFUSED, f"{cause}, so mail waits: {remedy}") from None
            raise Refusal(UNREACHABLE, f"{self.node} does not answer, so mail waits: check that it runs") from None

    async def _connect(self) -> Client:
        from nats.aio.client import Client

        async def ignore(_: Exception) -> None:
            """The library would print it. The next request fails, and that is reported."""

        address = urlsplit(self.node)
        if address.scheme != "tls" and not is_loopback(address):
            raise BadInput(f"{address.hostname} is not this machine, so it takes TLS", "insecure-url")
        self._clients.append(client := Client())
        once = {"allow_reconnect": False, "max_reconnect_attempts": 1, "reconnect_time_wait": 0}
        options: Json = {**self._login, **once, "connect_timeout": PATIENCE_SECONDS, "error_cb": ignore}
        await asyncio.wait_for(client.connect(self.node, **options), PATIENCE_SECONDS)
        return client

    async def _ask(self, subject: str, data: bytes, headers: dict[str, str] | None, size: int) -> Msg:
        from nats.errors import NoRespondersError

        seconds = PATIENCE_SECONDS + size / SLOWEST_BYTES_A_SECOND
        try:
            return await asyncio.wait_for(self._client.request(subject, data, seconds, headers=headers), seconds)
        except (NoRespondersError, TimeoutError):
            raise _not_ready("no answer") from None


def _checked(message: Msg) -> Json:
    answer: Json = json.loads(message.data)
    if (error := answer.get("error")) is None:
        return answer
    number, words = error.get("err_code"), str(error.get("description"))[:200]
    if number == _NO_RESOURCES or (number == _STORE_FAILED and "maximum" in words):
        remedy = "`valxos-messenger fleet status` shows which offices leave theirs there"
        raise Refusal(FULL, f"the fleet's stream is full ({words}), so mail waits: {remedy}")
    if number == _NO_CONSUMER:
        remedy = "it was removed, or `valxos-messenger fleet apply` has not run since it was added"
        raise Refusal(NOT_READY, f"the fleet has no queue for this office, so mail waits: {remedy}")
    raise _not_ready(words, number)


def _not_ready(cause: str, number: int | None = None) -> Refusal:
    remedy = "most of its nodes must be up and in touch, and `valxos-messenger fleet apply` must have run"
    return Refusal(NOT_READY, f"the fleet is not ready ({cause}), so mail waits: {remedy}", number=number)
