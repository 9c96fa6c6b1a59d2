"""What a migration did or would do, and what a backup holds."""

from __future__ import annotations

from ...model.moves import Copy, Relocation, V1Import
from ..text import count
from .style import Style

_DRY = "This was a dry run, and nothing was written. Add --apply to do it."


def v1_import(found: V1Import, style: Style) -> str:
    root = style("", found.root)
    if not (found.files or found.cards or found.skipped):
        return f"No v1 mail in {root}. If it is elsewhere, give --v1-root."
    lines = [
        f"Found {count(found.letters, 'letter')} ({found.finished:,} finished) "
        f"and {count(len(found.cards), 'name')} in {root}."
    ]
    lines += [f"  {style('red', 'skipped')} {style('', f'{each.path}: {each.reason}')}" for each in found.skipped]
    lines += [f"  {style('yellow', 'note')} {style('', f'{each.path}: {each.reason}')}" for each in found.warnings]
    known = f"; {found.letters - found.new:,} more the office had already" if found.new < found.letters else ""
    imported = f"{style('green', 'Imported')} {count(found.new, 'letter')}{known}."
    return "\n".join([*lines, imported if found.applied else style("dim", _DRY)])


def relocation(found: Relocation, style: Style) -> str:
    done, target = found.marker is not None, style("bold", found.target)
    verb = style("green", "Copied") if done else "Would copy"
    lines = [f"{verb} {count(found.files, 'file')} ({_size(found.size)}) from {style('', found.source)} to {target}."]
    if found.aside:
        lines.append(f"  What was there {'is now' if done else 'would become'} {style('', found.aside)}.")
    if done and found.databases:
        lines.append(f"  The copy of {' and '.join(found.databases)} passed SQLite's integrity check.")
    if found.ignored:
        lines.append(f"  Left behind: {style('', ', '.join(found.ignored))}")
    lines += [
        style("yellow", f"  {path} is a link out of the office, to {to}") for path, to in found.outward_links.items()
    ]
    if found.lacks_operator:
        lines.append(style("yellow", "  web.env names no operator: set VALXOS_WEB_OPERATEUR in it for the web door."))
    ending = "The old folder is unchanged. If you use the services, install them again: they name the office."
    return "\n".join([*lines, ending if done else style("dim", _DRY)])


def backup(found: Copy, style: Style) -> str:
    return (
        f"{style('green', 'Backed up')} {_letters(found)} to {style('', found.path)} ({_size(found.size)}, verified)."
    )


def restoration(found: Copy, style: Style) -> str:
    aside = f"\nThe database that was there is now {style('', found.aside)}." if found.aside else ""
    return f"{style('green', 'Restored')} {_letters(found)} to {style('', found.office)}.{aside}"


def _letters(found: Copy) -> str:
    return f"{count(found.letters, 'letter')} ({found.waiting:,} unacknowledged)"


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"
