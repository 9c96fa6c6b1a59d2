"""The four ways in, each as `ada`, behind the same few verbs. A refusal is raised as `Refused`, with its wire code."""

import valxos
from tests.support import Guichet, run
from tests.support.guichet import data_of
from tests.web.doors import Door
from valxos.views.wire import mail, problems

STAGES = {french: english for english, french in mail.STAGES.items()}


class Refused(Exception):
    pass


def _checked(data):
    if "refus" in data:
        raise Refused(data["refus"])
    return data


def _sent(data):
    return data["msg_id"], data.get("attente", {}).get("motif"), "rejeu" in data


class Command:
    def _run(self, *words):
        done = run("valxos-messenger", *words, who="ada", code=None)
        if done.code == 2:
            raise Refused("bad-input")
        return _checked(done.json)

    def send(self, body, **fields):
        return _sent(self._run("send", "--body", body, *(f"--{key}={value}" for key, value in fields.items())))

    def ask(self, to, body, key, seconds):
        result = self._run("send", "--to", to, "--msg-id", key, "--wait", seconds, body)
        return result["wait"]["reason"], result["reply"] and result["reply"]["body"]

    def inbox(self):
        return [letter["body"] for letter in self._run("inbox")["messages"]]

    def ack(self, letter):
        self._run("inbox", "--ack", letter)

    def stage(self, letter):
        return self._run("status", letter)["stage"]

    def withdraw(self, letter):
        self._run("withdraw", letter)

    def history(self, peer):
        return [letter["body"] for letter in self._run("history", "--peer", peer)["messages"]]

    def peers(self):
        return [peer["id"] for peer in self._run("peers")["peers"]]

    def close(self):
        pass


class Tool:
    def __init__(self):
        self._server = Guichet(who="ada")
        self.close = self._server.close

    def _call(self, tool, **arguments):
        return _checked(data_of(self._server.raw(tool, **arguments)))

    def send(self, body, **fields):
        return _sent(self._call("send", body=body, **{"msg_type" if k == "type" else k: v for k, v in fields.items()}))

    def ask(self, to, body, key, seconds):
        result = self._call("send", to=to, body=body, msg_id=key, wait_seconds=seconds)
        return result["wait"]["reason"], result["reply"] and result["reply"]["body"]

    def inbox(self):
        return [letter["body"] for letter in self._call("inbox")["messages"]]

    def ack(self, letter):
        self._call("ack", msg_id=letter)

    def stage(self, letter):
        return self._call("letter", msg_id=letter)["stage"]

    def withdraw(self, letter):
        self._call("letter", msg_id=letter, action="withdraw")

    def history(self, peer):
        return [letter["body"] for letter in self._call("history", peer=peer)["messages"]]

    def peers(self):
        return [peer["id"] for peer in self._call("list_peers")["peers"]]


class Route:
    """The page has no wait."""

    def __init__(self):
        self._door = Door()
        self.close = self._door.close

    def send(self, body, to=None, priority=None, **fields):
        return _sent(_checked(self._door.post("/api/poster", corps=body, a=to, priorite=priority, **fields).json))

    def inbox(self):
        letters = self._door.get("/api/fil").json["lettres"]
        return [letter["corps"] for letter in letters if not letter["mien"] and STAGES[letter["etat"]] != "acked"]

    def ack(self, letter):
        _checked(self._door.post("/api/accuser", msg_id=letter).json)

    def stage(self, letter):
        return _checked(self._door.get(f"/api/letter?id={letter}").json)["stage"]

    def withdraw(self, letter):
        _checked(self._door.post("/api/withdraw", msg_id=letter).json)

    def history(self, peer):
        return [letter["body"] for letter in self._door.get(f"/api/letters?peer={peer}").json["letters"]]

    def peers(self):
        return [peer["address"] for peer in self._door.get("/api/desk").json["people"]]


class Python:
    def __init__(self):
        self._client = valxos.Client("ada")
        self.close = self._client.close

    def _call(self, verb, *arguments, **options):
        try:
            return getattr(self._client, verb)(*arguments, **options)
        except valxos.Error as error:
            raise Refused(problems.CODES.get(error.code, error.code)) from None

    def send(self, body, to=None, reply_to=None, **fields):
        sent = self._call("reply", reply_to, body, **fields) if reply_to else self._call("send", to, body, **fields)
        return sent.id, next((mail.MOTIFS[each.reason] for each in sent.waiting), None), sent.replayed

    def ask(self, to, body, key, seconds):
        sent = self._call("send", to, body, msg_id=key, wait=seconds)
        return sent.wait_reason, sent.reply and sent.reply.body

    def inbox(self):
        return [letter.body for letter in self._call("inbox")]

    def ack(self, letter):
        self._call("ack", letter)

    def stage(self, letter):
        return self._call("status", letter).letter.stage

    def withdraw(self, letter):
        self._call("withdraw", letter)

    def history(self, peer):
        return [letter.body for letter in self._call("history", peer=peer)]

    def peers(self):
        return [peer.address for peer in self._call("peers")]
