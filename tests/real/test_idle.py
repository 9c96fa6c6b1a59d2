"""While nothing is due, a tool call starts no Python."""

import pytest

from tests.rigs import shell, wait_until

from .plugin import send, turn
from .wired import install

WIRED = {
    "codex": ".codex/hooks.json",
    "copilot": ".copilot/hooks/valxos-messenger.json",
    "opencode": ".config/opencode/plugins/valxos-messenger.js",
    "opencode2": ".config/opencode/plugins/valxos-messenger.js",
    "pi": ".pi/agent/extensions/valxos-messenger.js",
}
HOOK, TALLY = "from valxos.hooks.hook", "import tempfile; tempfile.mkdtemp(str(31337)); "  # with no quotes to escape


@pytest.mark.parametrize("name", WIRED)
def test_the_hook_after_a_tool_runs_only_once_a_letter_has_come(rig, name):
    client, file, starts = install(rig, name), rig.home / WIRED[name], []
    file.write_text(file.read_text().replace(HOOK, TALLY + HOOK))

    def until_vouched_for(_):
        wait_until(lambda: any((rig.home / ".valxos-messenger/run/idle").glob("[0-9]*")), "the idle marker")

    def count(_):
        starts.append(len(list((rig.root / "tmp").glob("*31337"))))

    def post(_):
        send(rig, "project", "THE-LETTER", "--priority", "low")

    work = shell("true")
    *_, last = turn(client.terminal(), work, until_vouched_for, count, work, work, count, post, work, count)
    assert [each - starts[0] for each in starts] == [0, 0, 1]
    assert "THE-LETTER" in last.new_text
