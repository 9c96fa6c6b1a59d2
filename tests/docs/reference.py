"""The reference parts of the docs, made from the code's own tables: `python -m tests.docs.reference`."""

import ast
import dataclasses
import inspect
import re
from collections import defaultdict
from pathlib import Path

import valxos
from tests.docs import meanings
from valxos.client.public.client import Options
from valxos.commands import messenger
from valxos.guichet import brief_catalogue, catalogue
from valxos.host.settings import _FILED, FRENCH, TIMINGS
from valxos.model import task
from valxos.model.reasons import STUCK, Reason
from valxos.model.schedule import Rules
from valxos.views.reasons import REASONS
from valxos.views.wire.mail import MOTIFS

DOCS = Path(__file__).parents[2] / "docs"
MARK = "<!-- generated -->\n"
UNDESCRIBED = "Not described yet"


def table(headings, rows):
    def line(cells):
        return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |\n"

    return "\n" + line(headings) + "|---" * len(headings) + "|\n" + "".join(map(line, rows))


def capital(words):
    return words[:1].upper() + words[1:]


def commands():
    offered = sorted(messenger.subcommands().values(), key=lambda each: messenger.GROUPS.index(each.group))
    links = defaultdict(list)
    for each in offered:
        links[each.group].append(f"[`{each.name.split()[-1]}`](#{each.name.replace(' ', '-')})")
    overview = table(("Subject", "Commands"), ((group, ", ".join(names)) for group, names in links.items()))
    return overview + "".join(f"\n### {each.name}\n\n```text\n{each.help(common=False)}\n```\n" for each in offered)


def tools():
    text = ""
    for name, tool in catalogue.TOOLS.items():
        advertised = brief_catalogue.TOOLS[name].parameters
        rows = []
        for key, rules in (tool.parameters | (tool.unlisted or {}) | advertised).items():
            rows.append(_parameter(name, key, rules, key in tool.required, key in advertised))
            items = rules.get("items", {})
            for inner, inner_rules in items.get("properties", {}).items():
                rows.append(_parameter(name, f"{key}[].{inner}", inner_rules, inner in items["required"], True))
        text += f"\n### {name}\n\n{tool.description}\n" + (
            table(("Parameter", "Type", "Meaning"), rows) if rows else ""
        )
    return text


def _parameter(tool, key, rules, is_required, is_advertised):
    kind = ", ".join(f"`{word}`" for word in rules.get("enum", ())) or rules["type"]
    kind += f", up to {rules['maximum']}" if "maximum" in rules else ""
    kind += ", required" if is_required else ""
    words = meanings.PARAMETERS.get(f"{tool}.{key}") or meanings.PARAMETERS.get(key, UNDESCRIBED)
    return f"`{key}`" if is_advertised else f"*`{key}`*", kind, words


def python():
    text = "\n## Client\n"
    for method in ast.parse(inspect.getsource(valxos.Client)).body[0].body:
        if isinstance(method, ast.FunctionDef) and (method.name == "__init__" or not method.name.startswith("_")):
            text += _method(method)
    text += "\n### Options of send and reply\n" + _fields(Options) + "\n## Results\n"
    for result in filter(dataclasses.is_dataclass, (getattr(valxos, name) for name in valxos.__all__)):
        text += f"\n### {result.__name__}\n" + _fields(result)
    return text


def _method(method):
    parameters = re.sub(r"^self(, )?", "", ast.unparse(method.args)).replace("=", " = ")
    if method.name == "__init__":
        return f"\n`Client({parameters})`\n\n{valxos.Client.__doc__}\n"
    call = method.name if method.decorator_list else f"{method.name}({parameters})"
    words = ast.get_docstring(method) or UNDESCRIBED
    return f"\n### {method.name}\n\n`{call} -> {ast.unparse(method.returns)}`\n\n{words}\n"


def _fields(record):
    """Each is described by the comment beside it."""
    found = re.findall(r"^    (\w+): (.*?)(?:  # (.*))?$", inspect.getsource(record), re.M)
    for name, member in vars(record).items():
        if isinstance(member, property):
            found.append((name, re.search(r"-> (.*):", inspect.getsource(member.fget))[1], member.__doc__))
    rows = [(f"`{name}`", f"`{kind}`".replace('"', ""), capital(words or UNDESCRIBED)) for name, kind, words in found]
    return table(("Name", "Type", "Meaning"), rows)


def reasons():
    def row(reason):
        words = re.sub(r"\{(suggestions|moved|lost)\}", "", REASONS[reason])
        words = re.sub(r"\{(\w+)\}", lambda field: field[1].upper(), words)
        motif = f" (`{MOTIFS[reason]}`)" if reason in MOTIFS else ""
        return f"`{reason}`{motif}", "yes" if STUCK in reason.implies else "", capital(words)

    return (
        "\n## Why a letter waits\n\n"
        "In Python the code is `Waiting.reason`. In JSON it is `attente.motif`, beside a `message` and perhaps\n"
        "`suggestions` of close names. Where a French code is in brackets, `motif` gives that instead.\n"
        "A letter that is *stuck* calls for a person.\n"
        + table(("Code", "Stuck", "What the office says"), map(row, Reason))
        + "\n## Why a task does not move\n\nThe code is a task's `reason`, in JSON and in Python.\n"
        + table(("Code", "Meaning"), ((f"`{why}`", capital(words)) for why, words in task.WHY.items()))
    )


def settings():
    def meaning(name):
        return meanings.SETTINGS.get(name, UNDESCRIBED)

    files = {name: f"`{file}`" for file, names in _FILED.items() for name in names}
    timings = {name: getattr(Rules, field) // unit for field, (name, unit, _) in TIMINGS.items()}
    others = [name for name in {**meanings.SETTINGS, **files} if name not in timings]
    return (
        "\n## Variables\n"
        + table(("Variable", "File", "Meaning"), ((f"`VALXOS_{n}`", files.get(n, ""), meaning(n)) for n in others))
        + "\n## Timings\n\n"
        "Each process reads these from its own environment. A value that is not a number is ignored, and the Facteur\n"
        "and the doctor say so.\n"
        + table(("Variable", "Default", "Meaning"), ((f"`VALXOS_{n}`", v, meaning(n)) for n, v in timings.items()))
        + "\n## French names\n\n"
        "These settings first had French names, which still work. **If both are set in the same place, the English\n"
        "one wins,** and the doctor points it out. The environment outranks a file in either language.\n"
        + table(("English", "French"), ((f"`VALXOS_{en}`", f"`VALXOS_{fr}`") for en, fr in FRENCH.items()))
    )


def pages():
    made = {"commands": commands, "mcp": tools, "python": python, "reasons": reasons, "settings": settings}
    for name, generate in made.items():
        path = DOCS / f"{name}.md"
        yield path, path.read_text().partition(MARK)[0] + MARK + generate()


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text)
