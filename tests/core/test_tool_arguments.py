"""A tool takes what the command takes, and names the argument that it refuses."""

import pytest

from valxos.guichet import catalogue
from valxos.model.errors import BadInput


@pytest.mark.parametrize(
    ("key", "given", "meant"),
    [
        ("priority", "HIGH", "high"),
        ("priority", " high ", "high"),
        ("msg_type", "Task", "task"),
        ("msg_type", "broadcast", "broadcast"),
        ("to", ["a", "b"], "a,b"),
        ("wait_seconds", 0, 0),
    ],
)
def test_an_argument_is_taken_as_it_was_meant(key, given, meant):
    assert catalogue.checked("send", {"body": "x", "subject": None, key: given}) == {"body": "x", key: meant}


def test_a_whole_float_is_an_integer():
    assert repr(catalogue.checked("inbox", {"limit": 5.0})["limit"]) == "5"


@pytest.mark.parametrize(
    ("tool", "given", "words"),
    [
        ("post", {}, "there is no tool 'post'"),
        ("whoami", {"a": 1}, "whoami takes no 'a': it takes nothing"),
        ("send", {"body": None}, "send needs body"),
        ("send", {"body": 1}, "body must be of type string"),
        ("send", {"body": "x", "priority": "urgent"}, "unknown priority 'urgent': use one of low, normal"),
        ("send", {"body": "x", "to": ["a", 1]}, "to must"),
        ("ack", {"msg_ids": ["a", 1]}, "msg_ids must hold only strings"),
        ("inbox", {"limit": True}, "limit must be of type integer"),
        ("inbox", {"limit": 101}, "limit must be from 1 to 100"),
        ("inbox", {"wait_seconds": float("nan")}, "wait_seconds must"),
        ("inbox", {"wait_seconds": float("inf")}, "wait_seconds must be from 0 to 600"),
        ("inbox", {"after": 2**63}, "after is out of range"),
    ],
)
def test_a_wrong_argument_is_named(tool, given, words):
    with pytest.raises(BadInput, match=words):
        catalogue.checked(tool, given)
