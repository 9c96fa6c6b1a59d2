"""What the release stored keeps opening, whatever format it is then brought to."""

import pytest

from tests.release import TODAY, release, stored
from tests.release.shapes import assert_holds, recorded
from tests.support import run


def assert_whole(user):
    promised, found = recorded("office"), stored.read(user)
    del promised["files"]
    assert_holds(found, promised)
    assert (found["inboxes"], found["searches"]) == (promised["inboxes"], promised["searches"])
    assert found["letters"]["odd"]["body"] == stored.ODD


@pytest.mark.slow
def test_an_office_of_the_release_is_whole_and_goes_on_working(user):
    stored.lay_out(user)
    assert_whole(user)
    repeated = user.run("send --to bo --msg-id read --thread-id plans 'Read, and left open.'").json
    assert repeated["seq"] == recorded("office")["letters"]["read"]["seq"]
    reply = user.run("send --reply-to read Agreed.", "bo").json
    assert reply["thread_id"] == "plans"
    assert reply["seq"] > max(letter["seq"] for letter in recorded("office")["letters"].values())
    assert user.run("backup again.db").json["integrity"] == "ok"


@pytest.mark.slow
def test_a_backup_of_the_release_is_restored_whole(user):
    stored.unpack("backup.db", user.home)
    assert user.run("restore backup.db").json["letters"] == len(recorded("office")["letters"])
    user.write(f"{stored.OFFICE}/web.env", recorded("office")["files"]["web.env"])
    assert_whole(user)


def test_a_letter_that_the_release_sends_is_read_today():
    old = release()
    assert run(old.python, "-I", "-c", "import valxos; print(valxos.__file__)").out.startswith(str(old.source))
    old.run("valxos-send", "--to", "bo", "--body", stored.ODD, who="ada")
    (letter,) = TODAY.run("valxos-inbox", who="bo").json["messages"]
    assert (letter["sender"], letter["body"]) == ("ada", stored.ODD)
