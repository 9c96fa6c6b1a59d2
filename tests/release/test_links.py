"""A hub and a far office, of which one is the release."""

import json

import pytest

from tests.release import TODAY, release

pytestmark = pytest.mark.slow

LARGE = "x" * 200_000


@pytest.mark.parametrize("older", ["hub", "lab"])
def test_mail_and_receipts_cross_both_ways_between_the_release_and_today(home, spawn, older):
    products = {"hub": TODAY, "lab": TODAY, older: release()}

    def at(office, *command, **options):
        return products[office].run(*command, "--json", env={"VALXOS_MESSENGER_HOME": home / office}, **options).json

    def link(office, *words):
        return at(office, "valxos-messenger", "link", *words)

    serve = products["hub"].command("valxos-messenger", "link", "serve", "--port", "0")
    url = json.loads(spawn(*serve, env={"VALXOS_MESSENGER_HOME": home / "hub"}).stdout.readline())["url"]
    link("hub", "approve", link("lab", "connect", url, "--name", "lab")["request_id"])
    link("lab", "sync")

    ways = (("hub", "lab"), ("lab", "hub"))
    for writer, reader in ways:
        at(
            writer,
            "valxos-send",
            "--to",
            f"{reader}/bo",
            "--msg-id",
            writer,
            "--body-file",
            "-",
            who="ada",
            stdin=LARGE,
        )
    link("lab", "sync")
    for writer, reader in ways:  # by the id that its writer chose
        at(reader, "valxos-send", "--reply-to", writer, "--body", "Got it", who="bo")
    link("lab", "sync")
    for writer, _ in ways:
        (reply,) = at(writer, "valxos-inbox", who="ada")["messages"]
        assert (reply["body"], reply["reply_to"]) == ("Got it", writer)
        assert at(writer, "valxos-messenger", "status", writer, who="ada")["acked_at"]
