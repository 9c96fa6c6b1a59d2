"""What to tell a model whose shell runs in a sandbox that shuts it out of the office."""

import json

from ..host import files


def of_claude(root: str, house: str) -> str:
    allowed = json.dumps({"sandbox": {"filesystem": {"allowWrite": [root]}}}, ensure_ascii=False)
    return _advice("Claude Code", root, f"add `{allowed}` to {house}/settings.json")


def of_codex(root: str, house: str) -> str:
    """A permission profile, where one is chosen, takes the place of the older settings."""
    import tomllib

    path, folder = f"{house}/config.toml", json.dumps(root, ensure_ascii=False)
    try:
        config = tomllib.loads((files.read_small(path) or b"").decode("utf-8-sig"))
    except ValueError:
        config = {}
    profile = None if "sandbox_mode" in config else config.get("default_permissions")
    if not isinstance(profile, str):
        lines = [f"sandbox_workspace_write.writable_roots = [{folder}]"]
    elif profile.startswith(":"):  # built in, so it cannot be added to
        own = f'permissions.mail = {{ extends = "{profile}", filesystem = {{ {folder} = "write" }} }}'
        lines = ['default_permissions = "mail"', own]
    else:
        lines = [f'permissions.{json.dumps(profile)}.filesystem.{folder} = "write"']
    return _advice("Codex", root, f"set {' and '.join(f'`{line}`' for line in lines)} in {path}")


def _advice(title: str, root: str, remedy: str) -> str:
    return (
        f"{title}'s sandbox keeps commands from writing to {root}: "
        f"use the MCP tools (send, inbox, ack), or have the user {remedy}"
    )
