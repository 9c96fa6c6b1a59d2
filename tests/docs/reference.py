"""The reference parts of the docs, made from the code's own tables: `python -m tests.docs.reference`."""

from pathlib import Path

from valxos.commands import messenger
from valxos.guichet import catalogue

DOCS = Path(__file__).parents[2] / "docs"
MARK = "<!-- generated -->\n"


def commands():
    offered = sorted(messenger.subcommands().values(), key=lambda each: messenger.GROUPS.index(each.group))
    return "".join(f"\n### {each.name}\n\n```text\n{each.help(common=False)}\n```\n" for each in offered)


def tools():
    def parameter(name, rules, required):
        kind = " \\| ".join(f"`{word}`" for word in rules.get("enum", ())) or rules["type"]
        kind += f", up to {rules['maximum']}" if "maximum" in rules else ""
        return f"| `{name}` | {kind}{', required' if required else ''} | {rules.get('description', '')} |\n"

    text = ""
    for name, tool in catalogue.TOOLS.items():
        rows = "".join(parameter(key, rules, key in tool.required) for key, rules in tool.parameters.items())
        text += f"\n### {name}\n\n{tool.description}\n" + (rows and f"\n| Parameter | Type | |\n|---|---|---|\n{rows}")
    return text


def pages():
    for name, generate in (("commands.md", commands), ("mcp.md", tools)):
        yield DOCS / name, (DOCS / name).read_text().partition(MARK)[0] + MARK + generate()


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text)
