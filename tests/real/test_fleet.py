"""Offices in a fleet, on real nats-server nodes on loopback."""

import json
import shutil
from contextlib import closing

import pytest

from tests.docs.examples import Reading
from tests.link.offices import copy_of, far_peers, stored
from tests.link.test_memory import snapshot
from tests.link.test_upkeep import examine
from tests.real import plugin
from tests.real.fleets import Member, sync
from tests.rigs import isolation, wait_until
from tests.rigs.fleet import LOOPBACK, Fleet
from tests.support import acts
from tests.support.tasks import Worker, add, show, stands
from valxos.link.fleet import config, plan
from valxos.link.fleet.cluster import Cluster
from valxos.model.errors import Refusal
from valxos.model.letter import BODY_BYTES
from valxos.model.reasons import Reason

ONE_NODE = LOOPBACK[:1]


def founded(rig, *names, nodes=ONE_NODE):
    fleet = Fleet(rig.root / "fleet", rig.env, names, nodes)
    members = [Member(rig, name).join(fleet) for name in names]
    sync(*members)
    return fleet, *members


def test_the_manuals_examples_print_what_the_page_says():
    isolation.require()  # they name fixed ports
    with Reading(isolation.CHECKOUT / "docs/fleet.md") as reading:
        reading.run()


def test_a_real_claude_code_in_one_office_wakes_one_in_another_and_gets_its_answer(rig):
    _, lab, yard = founded(rig, "lab", "yard", nodes=LOOPBACK)
    plugin.install(rig)
    reader = plugin.terminal(rig, env={**yard.env, "VALXOS_SELF": "tester"})
    asker = plugin.terminal(rig, env={**lab.env, "VALXOS_SELF": "ada"})
    wait_until(lambda: any(name.startswith("yard/tester") for name in far_peers(lab.office)), "the reader's roster")

    reader.on("IS-IT-GREEN", plugin.reply("ALL-GREEN"))
    asker.on("ASK-THE-YARD", plugin.tool("send", to="yard/tester", body="IS-IT-GREEN"))
    asker.prompt("ASK-THE-YARD")

    woken = reader.wait_for("IS-IT-GREEN")
    assert plugin.RING in woken.text and "From: lab/ada" in woken.text
    assert "From: yard/tester" in asker.wait_for("ALL-GREEN").text


def test_replies_waits_receipts_withdrawal_and_tasks_cross_a_fleet_whose_offices_are_never_up_together(rig, session):
    fleet, lab, yard = founded(rig, "lab", "yard.1")
    worker = Worker(yard.office, session, "api")
    sync(yard, lab)
    question = lab.send("api", "Is it green?", wait_seconds=60)
    regretted, longest = lab.send("yard.1/api", "Never mind"), lab.send("yard.1/other", "\x01" * BODY_BYTES)
    assert question.address == "yard.1/api"

    assert [lab.sync()["sent"], lab.sync()["sent"]] == [3, 0]
    assert fleet.command("status")["offices"][1] == {"name": "yard.1", "state": "connected", "backlog": 2}
    acts.withdraw(lab.office, "writer", regretted.id)
    sync(lab, yard, lab)
    assert copy_of(yard.office, longest).body == longest.body and copy_of(yard.office, regretted).withdrawn_at
    assert copy_of(yard.office, question).awaited_until and copy_of(lab.office, question).carried_at

    yard.send("", "Green", who=worker.caller, reply_to=question.id)
    sync(yard, lab)
    assert acts.unread(lab.office, "writer") == ["Green"] and copy_of(lab.office, question).acked_at

    task = add(lab.office, to="yard.1/api")
    sync(lab, yard)
    worker.prompt(), worker.end(task, body="from afar")
    sync(yard, lab)
    assert (stands(lab.office, task)[0], show(lab.office, task).result.body) == ("done", "from afar")

    assert lab.link("disconnect")["state"] == "disconnected"
    held = lab.send("yard.1/api", "Later")
    assert acts.why(lab.office, held) == Reason.LINK_DISCONNECTED
    assert lab.link("sync", check=False)["error"] == "disconnected"
    assert lab.link("connect")["state"] == "connected" and yard.link("sync")["received"] == 1
    assert lab.link("reauthorize", check=False)["refus"] == "in-a-fleet"


