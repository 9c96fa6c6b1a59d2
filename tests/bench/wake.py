"""The real Claude Code, against the rigs' stand-in model."""

import subprocess
import time

from tests.real import plugin
from tests.rigs import Rig
from valxos.upkeep import programs

from . import rpc, timing
from .rows import Figure, prove, row

UNWATCHED_SECONDS = 0.3  # the model runs in this process, so polling for its request would delay it


@row
def wake(bench):
    """From an MCP send to the letter in an idle Claude Code's model request."""
    rig, bare_rig = Rig(), Rig()  # the bare write goes to a session that runs none of our hooks
    rig.env["VALXOS_MESSENGER_HOME"] = str(bench.home())
    rig.env["VALXOS_FACTEUR_PLAFOND_PAR_BOITE"] = "1000"  # the loop brake would stop the thirteenth ring
    plugin.install(rig)
    reader, bare = plugin.terminal(rig, env={"VALXOS_SELF": "web"}), bare_rig.claude.terminal()
    for session in (reader, bare):  # a rig leaves this to the end of the namespaces, but later rows need the cores
        bench.callback(session.kill)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen(programs.messenger("mcp"), env={**rig.env, "VALXOS_SELF": "api"}, **pipes)
    writer = rpc.Client(bench.enter_context(process))

    def ours():
        marker, body = bench.letter()
        reader.on(marker, plugin.ack)
        ms, request = _until_asked(reader, marker, lambda: writer.begin("send", to="web", body=body))
        prove(plugin.RING in request.new_text, "the letter comes in the ring's own request", request.new_text)
        plugin.wait_acked(rig, writer.answer().data, who="api")
        reader.wait_idle()
        return ms

    def theirs():
        marker, body = bench.letter()
        ms, _ = _until_asked(bare, marker, lambda: bare.post(body))
        bare.wait_idle()
        return ms

    reader.wait_idle()
    bare.wait_idle()
    samples = timing.interleave(bench.pick(12, 2), ours, theirs)
    yield Figure("MCP send to an idle Claude Code's model request", *samples, "a bare socket write", at_most=3.5)


def _until_asked(session, marker, write):
    prove(session.client.idle(session), f"{session} is idle")
    started = time.time()
    write()
    time.sleep(UNWATCHED_SECONDS)
    request = session.wait_for(marker, since=started)
    return (request.at - started) * 1000, request
