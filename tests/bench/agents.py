"""Each product by the path that its agents use: a resident Guichet, against hcom's CLI."""

import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from valxos.host import bell
from valxos.upkeep import programs

from . import rpc, timing
from .acts import Agent
from .rows import Figure, prove, row

WRITERS = 8
ASLEEP_SECONDS = 0.15  # a reader says that it waits a moment before it sleeps


@row
def hook(bench):
    """The after-tool hook, with nothing pending."""
    agent, hcom = Agent(bench, bench.site()), bench.hcom("api")
    hcom.start_session("cc1")
    agent.hook_with_mail()
    marker, body = bench.letter()
    hcom.send("cc1", body)
    prove(marker in hcom.hook().out, "hcom's hook shows a message")

    def theirs():
        done = hcom.hook()
        prove(done.out == "", "hcom's hook has nothing pending", done.out)
        return done.ms

    samples = timing.interleave(bench.pick(100, 10), agent.idle_hook, theirs)
    yield Figure("Hook with nothing pending", *samples, "hcom", at_most=0.4)


@row
def send(bench):
    """An agent's send, to a session whose Guichet hears the bell."""
    _prove_synced(bench)
    site, hcom = bench.site(), bench.hcom("api", "web")
    site.guichet(site.session("web"))

    def theirs():
        marker, body = bench.letter()
        ms = hcom.send("web", body).ms
        prove(marker in hcom.read("web"), "hcom's message arrives")
        return ms

    samples = timing.interleave(bench.pick(100, 10), Agent(bench, site).send, theirs)
    yield Figure("An agent's send, synced to disk", *samples, "hcom", at_most=0.4)


def _prove_synced(bench):
    site = bench.site()
    strace, log = prove(shutil.which("strace"), "strace is installed"), site.home / "syncs"
    tracer = (strace, "-f", "--seccomp-bpf", "-y", "-e", "trace=fsync,fdatasync", "-o", log)
    guichet = site.guichet(site.own_session("api"), under=tracer)
    for _ in range(3):  # the first write to a new WAL is synced in any mode
        before = log.read_text().count("office.db-wal")
        guichet.call("send", to="web", body="Is this on the disk?")
        prove(log.read_text().count("office.db-wal") > before, "a send is synced before it is confirmed")
    guichet.process.communicate()


@row
def waiting(bench):
    """From the start of a send to the letter in the hands of a reader who was waiting."""
    site, hcom = bench.site(), bench.hcom("api", "web")
    web = site.session("web")
    reader, writer = site.guichet(web), site.guichet(site.own_session("api"))

    def ours():
        marker, body = bench.letter()
        reader.begin("inbox", wait_seconds=60)
        site.wait_listening(bell.WAITER, web)
        time.sleep(ASLEEP_SECONDS)
        writer.begin("send", to="web", body=body)
        got, sent = reader.answer(), writer.answer()
        prove(marker in got.text, "the reader gets the letter", got.text)
        site.clear("web")
        return got.came_at - sent.asked_at

    def theirs():
        marker, body = bench.letter()
        with hcom.listener("web") as listener:
            time.sleep(ASLEEP_SECONDS)
            # Its sender may still be running when its reader has the message.
            sending = pool.submit(lambda: (timing.now(), hcom.send("web", body, settled=False)))
            line, came_at = listener.stdout.readline(), timing.now()
        prove(marker.encode() in line, "hcom's reader gets the message", line)
        return came_at - sending.result()[0]

    with ThreadPoolExecutor(1) as pool:
        samples = timing.interleave(bench.pick(30, 4), ours, theirs)
    yield Figure("Send to a waiting reader", *samples, "hcom", at_most=0.8)


@row
def writers(bench):
    """Sends a second, from eight sessions at once to one."""
    names, each = [f"writer{number}" for number in range(WRITERS)], bench.pick(30, 5)
    site, hcom = bench.site(), bench.hcom("web", *names)
    pool = bench.enter_context(ThreadPoolExecutor(WRITERS))
    site.guichet(site.session("web"))
    guichets = dict(zip(names, pool.map(site.guichet, [site.session(name) for name in names]), strict=True))

    def burst(send_one, number):
        bodies = {name: [bench.letter()[1] for _ in range(number)] for name in names}
        started = timing.now()
        list(pool.map(lambda name: [send_one(name, body) for body in bodies[name]], names))
        return WRITERS * number * 1000 / (timing.now() - started)

    def ours():
        rate = burst(lambda name, body: guichets[name].call("send", to="web", body=body), each)
        prove(len(site.clear("web")) == WRITERS * each, "every letter is stored, once")
        return rate

    def theirs():
        before = hcom.count()
        rate = burst(lambda name, body: hcom.send("web", body, name, settled=False), each)
        prove(hcom.count() - before == WRITERS * each, "every message of hcom's is stored, once")
        hcom.read("web")
        return rate

    samples = timing.interleave(bench.pick(5, 2), ours, theirs, warm_up=1)
    yield Figure(f"Sends a second, {WRITERS} writers", *samples, "hcom", unit="/s", at_least=3)


@row
def ready(bench):
    """From starting a session's Guichet to its list of tools."""
    site = bench.site()
    env = site.own_session("api").server_env()
    importing = "from mcp.server import Server; import os; os._exit(0)"  # tidying up is no part of an import

    def ours():
        started = timing.now()
        client = rpc.Client(site.start(*programs.messenger("mcp"), env=env))
        ms = timing.now() - started
        prove(client.call("send", to="web", body="Ready").data["sent"], "the Guichet can send")
        client.process.communicate()
        return ms

    def theirs():
        return timing.run([sys.executable, "-I", "-c", importing], site.env).ms

    samples = timing.interleave(bench.pick(25, 2), ours, theirs, warm_up=1)
    yield Figure("Guichet ready", *samples, "importing the SDK's server", at_most=1.2)


@row
def tools(bench):
    """What the tools cost a model: names, descriptions and schemas, as compact JSON."""
    guichet = rpc.Client(bench.site().start(*programs.messenger("mcp", "--brief"), env={"VALXOS_SELF": "api"}))
    loaded = [tool for tool in guichet.tools if tool.get("_meta", {}).get("anthropic/alwaysLoad")]
    prove({"send", "inbox", "ack", "list_peers"} <= {tool["name"] for tool in loaded}, "these four are always loaded")

    def size(listed):
        shown = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in listed]
        return len(json.dumps(shown, ensure_ascii=False, separators=(",", ":")))

    always = size(loaded) + len(guichet.instructions)
    yield Figure("Always-loaded tools, with the instructions", always, unit="characters", at_most=3200)
    yield Figure(f"All {len(guichet.tools)} tools", size(guichet.tools), unit="characters", at_most=8000)
