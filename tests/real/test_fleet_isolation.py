"""What one office of a fleet cannot do to another, tried with its own credential on the test's own three nodes."""

import asyncio
import json
from contextlib import suppress

import nats
from nats.errors import NoRespondersError

from tests.link.offices import far_peers, parcel
from tests.real.fleets import Member, sync
from tests.rigs.fleet import Fleet
from tests.support import acts
from valxos.host import failures

API = [
    "CONSUMER.MSG.NEXT.MAIL.b",
    "STREAM.MSG.GET.MAIL",
    "DIRECT.GET.MAIL",
    "STREAM.INFO.MAIL",
    "STREAM.MSG.DELETE.MAIL",
    "STREAM.PURGE.MAIL",
    "STREAM.DELETE.MAIL",
    "STREAM.PURGE.ROSTERS",
    "STREAM.MSG.DELETE.ROSTERS",
    "CONSUMER.CREATE.MAIL",
    "CONSUMER.DURABLE.CREATE.MAIL.spy",
    "CONSUMER.DELETE.MAIL.b",
]


def packet(**fields):
    return json.dumps({"protocol": 1, **fields}).encode()


def letter(sender, body):
    return packet(letters=[parcel(id=body, sender=sender, to="b/reader", body=body)])


def roster(office, peer):
    return packet(rosters={"edition": "1", "offices": [{"office": office, "peers": [{"id": peer, "state": "idle"}]}]})


def test_an_office_cannot_read_anothers_mail_forge_its_name_or_erase_its_roster(rig):
    fleet = Fleet(rig.root / "fleet", rig.env, ["a", "b"])
    a, b = (Member(rig, name).join(fleet) for name in "ab")
    fleet.command("add", "c"), fleet.reload(), fleet.reload(), fleet.apply()
    Member(rig, "c").join(fleet)  # a fleet of three nodes grows without a restart
    acts.announce(a.office, "writer")
    given = json.loads(fleet.credential("c").read_text())

    async def as_c():
        client = await nats.connect(given["url"].split(","), user="c", password=given["secret"])
        overheard = await client.subscribe(">")

        async def ask(subject, data=b"", headers=None, seconds=60):
            """The answer, or None if there is none. The end of the test shows that nothing was done in silence."""
            with suppress(NoRespondersError, TimeoutError):
                return json.loads((await client.request(subject, data, seconds, headers=headers)).data)

        await client.flush()
        a.send("b/reader", "PRIVATE")
        await asyncio.to_thread(a.sync)
        await client.flush()
        assert overheard.pending_msgs == 0
        await overheard.unsubscribe()

        closed = [f"{prefix}.{call}" for prefix in ("post", "$JS.API") for call in API]
        closed += ["mail.b.a", "roster.a", "present.a", "members", "$JS.ACK.MAIL.b.1.1.1.1.0"]
        answers = await asyncio.gather(*(ask(subject, b'{"seq": 1}', seconds=3) for subject in closed))
        for subject, answer in zip(closed, answers, strict=True):
            assert answer is None or "not enabled" in answer["error"]["description"], subject

        # Its own subjects do work, so it is the refusals that are tested, and not a dead connection.
        assert "seq" in await ask("mail.b.c", letter("c/eve", "honest"))
        assert "seq" in await ask("mail.b.c", letter("a/writer", "forged in the body"), {"Nats-Subject": "mail.b.a"})
        assert "seq" in await ask("mail.b.c", b"no packet at all")
        assert "seq" in await ask("mail.b.c", roster("a", "impostor"))
        assert "seq" in await ask("roster.c", roster("a", "impostor"), {"Nats-Subject": "roster.a"})
        for subject in ("roster.c", "present.c", "mail.b.c"):
            assert "rollup" in (await ask(subject, b"", {"Nats-Rollup": "all"}))["error"]["description"]

        # The server is asked to answer to another's subject, and to pass the office's own mail on there.
        assert "seq" in await ask("mail.c.c", letter("a/writer", "forged by a reply"))
        for reply in ("mail.b.a", "roster.a"):
            await client.publish("post.CONSUMER.MSG.NEXT.MAIL.c", b"1", reply)
            await client.publish("post.STREAM.MSG.GET.ROSTERS", b'{"last_by_subj": "roster.c"}', reply)

        # An id that the cluster has seen makes a later packet vanish, so ours carry none.
        later = a.send("b/reader", "after its id was used")
        assert "seq" in await ask("mail.c.c", b"", {"Nats-Msg-Id": later.id})
        await client.close()

    asyncio.run(as_c())
    sync(a, b)

    assert b.mail() == [("a/writer", "PRIVATE"), ("c/eve", "honest"), ("a/writer", "after its id was used")]
    assert list(far_peers(b.office)) == ["a/writer"]
    (logged,) = failures.since(b.office.paths, 0)
    assert "from c: the packet is malformed" in logged["error"]
