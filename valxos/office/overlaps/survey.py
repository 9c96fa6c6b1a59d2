"""A whole repository at once, for whoever asks."""

from collections import Counter

from ...host.worktree import Worktree
from ...model.overlap import CONFLICT, SAME_FILE, Overlap, Survey
from ...store import overlaps
from . import merging
from .findings import Findings


def take(findings: Findings, here: Worktree) -> Survey:
    """The worktrees of live sessions, and the asker's own, even if no session is in it."""
    team = findings.team
    findings.forget_removed_worktrees()
    trees = [here, *(tree for tree in team.trees() if tree.root != here.root)]
    found: list[Overlap] = []
    unchecked = []
    for index, tree in enumerate(trees):
        found += _within(findings, tree)
        others = trees[index + 1 :]
        pairs = merging.pairs(team.git, tree, others)
        compared = {pair.theirs.tree.root for pair in pairs}
        unchecked += [(tree.root, other.root) for other in others if other.root not in compared]
        wanted = {pair: (pair.mine.changed & pair.theirs.changed) | findings.known_conflicts(pair) for pair in pairs}
        for pair, path, outcome in findings.compare(wanted):
            if outcome.kind:
                both = (tree, pair.theirs.tree)
                who = tuple(dict.fromkeys(chair.short_id for each in both for chair in team.at(each)))
                roots = tuple(each.root for each in both)
                found.append(Overlap(path=path, kind=outcome.kind, who=who, worktrees=roots, lines=outcome.lines[0]))
    found.sort(key=lambda each: (each.kind != CONFLICT, each.path))
    return Survey(overlaps=tuple(found), reservations=tuple(team.reservations), unchecked=tuple(unchecked))


def _within(findings: Findings, tree: Worktree) -> list[Overlap]:
    """The files of one checkout in which several sessions have uncommitted edits."""
    team, found = findings.team, []
    editors = Counter(edit.path for edit in overlaps.edits_in(team.roster.db, tree.root))
    for path in team.watched(path for path, number in editors.items() if number > 1):
        edits = findings.uncommitted(tree, path, overlaps.edits(team.roster.db, tree.root, path))
        if len(edits) > 1:
            who = tuple(team.chairs[edit.chair].short_id for edit in edits)
            found.append(Overlap(path=path, kind=SAME_FILE, who=who, worktrees=(tree.root,)))
    return found
