"""A session whose turn ends in an API error, with nobody at its keyboard."""

import pytest

from . import plugin, wired
from .plugin import EAGER, send, turn


@pytest.mark.parametrize("name", ["claude", "codex", "copilot"])
def test_a_letter_whose_turn_failed_is_rung_and_shown_again(rig, name):
    env = {"VALXOS_SELF": "bo", "VALXOS_REDELIVER_AFTER_MS": "5000", **EAGER}
    if name == "claude":
        plugin.install(rig)
        bo = plugin.terminal(rig, env=env)
    else:
        bo = wired.install(rig, name).terminal(env=env)
        plugin.start_facteur(rig, env)  # Codex passes no timing on to its Guichet
    turn(bo)
    rig.model.outage.set()
    send(rig, "bo", "IN-THE-OUTAGE")
    bo.wait_screen("THE-MODEL-IS-DOWN")
    rig.model.outage.clear()
    assert "> IN-THE-OUTAGE" in bo.wait_for("IN-THE-OUTAGE").text
