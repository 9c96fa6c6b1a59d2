"""What the hooks look for: around an edit by a tool, and between turns, for edits through the shell."""

import os

from ...host import git, worktree
from ...host.worktree import Worktree
from ...model.overlap import EditCall, author
from ...model.peer import Chair
from ...store import overlaps
from ..office import Write
from ..roster import Roster
from . import merging
from .findings import MOST_CAUTIONS, Findings
from .team import Team

MOST_PATHS = 200  # past this many, it is quicker to ask git what a colleague has changed than to read each file


def team_of(roster: Roster, chair: Chair) -> Team:
    return Team(roster, worktree.around(chair.folder or "/"))


def post_company(write: Write, chair: Chair) -> None:
    team_of(write.roster, chair).post_company()


def around_edit(findings: Findings, chair: Chair, call: EditCall) -> None:
    team = findings.team
    for tree, paths in _by_worktree(team, call.paths[:MOST_PATHS]):
        if call.before:
            for path in paths:
                findings.object_to(chair, tree, path, team.roster.now)
            continue
        team.join(chair, tree)
        others = team.elsewhere(tree, chair)
        team.git.load([*map(git.head, [tree, *others]), *_in_head(tree, paths)])  # one process for both uses
        for path in _unrecorded(team, tree, paths):
            findings.note_edit(chair, tree, path, git.changed_at(tree, path))
        findings.compare(dict.fromkeys(merging.pairs(team.git, tree, others), paths))
        findings.ascribe(chair, tree, paths)


def find_authors(findings: Findings, chair: Chair) -> None:
    """Before the chair's turn is recorded as begun or ended: who made the changes that no hook reported?"""
    team = findings.team
    for tree in filter(git.is_settled, team.trees(chair) if team.may_object(chair) else ()):
        times = {path: git.changed_at(tree, path) for path in team.watched(team.git.uncommitted(tree))}
        findings.note_undone(edit for edit in overlaps.edits_in(team.roster.db, tree.root) if edit.path not in times)
        authors = {path: found for path, at in times.items() if (found := author(team.at(tree), at))}
        paths = _unrecorded(team, tree, list(authors))[:MOST_CAUTIONS]
        team.git.load(_in_head(tree, paths))
        for path in paths:
            findings.note_edit(authors[path], tree, path, times[path])


def find_conflicts(findings: Findings, chair: Chair) -> None:
    """At the end of a turn: in all that has changed since the session began, and in what conflicted before."""
    team = findings.team
    findings.forget_removed_worktrees()
    for tree in team.trees(chair):
        wanted = {}
        for pair in merging.pairs(team.git, tree, team.elsewhere(tree, chair)):
            paths = {path for path in pair.mine.changed if git.changed_at(tree, path) >= chair.registered_at}
            if len(paths) > MOST_PATHS:
                paths &= pair.theirs.changed
            wanted[pair] = paths | findings.known_conflicts(pair)
        findings.compare(wanted)
        looked_at = {path for paths in wanted.values() for path in paths}
        findings.ascribe(chair, tree, {path for path in looked_at if git.changed_at(tree, path) >= chair.turn.since})


def _by_worktree(team: Team, paths: tuple[str, ...]) -> list[tuple[Worktree, list[str]]]:
    """A file of another repository, or of a submodule, is none of this team's business."""
    found: dict[str, tuple[Worktree, set[str]]] = {}
    for path in map(os.path.realpath, paths):
        tree = worktree.around(os.path.dirname(path))
        if tree.repository == team.repository:
            found.setdefault(tree.root, (tree, set()))[1].add(os.path.relpath(path, tree.root))
    return [(tree, team.watched(names)) for tree, names in found.values() if git.is_settled(tree)]


def _in_head(tree: Worktree, paths: list[str]) -> list[str]:
    return [f"{git.head(tree)}:{path}" for path in paths if git.is_comparable(tree, path)]


def _unrecorded(team: Team, tree: Worktree, paths: list[str]) -> list[str]:
    """Those whose last change is nobody's yet. So an edit that failed is not taken for one."""
    return [
        path
        for path in paths
        if git.is_comparable(tree, path)
        and git.changed_at(tree, path) not in [edit.at for edit in overlaps.edits(team.roster.db, tree.root, path)]
    ]