def test_a_wrong_credential_a_full_stream_and_a_cluster_that_is_down_each_say_so_and_mail_waits(rig):
    fleet, lab, yard = founded(rig, "lab", "yard")

    def trouble():
        failed = lab.link("sync", check=False)
        assert "mail waits" in failed["trouble"] and failed["waiting"] == 1
        return failed["error"], examine(lab.office)[0].partition(":")[0]

    def recover(letter):
        wait_until(lambda: lab.link("sync", check=False)["ok"], "the fleet to work again")
        sync(yard, lab)
        assert copy_of(lab.office, letter).carried_at and lab.link("status")["trouble"] is None

    wrong = rig.root / "wrong.json"
    wrong.write_text(json.dumps({**json.loads(fleet.credential("lab").read_text()), "secret": "x" * 43}))
    assert lab.link("connect", "--fleet", wrong, check=False)["refus"] == "fleet-refused"
    assert "Nothing was saved" in lab.printed[-1]
    assert lab.link("connect", "--fleet", fleet.credential("yard"), check=False)["refus"] == "already-linked"

    found = plan.read(str(fleet.folder))
    with closing(Cluster(found.url, config.ADMIN, found.admin, None)) as admin:
        settings = admin.call("$JS.API.STREAM.INFO.MAIL")["config"]
        admin.call("$JS.API.STREAM.UPDATE.MAIL", {**settings, "max_bytes": 3000})
    for _ in range(2):
        lab.send("yard/reader", "x" * 1000), lab.sync()
    letter = lab.send("yard/reader", "y" * 1000)
    with pytest.raises(Refusal, match="stream is full") as refused:
        lab.sync()
    assert refused.value.code == "fleet-full"
    yard.sync()
    recover(letter)
    assert fleet.command("apply")["ok"]
    letter = lab.send("yard/reader", "z" * 4000)
    recover(letter)

    letter = lab.send("yard/reader", "while it is down")
    fleet.kill()
    assert trouble() == ("fleet-unreachable", "warning") and not fleet.command("status", check=False)["ok"]
    fleet.wipe()
    wait_until(lambda: fleet.command("status", check=False)["nodes"][0]["version"], "the node")
    assert trouble() == ("fleet-not-ready", "warning")
    fleet.command("apply")
    recover(letter)

    letter = lab.send("yard/reader", "while it is removed")
    fleet.command("remove", "lab")
    assert [each["name"] for each in fleet.command("apply")["offices"]] == ["yard"]
    assert trouble() == ("fleet-not-ready", "warning") and "it was removed" in lab.printed[-1]
    fleet.reload()
    assert trouble() == ("fleet-refused", "failed")
    yard.sync()
    assert acts.why(yard.office, yard.send("lab/writer", "Gone?")) == Reason.LINK_REVOKED
    fleet.command("add", "lab"), fleet.reload(), fleet.reload(), fleet.command("apply")
    lab.join(fleet)
    recover(letter)
    assert lab.mail() == [("yard/writer", "Gone?")] and len(yard.mail()) == 6
    assert not any(secret in "".join(lab.printed + fleet.printed) for secret in fleet.secrets())


def test_apply_fails_as_status_does_while_a_node_is_down(rig):
    fleet = Fleet(rig.root / "fleet", rig.env, ["lab"])
    fleet.kill("node-3")
    found = wait_until(lambda: fleet.command("apply", check=False).get("nodes"), "the two that are left")
    assert (sum(node["version"] is None for node in found), fleet.exit_code) == (1, 1)


def test_an_office_that_is_rolled_back_gets_its_mail_again_even_from_one_that_it_had_not_met(rig):
    _, lab, yard, shed = founded(rig, "lab", "yard", "shed")

    def settle():
        for _ in range(5):
            sync(lab, yard, shed)

    asked = lab.send("yard/reader", "before")
    settle()
    roll_back = snapshot(lab.office)
    for each in (yard, shed):
        each.send("lab/reader", "after")
    settle()
    assert len(lab.mail()) == 2

    roll_back()
    assert lab.mail() == []
    settle()
    assert sorted(lab.mail()) == [("shed/writer", "after"), ("yard/writer", "after")]
    lab.acknowledge(), yard.acknowledge()
    settle()
    assert yard.mail() == [("lab/writer", asked.body)]
    assert all(letter.acked_at for each in (lab, yard, shed) for letter in stored(each.office))


def test_a_copy_of_an_office_is_refused_both_say_why_and_what_it_took_reaches_the_original(rig):
    _, lab, yard = founded(rig, "lab", "yard")
    yard.send("lab/reader", "first")
    sync(yard, lab, yard)
    lab.office.close()
    shutil.copytree(lab.folder, lab.folder.with_name("twin"), ignore=shutil.ignore_patterns("run"))
    lab, twin = Member(rig, "lab"), Member(rig, "lab", "twin")
    taken = yard.send("lab/reader", "taken by the copy")
    for _ in range(3):  # by itself, it cannot be told from a restore
        sync(yard, twin)
    sync(yard)
    assert copy_of(yard.office, taken).carried_at and len(lab.mail()) == 1

    for each in (twin, lab, yard):
        each.keep()
    bodies = ["first", taken.body, *(yard.send("lab/reader", f"meanwhile {number}").body for number in range(10))]

    wait_until(lambda: "older copy" in (twin.link("status")["trouble"] or ""), "the copy to be refused")
    wait_until(lambda: len(lab.mail()) == len(bodies), "all mail in the original", 120)
    assert sorted(body for _, body in lab.mail()) == sorted(bodies)
    assert twin.link("sync", check=False)["error"] == "double"
    assert any(each.startswith("failed: the fleet refuses this office") for each in examine(twin.office))
    assert any("A second copy of this office" in each for each in examine(lab.office))
