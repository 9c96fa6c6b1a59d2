"""An office that the release filled, a backup of it, and what the release read there."""

import gzip
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from .scenario import FIRST, SECOND
from .shapes import RECORDED, recorded

OFFICE = ".valxos-messenger"
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
ODD = "Déjà vu, e\u0301, 郵便局, \U0001f469\u200d\U0001f4bb, \u202eשלום\u202c, \u2028 \ufeff\x1b[1m\r\n\t'\"\\ ```"


def fill(user):
    run = user.run
    run("install --harness claude --operator grace", None)
    user.session("api", FIRST)
    ended = user.session("api", SECOND)
    run("chaise designate api 7c1e09aa")
    run("send --to api#52b0c1de --msg-id to-a-chair hello")
    ended.kill()
    run("chaise reap")
    run("send --to api --msg-id rung 'The build is green.'")
    run("facteur --once --quiet")
    run("send --to bo --msg-id acked --subject Migration --type task --priority high 'Rename users.email'")
    run("send --to bo --msg-id read --thread-id plans 'Read, and left open.'")
    run("inbox", "bo")
    run("send --reply-to acked --keep-open --msg-id interim 'On it.'", "bo")
    run("send --reply-to acked --msg-id answer Done.", "bo")
    run("send --to bo --msg-id withdrawn Oops.")
    run("withdraw withdrawn")
    run("send --to nobody --msg-id resent 'Who is there?'")
    run("resend resent --to cy")
    run("send --to bo,cy --msg-id batch 'To you both.'")
    run("table create backend bo cy dee")
    run("table remove backend dee")
    run("send --to table:backend --msg-id freeze --priority critical 'Freeze at five.'")
    run("send --broadcast --msg-id everyone --priority low Lunch.")
    run("chaise forward robert bo --note renamed")
    run("chaise alias ops cy")
    run("send --to robert --msg-id forwarded 'To an old name.'")
    run("send --to bo --msg-id odd --subject 'Ça va ✉' --body-file -", stdin=ODD)
    run("send --to cy --msg-id expiring --expires 1d Soon.")
    run("send --to ada --msg-id farewell Bye.", "dee")
    run("unregister --id dee")
    run("backup backup.db")


def read(user):
    """Only what neither the clock nor the machine can change."""

    def ids(line, who):
        found = [each["msg_id"] for each in user.run(line, who).json["messages"]]
        return [each for each in found if not each.startswith("notice-")]  # they come as the letters grow old

    def only(items, *keys):
        return [{key: each[key] for key in keys} for each in items]

    return {  # these two first, as a name that reads gets a card
        "forwards": user.run("chaise --json forwards").json,
        "peers": only(user.run("peers --all").json["peers"], "id", "lineage", "harness"),
        "letters": {
            each["msg_id"]: each for each in map(json.loads, user.run("export --all", "grace").out.split("\n")[:-1])
        },
        "inboxes": {who: ids("inbox --mark-delivered false", who) for who in ("bo", "cy")},
        "searches": {words: ids(f"search {words}", "bo") for words in ("deja", "郵便")},
        "timeline": only(user.run("status acked").json["timeline"], "at", "event", "by"),
        "tables": user.run("table list").json,
    }


def record(user):
    fill(user)
    user.close()
    office = user.home / OFFICE
    for path in (office / "office.db", user.home / "backup.db"):
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute("UPDATE peers SET hostname = 'host' WHERE hostname IS NOT NULL")
        # Of the same length, so that every other byte stays where the release put it.
        data = path.read_bytes().replace(bytes(user.home), b"/placeholder".ljust(len(bytes(user.home)), b"_"))
        if BOOT_ID.exists():
            boot = BOOT_ID.read_bytes().strip()
            data = data.replace(boot, re.sub(rb"\w", b"0", boot))
        (RECORDED / f"{path.name}.gz").write_bytes(gzip.compress(data, mtime=0))
    files = {path.name: path.read_text() for path in office.iterdir() if path.is_file() and ".db" not in path.name}
    return {"files": files, **read(user)}


def unpack(name, folder):
    path = folder / name
    path.write_bytes(gzip.decompress((RECORDED / f"{name}.gz").read_bytes()))
    path.chmod(0o600)
    return path


def lay_out(user):
    (user.home / OFFICE).mkdir(mode=0o700)
    for name, text in recorded("office")["files"].items():
        user.write(f"{OFFICE}/{name}", text).chmod(0o600)
    unpack("office.db", user.home / OFFICE)
