"""A hub and two far offices, each on its own network, behind a real TLS proxy."""

import json
import random
import re
import shutil
import socket
from collections import Counter
from contextlib import ExitStack
from urllib.parse import urlsplit

from tests.link.offices import stored
from tests.link.relay import relay
from tests.real import machines, plugin
from tests.real.machines import HUB_ADDRESS, TLS_PORT, Machine
from tests.rigs import wait_until
from tests.support import acts
from valxos.link.access import membership

URL = f"https://{HUB_ADDRESS}:{TLS_PORT}"
LETTERS, THROUGH_THE_HUB = 1000, 200
DISASTERS = ["cut", "server", "lab", "cut", "server", "lab", "yard", "proxy", "cut", "server", "lab", "yard"]


class Daemons(dict):
    """Each by a name, with how to start it again."""

    def start(self, name, machine, *command):
        self[name] = machine.start(*command), machine, command

    def kill(self, name):
        process = self[name][0]
        assert process.poll() is None, process.log.read_text()
        process.kill()
        process.wait()

    def revive(self, name):
        _, machine, command = self[name]
        self.start(name, machine, *command)


def test_two_far_offices_join_a_hub_and_lose_no_mail_to_cuts_and_kills(rig):
    hub = Machine(rig, "hub")
    lab, yard = Machine(rig, "lab", hub, rig.home).cable(1), Machine(rig, "yard", hub).cable(2)
    ca, daemons = machines.certify(rig, "tls", HUB_ADDRESS), Daemons()
    daemons.start("server", hub, "valxos-messenger", "link", "serve")
    daemons.start("proxy", hub, *machines.nginx(rig, "tls"))
    daemons.start("yard", yard, "facteur", "--quiet")
    session = claude_on(rig, lab)
    wait_until(lambda: hub.run("ss", "-Hltn").stdout.count("LISTEN") == 2, "the link server and its proxy")

    assert lab.link("connect", URL, "--name", "lab", check=False)["error"] == "untrusted-hub"
    asked = [far.link("connect", URL, "--name", far.name, "--ca-file", ca) for far in (lab, yard)]
    assert [each["state"] for each in asked] == ["pending"] * 2
    approve_in_the_browser(hub, asked)
    assert [far.link("status")["state"] for far in (lab, yard)] == ["connected"] * 2

    session.on("IS-IT-GREEN", plugin.reply("ALL-GREEN"))
    asking = ("valxos-send", "--to", "tester", "--body", "IS-IT-GREEN", "--wait", "55")
    answer = json.loads(hub.run(*asking, env={"VALXOS_SELF": "ada"}).stdout)["reply"]
    assert (answer["body"], answer["sender"].partition("#")[0]) == ("ALL-GREEN", "lab/tester")
    woken = session.wait_for("IS-IT-GREEN")
    assert plugin.RING in woken.text and "From: hub/ada" in woken.text
    session.kill()

    daemons.start("lab", lab, "facteur", "--quiet")
    flows = {(hub, lab): LETTERS, (lab, hub): LETTERS, (lab, yard): THROUGH_THE_HUB, (yard, lab): THROUGH_THE_HUB}
    sent = write_through_disasters(flows, daemons, hub, lab)

    def all_acknowledged():
        for machine in (hub, lab, yard):
            acknowledge(machine)
        return all(letter.acked_at for each in (hub, lab, yard) for letter in traffic(each))

    wait_until(all_acknowledged, "every acknowledgement, in every office")
    for (near, far), number in flows.items():
        arrived = Counter(x.body for x in traffic(far) if (x.sender, x.address) == (f"{near.name}/writer", "reader"))
        assert arrived == Counter(sent[near, far]) and len(arrived) == number
    logs = "".join(path.read_text() for path in rig.root.glob("**/*.log"))
    assert "/link/exchange" in logs and "unexpected" not in logs and "Traceback" not in logs
    assert not any(membership.read(far.office.paths).access.secret in logs for far in (lab, yard))


def claude_on(rig, machine):
    plugin.install(rig)
    machine.reach(urlsplit(rig.model.url("claude")).port)
    rig.claude.program = machine.program(rig.claude.program)
    return plugin.terminal(rig, env={"VALXOS_SELF": "tester"})


