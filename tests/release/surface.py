"""How a product's commands, flags, tools and routes are listed."""

import re

from tests import support

# Only ever run by the release's Python, whose modules cannot move. The page's own files may come and go.
_ROUTES = """
import json
from importlib.metadata import distribution
from valxos.web import app, link

def routes(made):
    rules = [rule for rule in made.url_map.iter_rules() if not rule.arguments]
    return sorted(f"{method} {rule}" for rule in rules for method in rule.methods - {"HEAD"})

scripts = distribution("valxos-messenger").entry_points
print(json.dumps({
    "programs": {each.name: each.module.split(".")[-1].replace("_", "-") for each in scripts},
    "routes": {"web": routes(app.create(None)), "link": routes(link.create(None))},
}))
"""


def of_release(user):
    listed = support.run(user.product.python, "-I", "-c", _ROUTES).json
    overview = user.run("--help").out.partition("Options:")[0]
    commands = {word: _command(user.run(f"{word} --help").out) for word in re.findall(r"^  ([\w-]+)", overview, re.M)}
    return {**listed, "commands": commands, "tools": tools(user.guichet())}


def tools(guichet):
    offered = guichet.portal.call(guichet.client.list_tools).tools
    return {
        tool.name: {
            "required": tool.input_schema.get("required", []),
            "parameters": {name: _rules(each) for name, each in tool.input_schema.get("properties", {}).items()},
        }
        for tool in offered
    }


def _rules(schema):
    return {key: value for key, value in schema.items() if key not in ("description", "title")}


def _command(text):
    """A flag that takes a value ends with "="."""
    about, _, options = text.partition("\nOptions:\n")
    rows = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)( [A-Z])?", options.partition("\nExamples:")[0], re.M)
    flags = [name + "=" * bool(value) for names, value in rows for name in names.split(", ")]
    words = re.findall(r"^  ([a-z]+)", about, re.M)
    words += [twin for twins in re.findall(r" \[([a-z][a-z, -]+)\]$", about, re.M) for twin in twins.split(", ")]
    if choices := re.search(r"Usage: \S+ table (.*) NAME", about):
        words = re.findall(r"[a-z]+", choices[1])
    return {"subcommands": words, "flags": flags}
