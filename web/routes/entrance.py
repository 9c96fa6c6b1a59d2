"""The page and its files; signing in and out."""

from flask import Blueprint, Response, g, request

from valxos.web import guard, passes
from valxos.web.context import answer, door, posted, static_file

routes = Blueprint("entrance", __name__)


@routes.get("/")
@guard.entry_point
def page() -> Response:
    return static_file("index.html")


@routes.get(passes.ENTRANCE)
@guard.open_to_all
@guard.entry_point
def enter() -> Response:
    g.set_cookie = passes.spend_link(door().settings.paths, request.args.get("key", ""))
    return guard.onward("/") if g.set_cookie or guard.has_cookie() else guard.signed_out()


@routes.post("/api/sign-out")
def sign_out() -> Response:
    posted()
    for cookie in filter(door().passes.is_cookie, request.cookies.getlist(door().cookie)):
        door().passes.end_cookie(cookie)
    response = answer({"signed_out": True})
    response.delete_cookie(door().cookie)
    return response


@routes.get("/icon.svg")
@routes.get("/css/base.css")
@guard.open_to_all
def signed_out_file() -> Response:
    return static_file(request.path[1:])


@routes.get("/app.js")
@routes.get("/style.css")
@routes.get("/polices.css")
@routes.get("/<any(js, css, polices):folder>/<name>")
def file(**_: str) -> Response:
    return static_file(request.path[1:])
