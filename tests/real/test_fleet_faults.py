"""Three nats-server nodes, each on its own network and under TLS, and what may befall them."""

import itertools
import re
from collections import Counter

from tests.link.offices import stored
from tests.real.fleets import Member
from tests.real.machines import Machine
from tests.rigs import isolation, wait_until
from tests.rigs.fleet import Fleet
from valxos.host import failures

HOSTS = {f"node-{number}": f"10.0.{number}.2" for number in (1, 2, 3)}
A_PART = 10  # letters from each office to each other one, before a disaster and again during it
RECOVERY = 120


def test_no_letter_is_lost_or_doubled_by_a_dead_leader_a_partition_a_restart_or_a_wiped_store(rig):
    router = Machine(rig, "router")
    router.run("sh", "-c", "echo 1 >/proc/sys/net/ipv4/ip_forward")
    nodes = {name: Machine(rig, name, router).cable(number) for number, name in enumerate(HOSTS, 1)}
    lab, yard, shed = members = [Member(rig, name, enter=router.enter) for name in ("lab", "yard", "shed.2")]
    addresses, hosts = [f"{host}:4222" for host in HOSTS.values()], [node.enter for node in nodes.values()]
    names, sent = [each.name for each in members], {each: [] for each in members}
    fleet = Fleet(rig.root / "fleet", rig.env, names, addresses, certify(rig), router.enter, hosts)
    facteurs = {each: each.join(fleet).keep() for each in members}
    numbers = itertools.count()

    def write():
        for _, (near, far) in itertools.product(range(A_PART), itertools.permutations(members, 2)):
            letter = near.send(f"{far.name}/reader", f"letter {next(numbers)}")
            sent[far].append((f"{near.name}/writer", letter.body))

    def has_all(member):
        return set(member.mail()) == set(sent[member])

    def wait_carried(after):
        wait_until(lambda: all(map(has_all, members)), f"all mail, {after}", RECOVERY)

    def reroute(verb, name):
        """The offices can still reach that node."""
        nodes[name].ip(*(f"route {verb} blackhole {host}" for other, host in HOSTS.items() if other != name))

    write()
    fleet.kill(leader := fleet.leader())
    write()
    wait_carried("with the leader dead")
    fleet.start(leader)
    wait_until(lambda: fleet.command("status", check=False)["ok"], "the node to be back")

    write()
    reroute("add", leader := fleet.leader())
    write()
    wait_carried("with the leader cut off")
    reroute("delete", leader)

    write()
    fleet.kill()
    write()
    assert not any(map(has_all, members))
    wait_until(lambda: "no node of the fleet answers" in (lab.link("status")["trouble"] or ""), "word of the outage")
    fleet.start()
    wait_carried("after a restart")

    facteurs[shed].kill(), facteurs[shed].wait()
    write()
    wait_until(lambda: backlogs(fleet).get(shed.name), "the cluster to hold mail for the office that is off")
    fleet.wipe()
    write()
    fleet.apply()
    assert not has_all(shed)
    shed.keep()
    wait_carried("after the store was wiped")

    def all_acknowledged():
        for member in members:
            member.acknowledge()
        return all(letter.acked_at for member in members for letter in stored(member.office))

    wait_until(all_acknowledged, "every acknowledgement, in every office", RECOVERY)
    for member in members:
        assert Counter(member.mail()) == Counter(sent[member])
        assert failures.since(member.office.paths, 0) == []
    seen = "".join(
        [*fleet.printed, *lab.printed, *yard.printed, *(log.read_text() for log in rig.root.glob("**/*.log"))]
    )
    assert "TLS required" in seen and "Traceback" not in seen
    assert not any(secret in seen for secret in fleet.secrets())

    facteurs[lab].kill(), facteurs[lab].wait(), lab.office.close()
    lab.folder.rename(lab.folder.with_name("moved"))
    moved = Member(rig, "lab", "moved", router.enter)
    wait_until(lambda: moved.link("sync", check=False)["ok"], "an office that has moved to trust the nodes still")


def backlogs(fleet):
    return {each["name"]: each["backlog"] for each in fleet.command("status", check=False)["offices"]}


def certify(rig):
    """By the manual's own commands. Gives the flags of `fleet init`."""
    manual = (isolation.CHECKOUT / "docs/fleet.md").read_text()
    commands = re.search(r'title="certify.sh"\n(.*?)```', manual, re.DOTALL)[1]
    for number, host in enumerate(HOSTS.values(), 1):
        commands = commands.replace(f"DNS:n{number}.example.org", f"IP:{host}")
    rig.run("sh", "-ec", commands, cwd="tls")
    folder = rig.folder("tls")
    return "--tls-cert", folder / "nodes.pem", "--tls-key", folder / "nodes.key", "--ca-file", folder / "ca.pem"