def approve_in_the_browser(hub, asked):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    door = hub.start("valxos-web", "--open", env={"VALXOS_WEB_OPERATEUR": "op"})
    link = wait_until(lambda: re.search(r"http://\S+/enter\S+", door.log.read_text()), "the page's link")[0]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=hub.program(shutil.which("chromium"))).new_page()
        page.goto(link)
        page.get_by_role("navigation", name="Views").get_by_role("link", name="Links").click()
        for each in asked:
            page.get_by_role("button", name=f"Approve {each['request_id']}").click()
            page.get_by_role("alertdialog").get_by_role("button", name="Approve").click()
        for each in asked:  # each attaches by itself: one in a session's Guichet, the other in a Facteur
            expect(page.get_by_role("region", name=f"Office {each['name']}")).to_contain_text("is connected")
        page.get_by_role("navigation", name="Views").get_by_role("link", name="Team").click()
        expect(page.get_by_role("main").get_by_role("heading", name="lab/tester")).to_be_visible()
    door.terminate()


def write_through_disasters(flows, daemons, hub, lab):
    """Each disaster strikes a link that is in the middle of carrying. Gives the bodies sent on each flow."""
    chance, sent = random.Random(9), {flow: [] for flow in flows}
    plan = [flow for flow, number in flows.items() for _ in range(number)]
    chance.shuffle(plan)

    def write(part):
        for near, far in part:
            sent[near, far].append(f"letter {len(sent[near, far])} from {near.name} to {far.name}")
            acts.send(near.office, "writer", f"{far.name}/reader", sent[near, far][-1])

    def has_last(near, far):
        return any(letter.body == sent[near, far][-1] for letter in traffic(far))

    for number, disaster in enumerate(DISASTERS):
        part = plan[number :: len(DISASTERS)]
        strike = chance.randrange(len(part) // 4, 3 * len(part) // 4)
        for machine in (hub, lab):
            acknowledge(machine)
        write(part[:strike])
        hub.ip("link set lab down") if disaster == "cut" else daemons.kill(disaster)
        write(part[strike:])
        if disaster != "yard":
            assert not has_last(hub, lab) and not has_last(lab, hub)
        hub.ip("link set lab up") if disaster == "cut" else daemons.revive(disaster)
        wait_until(lambda: all(has_last(*flow) for flow in flows), f"mail to flow again after {disaster} {number}")
    return sent


def traffic(machine):
    return [letter for letter in stored(machine.office) if letter.body.startswith("letter ")]


def acknowledge(machine):
    if items := acts.collect(machine.office, acts.caller("reader"), 1000).letters:
        acts.ack(machine.office, "reader", *(item.letter for item in items))


def test_a_far_office_checks_the_hubs_name_and_calls_through_its_https_proxy(rig):
    hub = {"VALXOS_MESSENGER_HOME": str(rig.folder("hub"))}
    ca, greetings = machines.certify(rig, "tls", HUB_ADDRESS), []
    ca.write_bytes(b"\xef\xbb\xbf" + ca.read_bytes().replace(b"\n", b"\r\n"))
    rig.start("valxos-messenger", "link", "serve", env=hub)
    nginx = machines.nginx(rig, "tls")
    rig.start(*nginx)
    wait_until(
        lambda: rig.run("ss", "-Hltn", f"sport = 8791 or sport = {TLS_PORT}").stdout.count("LISTEN") == 2, "both"
    )

    def greet(client):
        greetings.append(client.recv(65536).decode())
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")

    def link(*words, env=None):
        return json.loads(rig.run("valxos-messenger", "link", *words, env=env, check=False).stdout)

    misnamed = link("connect", f"https://127.0.0.1:{TLS_PORT}", "--name", "lab", "--ca-file", ca)
    assert (misnamed["error"], link("cancel")["state"]) == ("untrusted-hub", "cancelled")
    with ExitStack() as stack:
        port = relay(stack.enter_context(socket.create_server(("127.0.0.1", 0))), TLS_PORT, greet)
        proxied = {"HTTPS_PROXY": f"http://me:p%40ss@127.0.0.1:{port}"}
        exempt = link("connect", URL, "--name", "lab", "--ca-file", ca, env={**proxied, "NO_PROXY": HUB_ADDRESS})
        assert (exempt["error"], greetings) == ("hub-unreachable", [])
        assert link("sync", env=proxied)["ok"]

    assert greetings[0].startswith(f"CONNECT {HUB_ADDRESS}:{TLS_PORT} ") and "Basic bWU6cEBzcw==" in greetings[0]
    assert [each["request_id"] for each in link("list", env=hub)["requests"]] == [exempt["request_id"]]
