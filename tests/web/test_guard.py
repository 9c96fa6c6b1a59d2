"""Who gets through the door."""

import json
import os
import re
import time

import pytest

from tests.web.doors import post, stage
from valxos.host import doorsettings
from valxos.host.settings import Settings
from valxos.office.mail import history
from valxos.web import app, context, passes

OPEN = {"/enter", "/icon.svg", "/css/base.css"}
JSON = {"Content-Type": "application/json"}
LETTER = json.dumps({"a": "bo", "corps": "hello"})
BROWSER = {"User-Agent": "Mozilla/5.0"}


def route_table():
    found = Settings()
    flask = app.create(context.Door(found, doorsettings.read(found), "token"))
    for rule in flask.url_map.iter_rules():
        path = re.sub("<.*>", "js/dom.js", rule.rule)
        yield from ((method, path) for method in rule.methods - {"HEAD"})


def test_every_route_is_closed_but_the_three_that_are_declared_open(door):
    table = list(route_table())
    wrong = [{}, {"Authorization": "Bearer no"}, {"Cookie": f"cc2cc_porte_{door.port}={door.token}"}]
    assert {("POST", "/api/poster"), *(("GET", path) for path in OPEN)} <= set(table)
    for method, path in [*table, ("GET", "/nowhere"), ("DELETE", "/api/fil")]:
        for headers in wrong:
            answer = door.call(method, f"{path}?t=n%C3%B6", "{}", {**JSON, **headers})
            assert answer.status == (200 if path in OPEN - {"/enter"} else 401), (method, path)
            assert "Set-Cookie" not in answer.headers
            assert answer.body == b"" or path in {"/", *OPEN}


@pytest.mark.slow
def test_no_route_answers_another_site_port_or_host(door):
    cookie = door.cookie()
    foreign = [
        ({"Host": "rebound.test"}, "foreign-host"),
        ({"Host": f"127.0.0.1.rebound.test:{door.port}"}, "foreign-host"),
        ({"Origin": f"http://127.0.0.1:{door.port + 1}"}, "foreign-site"),
        ({"Origin": "null"}, "foreign-site"),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "no-cors"}, "foreign-site"),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "cors"}, "foreign-site"),
    ]
    for method, path in route_table():
        for headers, code in foreign:
            assert door.call(method, path, LETTER, {**JSON, **cookie, **headers}).refusal == (403, code), path


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate"},
        {"Sec-Fetch-Site": "none", "Sec-Fetch-Mode": "navigate"},  # a link followed from a terminal
        BROWSER,  # over plain HTTP to a proxy
    ],
)
def test_a_browser_acknowledges_mail_only_from_the_page(door, office, headers):
    letter, cookie = post(office, "bo", "ada"), door.cookie()
    assert door.call("GET", "/api/fil", headers={**cookie, **headers}).status == 403
    assert door.call("HEAD", "/api/fil", headers=cookie).status == 405
    assert stage(office, letter) == "waiting"
    door.call("GET", "/api/fil", headers={**cookie, **BROWSER, "X-Valxos-Page": "1"})
    assert stage(office, letter) == "acked"


def test_a_link_signs_in_once_and_its_cookie_is_not_the_token(door):
    link = door.link()
    assert door.call("GET", link, headers={"Sec-Purpose": "prefetch"}).status == 403
    first = door.call("GET", link)
    assert (first.status, first.headers["Location"]) == (302, "/")
    assert {"HttpOnly", "SameSite=Strict"} <= set(first.headers["Set-Cookie"].split("; "))
    assert door.token not in link + first.headers["Set-Cookie"]
    assert door.call("GET", "/api/desk", headers=first.cookie).json["operator"] == "ada"
    assert door.call("GET", link, headers=first.cookie).status == 302
    second = door.call("GET", link)
    assert second.status == 401 and b"valxos-web --open" in second.body
    as_token = {"Authorization": f"Bearer {first.cookie['Cookie'].partition('=')[2]}"}
    assert door.call("GET", "/api/desk", headers=as_token).status == 401


