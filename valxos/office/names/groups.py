"""Tables: named groups. A letter to `table:NAME` becomes one letter for each member but its sender."""

from collections.abc import Sequence

from ...model.address import TABLE, checked_address, checked_name, split_addresses
from ...model.errors import BadInput, Refusal
from ...model.letter import check_recipient_count
from ...model.peer import Caller, Table
from ...model.quoting import token, tokens
from ...store import tables
from ..office import Write
from ..roster import Roster


def change(write: Write, caller: Caller, action: str, name: str, members: Sequence[str]) -> Table:
    name = checked_name(name.strip().lower().removeprefix(TABLE))
    members = [checked_address(member) for listed in members for member in split_addresses(listed)]
    if any(member.lower().startswith(TABLE) for member in members):
        raise BadInput("a table cannot be a member of a table: add its members")
    if action == "delete":
        return _delete(write, caller, name, members)
    if action != "create" and not members:
        raise BadInput(f"name the members to {action}")
    if action == "create" and not tables.create(write.db, name, write.now):
        raise Refusal("table-exists", f"{_called(name)} exists already: add members to it")
    spellings = {member.lower(): member for member in _existing(write, name).members}
    for typed in members:
        member = spellings.setdefault(typed.lower(), typed)  # SQLite ignores the case of ASCII letters alone
        if action != "remove":
            tables.add_member(write.db, name, member, write.now)
        elif not tables.remove_member(write.db, name, member, write.now):
            raise Refusal("not-a-member", f"{token(member)} is not a member of {_called(name)}")
    table = _existing(write, name)
    check_recipient_count(len(table.members))
    write.record(f"table-{action}", caller.id, table=name, members=members)
    return table


def every(roster: Roster) -> list[Table]:
    return tables.every(roster.db)


def others_at(write: Write, caller: Caller, name: str) -> list[str]:
    members = _existing(write, name.strip().lower()).members
    others = [member for member in members if not write.roster.route(member).leads_to(caller)]
    if not others:
        raise Refusal("table-empty", f"{_called(name)} has no other member: add some first")
    return others


def _delete(write: Write, caller: Caller, name: str, members: Sequence[str]) -> Table:
    """Gives it as it was."""
    if members:
        raise BadInput("delete ends the whole table: leave out the members, or use remove")
    table = _existing(write, name, "there is nothing to delete")
    tables.delete(write.db, name, write.now)
    write.record("table-delete", caller.id, table=name, members=table.members)
    return table


def _existing(write: Write, name: str, if_none: str = "create it first") -> Table:
    if table := tables.by_name(write.db, name):
        return table
    known = tokens(table.name for table in tables.every(write.db)[:20])
    raise Refusal("unknown-table", f"there is no {_called(name)}: " + (f"choose among {known}" if known else if_none))


def _called(name: str) -> str:
    return token(f"table:{name}")
