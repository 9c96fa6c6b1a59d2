"""Names in any script cross a link, also to an office of the release, which knows only ASCII ones."""

import pytest

from tests.link.offices import far_peers, stored, sync
from tests.release import release
from tests.support import acts
from valxos.link.access import admissions
from valxos.link.http import joining
from valxos.model.errors import BadInput


def test_such_names_cross_as_they_are_typed(net, hub, lab):
    yard = net.joined("yard")
    acts.announce(yard, "测试1")
    sync(yard, lab)
    assert "yard/测试1" in far_peers(lab)
    acts.send(lab, "审查1", "测试1")
    sync(lab, yard)
    assert [(letter.sender, letter.address) for letter in stored(yard)] == [("lab/审查1", "测试1")]


@pytest.mark.slow
def test_an_office_of_the_release_reads_and_answers_such_a_name(net, hub, home):
    def old(*command):
        return release().run(*command, who="bo", env={"VALXOS_MESSENGER_HOME": home / "old"}, code=None)

    old("valxos-messenger", "link", "connect", net.url, "--name", "old")
    old("valxos-messenger", "link", "sync")
    admissions.approve(hub, "op", hub.db.value("SELECT id FROM link_requests"))
    acts.announce(hub, "José")
    acts.send(hub, "José", "old/bo")
    old("valxos-messenger", "link", "sync")
    (letter,) = old("valxos-inbox").json["messages"]
    assert letter["sender"] == "hub/vx--Jos-dma"
    old("valxos-send", "--reply-to", letter["msg_id"], "Hola")
    old("valxos-messenger", "link", "sync")
    assert [each.letter.body for each in acts.collect(hub, acts.caller("José")).letters] == ["Hola"]


def test_an_office_itself_has_an_ascii_name(net):
    with pytest.raises(BadInput, match="ASCII"):
        joining.connect(net.far("far"), net.url, "实验室", None)
