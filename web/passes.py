"""What lets a browser in: a link that works once, and then a cookie that is not the token."""

import hashlib
import hmac
import os
import secrets
import time
from contextlib import suppress

from itsdangerous import TimestampSigner

from valxos.host import files
from valxos.host.doorsettings import authority
from valxos.host.paths import Paths

LINK_SECONDS = 3_600
COOKIE_SECONDS = 30 * 86_400
ENTRANCE = "/enter"
_FOLDER = ("run", "web-passes")


def new_link(paths: Paths, host: str, port: int) -> str:
    """Whoever can write in the office can make one, with no need to know the token."""
    key = secrets.token_urlsafe(18)
    _note(paths, "link", key)
    return f"http://{authority(host, port)}{ENTRANCE}?key={key}"


def spend_link(paths: Paths, key: str) -> bool:
    path = _path(paths, "link", key)
    try:
        age = time.time() - os.stat(path).st_mtime
        os.unlink(path)  # of two who race, only one succeeds
    except FileNotFoundError:
        return False
    return age <= LINK_SECONDS


class Passes:
    """Cookies are signed with the token, so they outlive a restart, and a new token ends them all."""

    def __init__(self, paths: Paths, token: str) -> None:
        self._paths, self._token = paths, _bytes(token)
        self._signer = TimestampSigner(self._token, key_derivation="hmac", digest_method=hashlib.sha256)

    def is_token(self, offered: str | None) -> bool:
        return offered is not None and hmac.compare_digest(_bytes(offered), self._token)

    def new_cookie(self) -> str:
        return self._signer.sign(secrets.token_hex(12)).decode()

    def is_cookie(self, offered: str | None) -> bool:
        cookie = offered or ""
        ended = os.path.exists(_path(self._paths, "ended", _cookie_id(cookie)))
        return not ended and self._signer.validate(_bytes(cookie), max_age=COOKIE_SECONDS)

    def end_cookie(self, cookie: str) -> None:
        _note(self._paths, "ended", _cookie_id(cookie))


def _cookie_id(cookie: str) -> str:
    """The part that was signed. The signature itself can be spelled in several ways."""
    return cookie.partition(".")[0]


def _note(paths: Paths, kind: str, secret: str) -> None:
    folder = paths.folder(*_FOLDER)
    for name in files.names_in(folder):
        with suppress(FileNotFoundError):  # spent meanwhile
            if time.time() - os.stat(f"{folder}/{name}").st_mtime > COOKIE_SECONDS:
                files.remove(f"{folder}/{name}")
    files.write_whole(_path(paths, kind, secret), "")


def _path(paths: Paths, kind: str, secret: str) -> str:
    return paths.file(*_FOLDER, f"{kind}-{hashlib.sha256(_bytes(secret)).hexdigest()}")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
