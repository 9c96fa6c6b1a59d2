"""Who gets in. Every request passes here, and every route is closed unless it is marked `open_to_all`.

Cookies are sent to every port of a host, and by any page that the browser has open. So a cookie alone
proves nothing: the request must also name this door as its host, and come from this door's own page.
"""

from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlencode

from flask import Response, current_app, g, request
from werkzeug.exceptions import MethodNotAllowed

from valxos.model.errors import Refusal
from valxos.views.wire import door as wire
from valxos.web.context import door, static_file
from valxos.web.passes import COOKIE_SECONDS

PAGE_HEADER = "X-Valxos-Page"  # no other origin can send it, as no preflight is ever granted
_LOCAL_NAMES = ("127.0.0.1", "[::1]", "localhost")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)

View = TypeVar("View", bound=Callable[..., object])


def open_to_all(view: View) -> View:
    return _mark(view, "open_to_all")


def entry_point(view: View) -> View:
    """A link on another site may lead here. It must change nothing in the office."""
    return _mark(view, "entry_point")


def changes_mail(view: View) -> View:
    """A GET that marks letters, which a browser may make only from the page itself."""
    return _mark(view, "changes_mail")


def is_marked(name: str) -> bool:
    return getattr(current_app.view_functions.get(request.endpoint or ""), name, False)


def admit() -> Response | None:
    """None lets the request through to its route."""
    g.outcome = "locked"
    _check_host()
    _check_site()
    passes = door().passes
    by_query = passes.is_token(request.args.get("t"))
    if not (by_query or has_bearer() or has_cookie() or is_marked("open_to_all")):
        return signed_out() if is_marked("entry_point") else Response(status=401)
    g.set_cookie = by_query
    _check_target()
    if by_query and request.method == "GET":  # leave the token out of the address bar
        g.outcome = "bookmark"
        query = urlencode([(key, value) for key, value in request.args.items(multi=True) if key != "t"])
        return onward(_target() + (f"?{query}" if query else ""))
    _check_route()
    if is_marked("changes_mail") and _is_browser() and not (has_bearer() or _is_from_the_page()):
        raise Refusal("foreign-site", "this call acknowledges mail, so a browser may make it only from the page")
    g.outcome = "route"
    return None


def has_bearer() -> bool:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and door().passes.is_token(token.strip())


def has_cookie() -> bool:
    return any(map(door().passes.is_cookie, request.cookies.getlist(door().cookie)))


def signed_out() -> Response:
    return static_file("signed-out.html", 401)


def onward(target: str) -> Response:
    if request.headers.get("Sec-Fetch-Site") == "cross-site":
        # After a redirect the visit would still count as cross-site, and be made without the cookie.
        return Response("", headers={"Refresh": f"0; url={target}"}, mimetype="text/html")
    return Response(status=302, headers={"Location": target})


def seal(response: Response) -> Response:
    framers = door().options.framers
    ancestors = " ".join(framers) or "'none'"
    response.headers["Cache-Control"] = "no-store"
    response.headers["Content-Security-Policy"] = f"{_POLICY}; frame-ancestors {ancestors}"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers[wire.OUTCOME_HEADER] = wire.OUTCOMES[g.get("outcome", "door-failure")]
    if not framers:
        response.headers["X-Frame-Options"] = "DENY"
    if g.get("set_cookie"):
        secure = any(entry.startswith("https://") for entry in _proxies_named(_host()))
        cookie = door().passes.new_cookie()
        response.set_cookie(door().cookie, cookie, COOKIE_SECONDS, httponly=True, samesite="Strict", secure=secure)
    return response


def _mark(view: View, name: str) -> View:
    setattr(view, name, True)
    return view


def _check_host() -> None:
    """Any port will do, as a tunnel changes it; a rebinding attack needs a name."""
    if _name(_host()) not in _LOCAL_NAMES and not _proxies_named(_host()):
        raise Refusal("foreign-host", f"this door is not {_host()[:80]!r}: name your proxy in VALXOS_WEB_PROXY")


def _check_site() -> None:
    headers = request.headers
    site, origin = headers.get("Sec-Fetch-Site", "none"), headers.get("Origin")
    visit = request.method == "GET" and headers.get("Sec-Fetch-Mode") == "navigate" and is_marked("entry_point")
    if origin is not None and not _is_own(origin.lower()):
        raise Refusal("foreign-site", f"{origin[:80]!r} is not this door's page: name a proxy in VALXOS_WEB_PROXY")
    if site not in ("same-origin", "none") and not visit:
        raise Refusal("foreign-site", "another site or port may not call this door")
    if "prefetch" in headers.get("Sec-Purpose", ""):  # it would spend a link that nobody has followed
        raise Refusal("foreign-site", "nothing here may be fetched ahead of time")


def _check_target() -> None:
    if _target() != request.path:
        g.outcome = "rewritten-target"
        raise Refusal(g.outcome, "paths must match exactly")


def _check_route() -> None:
    allowed = request.url_rule.methods if request.url_rule else None
    if isinstance(request.routing_exception, MethodNotAllowed):
        allowed = set(request.routing_exception.valid_methods or ())
    if not allowed:
        g.outcome = "unknown-route"
        raise Refusal(g.outcome, "the door has no such route")
    if request.method not in (methods := sorted(allowed - {"HEAD"})):  # a HEAD would acknowledge unseen mail
        g.outcome = "wrong-method"
        raise Refusal(g.outcome, f"this route takes {' or '.join(methods)}", allowed=methods)


def _is_own(origin: str) -> bool:
    scheme, _, authority = origin.partition("://")
    proxies = door().options.proxies
    return scheme in ("http", "https") and (authority == _host() or origin in proxies or authority in proxies)


def _is_browser() -> bool:
    """Over plain HTTP to a proxy a browser sends no fetch metadata, but no page can hide its name."""
    return "Sec-Fetch-Site" in request.headers or request.user_agent.string.startswith("Mozilla/")


def _is_from_the_page() -> bool:
    return PAGE_HEADER in request.headers or request.headers.get("Sec-Fetch-Site") == "same-origin"


def _proxies_named(host: str) -> list[str]:
    return [entry for entry in door().options.proxies if _name(entry.rpartition("/")[2]) == _name(host)]


def _host() -> str:
    return request.headers.get("Host", "").lower()


def _name(authority: str) -> str:
    name, colon, port = authority.rpartition(":")
    return name if colon and port.isdecimal() else authority


def _target() -> str:
    """The path as it was sent, before any decoding or tidying."""
    return str(request.environ.get("REQUEST_URI", request.path)).partition("?")[0]
