"""What one look at git has found, and the write that keeps it."""

from collections.abc import Container, Iterable, Mapping

from ...host import git
from ...host.worktree import Worktree
from ...model.overlap import CONFLICT, EDITED, RESERVED, UNDONE, Caution, Edit, covers
from ...model.peer import Chair
from ...model.record import Json
from ...store import overlaps
from ..office import Write
from .merging import Outcome, Pair
from .team import Team

MOST_CAUTIONS = 200  # for one pair of worktrees, or one checkout: past that, nobody needs telling file by file


class Findings:
    def __init__(self, team: Team) -> None:
        self.team = team
        self.edits: list[Edit] = []
        self.undone: list[Edit] = []
        self.cautions: list[Caution] = []
        self.ended: list[Caution] = []

    def note_edit(self, chair: Chair, tree: Worktree, path: str, at: int) -> None:
        """And, as it is too late to refuse it, tell its author of any claim that it went over."""
        base = self.team.git.object_id(f"{git.head(tree)}:{path}") or ""
        self.edits.append(Edit(chair=chair.key, root=tree.root, path=path, base=base, at=at))
        self.object_to(chair, tree, path, at)

    def note_undone(self, edits: Iterable[Edit]) -> None:
        """Or the next change to those files would bring them back. They stay, to say where their sessions work."""
        self.undone += [edit for edit in edits if edit.base != UNDONE]

    def object_to(self, chair: Chair, tree: Worktree, path: str, at: int) -> None:
        """Others' claims on a file that a session changes at that time."""
        about = Caution(chair=chair.key, cause="", kind="", root=tree.root, path=path, who="", at=at, own=True)
        for each in self.team.reservations:
            if each.chair != chair.key and each.created_at <= at and covers(each.pattern, path):
                facts = {"who": each.holder, "other": each.chair, "about": each.note, "at": each.until}
                self.cautions.append(about.replace(kind=RESERVED, cause=f"reservation {each.key}", **facts))
        others = [each for each in overlaps.edits(self.team.roster.db, tree.root, path) if each.chair != chair.key]
        for edit in self.uncommitted(tree, path, others):
            cause = f"edit {edit.chair} {edit.base} {tree.root}/{path}"
            other = self.team.chairs[edit.chair]
            self.cautions.append(about.replace(kind=EDITED, cause=cause, at=edit.at, **self._who(other)))

    def uncommitted(self, tree: Worktree, path: str, edits: list[Edit]) -> list[Edit]:
        """Of these edits to one file, those of live sessions that have been neither committed nor undone."""
        edits = [edit for edit in edits if edit.chair in self.team.chairs]
        if not edits or not git.is_comparable(tree, path):
            return []
        committed = f"{git.head(tree)}:{path}"
        if self.team.git.content(committed) == git.working_copy(tree, path):
            self.note_undone(edits)
            return []
        return [edit for edit in edits if edit.base == (self.team.git.object_id(committed) or "")]

    def compare(self, wanted: Mapping[Pair, Iterable[str]]) -> list[tuple[Pair, str, Outcome]]:
        """Try the merge of these files. Both sides are to be told of a conflict, unless they have been."""
        paths = {pair: self.team.watched(each) for pair, each in wanted.items()}
        self.team.git.load(name for pair in paths for name in pair.originals(paths[pair]))
        found = []
        for pair in paths:
            outcomes = [(path, outcome) for path in paths[pair] if (outcome := pair.merge(path))]
            conflicts = [(path, outcome) for path, outcome in outcomes if outcome.kind == CONFLICT]
            for path, outcome in conflicts[:MOST_CAUTIONS]:
                self.cautions += self._both_ways(pair, path, outcome)
            for path, outcome in outcomes:
                if outcome.kind != CONFLICT:
                    self.ended += self._both_ways(pair, path, outcome)
            found += [(pair, path, outcome) for path, outcome in outcomes]
        return found

    def ascribe(self, chair: Chair, tree: Worktree, paths: Container[str]) -> None:
        """The conflicts in these files come of this session's own edits."""
        self.cautions = [
            each.replace(own=True) if (each.chair, each.root) == (chair.key, tree.root) and each.path in paths else each
            for each in self.cautions
        ]

    def known_conflicts(self, pair: Pair) -> set[str]:
        cautions = (overlaps.cautions(self.team.roster.db, chair) for chair in self.team.at(pair.mine.tree))
        return {each.path for some in cautions for each in some if each.kind == CONFLICT}

    def forget_removed_worktrees(self) -> None:
        roots = {tree.root for tree in self.team.trees()}
        for chair in self.team.chairs.values():
            conflicts = (each for each in overlaps.cautions(self.team.roster.db, chair) if each.kind == CONFLICT)
            self.ended += [each for each in conflicts if not {each.root, each.there} <= roots]

    def _who(self, chair: Chair) -> Json:
        handout = overlaps.task_in_hand(self.team.roster.db, chair.id, chair)
        about = (handout and handout.subject) or chair.description or chair.session.title
        return {"who": chair.short_id, "other": chair.key, "about": about}

    def _both_ways(self, pair: Pair, path: str, outcome: Outcome) -> list[Caution]:
        mine, theirs, team = pair.mine.tree, pair.theirs.tree, self.team
        return [
            Caution(
                chair=chair.key,
                cause=f"conflict {other.key} {there.root} {here.root}/{path}",
                kind=CONFLICT,
                root=here.root,
                path=path,
                there=there.root,
                branch=there.branch,
                lines=lines,
                at=team.roster.now,
                **self._who(other),
            )
            for here, there, lines in ((mine, theirs, outcome.lines[0]), (theirs, mine, outcome.lines[1]))
            for chair in team.at(here)
            for other in team.at(there)
            if chair.key != other.key
        ]


def record(write: Write, findings: Findings, teller: Chair | None = None) -> list[Caution]:
    """Gives what is new to the `teller`, who passes it on at once. The others hear at their next hook."""
    db, fresh = write.db, []
    for edit in findings.undone:
        overlaps.mark_undone(db, edit)
    for edit in findings.edits:
        overlaps.save_edit(db, edit)
    for caution in findings.ended:
        overlaps.end_caution(db, caution)
    for caution in findings.cautions:
        is_tellers = teller is not None and caution.chair == teller.key
        is_new = overlaps.add_caution(db, caution)
        if is_tellers and overlaps.mark_told(db, caution):
            fresh.append(caution)
        elif is_new:
            write.alert_chair(findings.team.chairs[caution.chair])
    return fresh