def test_links_and_cookies_expire(door, home, monkeypatch):
    link = door.link()
    for path in (home / ".valxos-messenger/run/web-passes").iterdir():
        os.utime(path, (0, time.time() - passes.LINK_SECONDS - 1))
    assert door.call("GET", link).status == 401
    monkeypatch.setattr(passes, "COOKIE_SECONDS", -1)
    assert door.call("GET", "/api/desk", headers=door.cookie()).status == 401


@pytest.mark.slow
def test_signing_out_ends_a_copied_cookie_and_its_stream(door, stream):
    cookie, other = door.cookie(), door.cookie()
    live = stream(door, "/api/live", cookie)
    live.next("desk")
    assert door.call("POST", "/api/sign-out", "{}", {**JSON, **cookie}).status == 200
    assert list(live.events()) == []
    assert [door.call("GET", "/api/desk", headers=each).status for each in (cookie, other)] == [401, 200]


def test_a_cookie_outlives_a_restart_but_not_its_token(open_door):
    door = open_door()
    cookie = door.cookie()
    for token, status in (("", 200), ("another", 401)):
        door.close()
        door = open_door(VALXOS_WEB_PORT=str(door.port), VALXOS_WEB_JETON=token)
        assert door.call("GET", "/api/desk", headers=cookie).status == status


def test_the_old_query_token_still_works(door):
    moved = door.call("GET", f"/api/pairs?x=1&t={door.token}")
    assert (moved.status, moved.headers["Location"]) == (302, "/api/pairs?x=1")
    assert moved.headers["x-porte-verdict"] == "marque-page"
    assert door.call("GET", "/api/pairs?t=wrong", headers=moved.cookie).status == 200
    sent = door.call("POST", f"/api/poster?t={door.token}", LETTER, JSON)
    assert sent.json["destinataire"] == "bo" and sent.cookie


def test_paths_match_exactly(door):
    assert door.get("/nowhere").refusal == door.get("/api/pairs/").refusal == (404, "route-inconnue")
    for path in ("/polices/a.woff2", "/js/none.js", "/js/..", "/js/" + "a" * 300 + ".js"):
        assert door.get(path).refusal == (404, "fichier-absent")
    for path in (f"//elsewhere.test/?t={door.token}", "/api/%70airs", "/js/..%2f..%2fapp.py"):
        answer = door.get(path)
        assert (answer.status, answer.headers["x-porte-verdict"]) == (404, "cible-reecrite")
    wrong = door.get("/api/poster")
    assert (*wrong.refusal, wrong.json["permis"], wrong.headers["Allow"]) == (405, "methode-refusee", ["POST"], "POST")
    assert [door.get(path).status for path in ("/", "/app.js", "/style.css", "/polices.css")] == [200] * 4


def test_a_proxy_is_let_in_by_name(open_door, office):
    door = open_door(VALXOS_WEB_PROXY="https://Post.test:8443/")
    entered = door.call("GET", door.link(), headers={"Host": "post.test"})
    assert "; Secure" in entered.headers["Set-Cookie"]
    for host in ("post.test", "post.test:8443", f"127.0.0.1:{door.port}"):
        for origin, status in (("https://post.test:8443", 200), ("https://post.test:9000", 403)):
            headers = {**JSON, **entered.cookie, "Host": host, "Origin": origin}
            assert door.call("POST", "/api/poster", LETTER, headers).status == status
    assert history.last_seq(office) == 3


@pytest.mark.parametrize(
    ("setting", "ancestors"),
    [
        ("", "'none'"),
        ("https://a.test http://127.0.0.1:3000", "https://a.test http://127.0.0.1:3000"),
        *((f"https://a.test {bad}", "'none'") for bad in ("https://*.test", "https://b.test/x", "http://u@b", "a;b")),
    ],
)
def test_only_the_named_origins_may_frame_the_page(open_door, setting, ancestors):
    door = open_door(VALXOS_WEB_CADRE_AUTORISE=setting)
    for headers in (door.get("/").headers, door.call("GET", "/nowhere").headers):
        policy = headers["Content-Security-Policy"]
        assert policy.endswith(f"frame-ancestors {ancestors}") and "unsafe" not in policy
        assert headers["X-Frame-Options"] == ("DENY" if ancestors == "'none'" else None)
        assert (headers["Cache-Control"], headers["X-Content-Type-Options"]) == ("no-store", "nosniff")
