"""What a migration did or would do, and what a backup holds."""

from ...model.moves import Copy, Relocation, V1Import
from ..text import count
from .style import Style

_DRY = "This was a dry run, and nothing was written. Add --apply to do it."


def v1_import(given: V1Import, style: Style) -> str:
    root = style("", given.root)
    if not (given.files or given.cards or given.skipped):
        return f"No v1 mail in {root}. If it is elsewhere, give --v1-root."
    lines = [
        f"Found {count(given.letters, 'letter')} ({given.finished:,} finished) "
        f"and {count(len(given.cards), 'name')} in {root}."
    ]
    lines += [f"  {style('red', 'skipped')} {style('', f'{each.path}: {each.reason}')}" for each in given.skipped]
    lines += [f"  {style('yellow', 'note')} {style('', f'{each.path}: {each.reason}')}" for each in given.warnings]
    known = f"; {given.letters - given.new:,} more the office had already" if given.new < given.letters else ""
    imported = f"{style('green', 'Imported')} {count(given.new, 'letter')}{known}."
    return "\n".join([*lines, imported if given.applied else style("dim", _DRY)])


def relocation(move: Relocation, style: Style) -> str:
    done, target = move.marker is not None, style("bold", move.target)
    verb = style("green", "Copied") if done else "Would copy"
    lines = [f"{verb} {count(move.files, 'file')} ({_size(move.size)}) from {style('', move.source)} to {target}."]
    if move.aside:
        lines.append(f"  What was there {'is now' if done else 'would become'} {style('', move.aside)}.")
    if done and move.databases:
        lines.append(f"  The copy of {' and '.join(move.databases)} passed SQLite's integrity check.")
    if move.ignored:
        lines.append(f"  Left behind: {style('', ', '.join(move.ignored))}")
    for path, to in move.outward_links.items():
        lines.append(style("yellow", f"  {path} is a link out of the office, to {to}"))
    if move.lacks_operator:
        lines.append(style("yellow", "  web.env names no operator: set VALXOS_WEB_OPERATOR in it for the web door."))
    ending = "The old folder is unchanged. If you use the services, install them again: they name the office."
    return "\n".join([*lines, ending if done else style("dim", _DRY)])


def backup(copy: Copy, style: Style) -> str:
    return f"{style('green', 'Backed up')} {_letters(copy)} to {style('', copy.path)} ({_size(copy.size)}, verified)."


def restoration(copy: Copy, style: Style) -> str:
    aside = f"\nThe database that was there is now {style('', copy.aside)}." if copy.aside else ""
    return f"{style('green', 'Restored')} {_letters(copy)} to {style('', copy.office)}.{aside}"


def _letters(copy: Copy) -> str:
    return f"{count(copy.letters, 'letter')} ({copy.waiting:,} unacknowledged)"


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"
