"""Every command, tool and route, in success and in its main refusals. Each chapter starts in an empty home.

A step is known by its text. After adding or editing one, record it from the release: see `record.py`.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from functools import partial

from tests.support import Session
from tests.support.broker import Broker

FIRST, SECOND = "7c1e09aa-0000-4000-8000-000000000001", "52b0c1de-0000-4000-8000-000000000002"


def mail(user):
    do = user.command
    do("inbox", "ada")
    do("whoami")
    do("send --to bo --msg-id first --subject Build --priority high --type task --expires 1d --thread-id t green")
    do("send --to bo --msg-id first --subject Build --priority high --type task --expires 1d --thread-id t green")
    do("send --to nobody --msg-id stray --body-file -", stdin="hello")
    do("send --to bo,cy --msg-id both --body hello")
    do("send --to bo --wait 0.01 --msg-id question ready")
    do("send --to nobody --strict hello")
    do("send --to bo --from cy hello")
    do("send --to bo --priority loud hello")
    do("inbox --limit 2", "bo")
    do("send --reply-to first --msg-id answer thanks", "bo")
    do("send --broadcast hello")
    do("inbox --ack question", "bo")
    do("inbox --ack missing", "bo")
    do("inbox --ack stray", "bo")
    do("inbox --wait 0.01", "eve")
    do("status first")
    do("status both")
    do("status stray")
    do("status missing")
    do("withdraw first")
    do("withdraw answer", "bo")
    do("resend stray --to bo")
    do("resend missing")
    do("history --peer bo --limit 3")
    do("history --all")
    do("search green")
    do("export --thread t")
    do("export --output mail.mbox")
    do("table create backend bo cy")
    do("table add backend dee")
    do("table remove backend cy")
    do("table list")
    do("send --to table:backend freeze")
    do("send --to table:missing freeze")
    do("unregister --id bo")
    do("unregister --id missing")
    line = user.serve("monitor", "bo").stdout.readline()
    word, _, event = line.partition(" ")
    user.note("monitor", word, json.loads(event))
    do("monitor --reap-only")


def chairs(user):
    do = user.command
    user.session("api", FIRST)
    second = user.session("api", SECOND)
    do("send --to api --msg-id torn hello")
    do("peers")
    do("unregister --id api#7c1e09aa")
    do("chaise --json designate api missing")
    for lineages, listing, designate, release, forward, forwards in (
        ("lineages", "chairs", "designate", "release", "forward", "forwards"),
        ("lignees", "chaises", "designer", "liberer", "reexpedier", "anciens-noms"),
    ):
        do(f"chaise --json {designate} api 7c1e09aa")
        do(f"chaise --json {lineages}")
        do(f"chaise --json {listing} api")
        do(f"chaise --json {release} api")
        do(f"chaise --json {forward} old-{forward} api --note renamed")
        do(f"chaise --json {forwards}")
    do("chaise --json alias backend api")
    do("chaise --json end old-forward")
    do("chaise --json unforward old-reexpedier")
    do("chaise --json unalias backend")
    second.kill()
    do("chaise --json reap")
    do("chaise --json moissonner")
    do("facteur --once --quiet")
    do("facteur --once --quiet --only missing")
    do("facteur --rounds 1 --quiet")
    do("peers --all")
    user.callback(Session(title="plain").kill)
    do("peers --plain")


def tools(user):
    call = partial(user.tool, user.guichet())
    user.run("send --to ada --msg-id in-1 --subject Build green", "bo")
    user.run("send --to ada --msg-id in-2 --body-file -", "bo", stdin="long " * 8000)
    call("whoami")
    call("register", description="the API", project="shop", model="small")
    call("register", id="cy")
    call("list_peers")
    call("list_peers", plain=True)
    call("inbox")
    call("inbox", msg_id="in-2", offset=100)
    call("inbox", self="bo")
    call("send", reply_to="in-1", body="soon", keep_open=True)
    call("send", reply_to="in-1", body="thanks")
    call("ack", msg_id="in-2")
    call("ack", msg_ids=["in-1", "in-2"])
    call("ack", msg_id="missing")
    call("inbox", wait_seconds=0.01)
    call("send", to="bo", body="hello", msg_id="out-1", subject="Hi", priority="low", msg_type="task", expires="1d")
    call("send", to="bo", body="ready?", wait_seconds=0.01)
    call("send", to="bo,cy", body="hello")
    call("send", to="nobody", body="hello", msg_id="stray")
    call("send", to="nobody", body="hello", strict=True)
    call("send", to="bo")
    call("broadcast", body="hello")
    call("history", limit=2)
    call("history", query="green")
    call("letter", msg_id="stray")
    call("letter", msg_id="out-1", action="withdraw")
    call("letter", msg_id="stray", action="resend", to="bo")
    call("letter", msg_id="missing")
    call("table", action="create", name="backend", members=["bo"])
    call("table", action="add", name="backend", members=["cy"])
    call("table", action="remove", name="backend", members=["bo"])
    call("table", action="add", name="missing", members=["bo"])
    call("table")
    call("unregister", id="cy")
    call("unregister", id="missing")


def _door(user):
    user.write(".valxos-messenger/web.env", "VALXOS_WEB_OPERATEUR=grace\nVALXOS_WEB_JETON=" + "t" * 43).chmod(0o600)
    word, place = user.serve("web").stdout.readline().split()
    user.note("web", word, None)
    port = int(place.rpartition(":")[2])

    def ask(line, body=None, headers=None, why=""):
        return user.request(port, line, body, {"Authorization": "Bearer " + "t" * 43, **(headers or {})}, why)

    return ask


def page(user):
    user.session("api", FIRST)
    ask = _door(user)
    user.run("send --to grace --msg-id note hello")
    user.run("send --to grace --msg-id task --type task review")
    user.run("send --to bo --msg-id private hello")
    for path in ("/", "/icon.svg", "/css/base.css", "/app.js", "/style.css", "/polices.css"):
        ask(f"GET {path}")
    user.values["key"] = user.command("web --open --json", None, env={"BROWSER": "true"})["link"].partition("key=")[2]
    ask("GET /enter?key=$key")
    ask("GET /enter?key=$key")
    user.command("web", None)
    ask("POST /api/poster", {"a": "ada", "corps": "hi", "objet": "Hi", "msg_id": "out", "priorite": "high"})
    ask("POST /api/poster", {"a": "ada", "corps": "hi", "objet": "Hi", "msg_id": "out", "priorite": "high"})
    ask("POST /api/poster", {"a": "nobody", "corps": "hi", "msg_id": "stray"})
    ask("POST /api/poster", {"a": "ada,bo", "corps": "hi"})
    ask("POST /api/poster", {"corps": "hi"})
    ask("POST /api/poster", {"a": "ada"})
    ask("POST /api/poster", {"a": "table:missing", "corps": "hi"})
    ask("POST /api/poster", "not JSON")
    ask("POST /api/poster", {}, {"Content-Type": "text/plain"}, "as text")
    ask("GET /api/poster")
    ask("GET /api/missing")
    ask("GET /api/pairs")
    ask("GET /api/pairs", None, {"Authorization": ""}, "with no token")
    ask("GET /api/pairs", None, {"Host": "elsewhere.example"}, "for another host")
    ask("GET /api/pairs", None, {"Origin": "https://elsewhere.example"}, "from another site")
    ask("GET /api/fil")
    ask("POST /api/accuser", {"msg_id": "task"})
    ask("POST /api/accuser", {"msg_id": "private"})
    ask("POST /api/accuser", {"msg_id": "missing"})
    ask("POST /api/accuser", {})
    ask("GET /api/desk")
    ask("GET /api/letters?scope=all&q=review")
    ask("GET /api/letter?id=task")
    ask("GET /api/letter?id=missing")
    ask("POST /api/designate", {"lineage": "api", "chair": "7c1e09aa"})
    ask("POST /api/resend", {"msg_id": "stray", "to": "ada"})
    ask("POST /api/forward", {"old": "nobody", "new": "ada"})
    ask("POST /api/withdraw", {"msg_id": "out"})
    ask("POST /api/sign-out", {})
    # Last, as a stream that lingers would hear the bell, and change the answer to a send.
    ask("GET /api/evenements")
    ask("GET /api/live")


def links(user):
    hub = user.command
    far = partial(user.command, env={"VALXOS_MESSENGER_HOME": user.home / "far"})
    user.run("inbox")
    server = user.serve("link serve --port 0")
    ask = _door(user)
    port = user.values["port"] = user.note("link serve", "serving", json.loads(server.stdout.readline()))["port"]

    far("link sync")
    user.values["request"] = far("link connect http://127.0.0.1:$port --name lab")["request_id"]
    hub("link approve missing")
    hub("link approve $request")
    far("send --to hub/ada --msg-id across hello", "bo")
    far("link sync")
    hub("inbox")
    hub("peers")
    user.values["request"] = far("link reauthorize")["request_id"]
    hub("link list")
    hub("link deny $request")
    far("link cancel")
    far("link disconnect")
    far("link status")
    hub("link revoke lab")

    def call(secret, route, **message):
        headers = {"Authorization": f"Bearer {secret * 43}"}
        return user.request(port, f"POST /link/{route}", {"protocol": 1, **message}, headers, f"as {secret}")

    for secret in "abc":
        call(secret, "join", office=f"office-{secret}")
    asking = ask("GET /api/desk")["links"]["requests"]
    user.values.update({each["name"][-1]: each["request_id"] for each in asking if each["state"] == "pending"})
    call("a", "exchange", number=1)
    ask("POST /api/link/approve", {"request_id": "$a"})
    ask("POST /api/link/deny", {"request_id": "$b"})
    call("c", "cancel")
    call("a", "join", office="office-a")
    call("a", "exchange", number=2)
    user.run("send --to office-a/cy hello")
    parcel = {"id": "raw", "sender": "office-a/cy", "to": "hub/ada", "thread": "raw", "body": "hello"}
    call("a", "exchange", number=3, letters=[parcel])
    call("a", "exchange", number=3)
    call("a", "exchange", number="four")
    call("a", "exchange", protocol=9999)
    call("z", "exchange")
    call("a", "missing")
    ask("POST /api/link/revoke", {"name": "office-a"})
    call("a", "exchange", number=5)


def upkeep(user):
    do = partial(user.command, who=None)
    do("backup office.db")
    with closing(Broker(user.home / ".cc2cc-v2")) as broker:
        broker.letter("old")
    do("migrate-home")
    do("migrate-home --apply")
    letter = {"id": "v1", "from": "ada", "to": "bo", "timestamp": "2026-05-02T08:00:00Z", "content": {"text": "hi"}}
    user.write(".cc2cc/to-bo/inbox/1.json", json.dumps(letter))
    do("migrate-v1")
    do("migrate-v1 --apply")
    do("install --harness claude,codex,gemini,opencode --operator grace --wake never --systemd")
    do("install --harness claude --dry-run")
    do("install --harness missing")
    do("doctor")
    do("uninstall --dry-run")
    do("uninstall")
    do("backup office.db")
    do("backup office.db")
    do("restore office.db")
    do("restore missing.db")
    with closing(sqlite3.connect(shutil.copy(user.home / "office.db", user.home / "later.db"))) as later:
        later.execute("PRAGMA user_version = 9999")
    do("restore later.db")
    link = next(filter(None, (re.search(r"http://[\d.]+:(\d+)(\S+)", line) for line in user.serve("up").stdout)))
    user.values["link"] = link[2]
    user.note("up", "prints a link", None)
    user.request(int(link[1]), "GET $link")
    do("facteur")
    do("restore office.db")


CHAPTERS = {chapter.__name__: chapter for chapter in (mail, chairs, tools, page, links, upkeep)}
