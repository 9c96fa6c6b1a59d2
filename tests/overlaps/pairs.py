"""Generated pairs of branches, each judged by `overlaps` and then by a real `git merge`.

The files are Python source from the standard library, so lines repeat as they do in real code.
"""

import inspect
import random
import shlex
import textwrap
from collections import Counter
from pathlib import Path

from tests.support.repository import Tree

_SOURCE = (inspect.getsource(shlex) + inspect.getsource(textwrap)).splitlines(keepends=True)
_STEPS = {"edit": 10, "delete": 1, "rename": 2, "rename and edit": 2, "add": 1, "binary": 1, "move folder": 0.5}


def base_files(rng):
    starts = rng.sample(range(0, len(_SOURCE) - 60, 60), 4)
    names = ("app.py", "lib/one.py", "lib/two words.py", "é.py")
    return {"logo.bin": b"\0base"} | {n: "".join(_SOURCE[at : at + 60]) for n, at in zip(names, starts, strict=True)}


def work(tree, rng, steps):
    """One to four changes. Each is committed, staged or left as it is."""
    for step in rng.choices(list(_STEPS), list(_STEPS.values()), k=rng.randint(1, 4)):
        texts = sorted(tree.root.rglob("*.py"))
        if not texts:
            return
        steps[step] += 1
        _do(step, tree, rng.choice(texts), rng)
        rng.choice((tree.commit, lambda: tree.git("add", "-A"), lambda: None, lambda: None))()


def _do(step, tree, file, rng):
    if step == "delete":
        file.unlink()
    elif step == "add":
        tree.write(rng.choice(("new.py", "lib/new.py")), f"value = {rng.randint(1, 2)}\n")
    elif step == "binary":
        tree.write("logo.bin", b"\0" + rng.choice((b"red", b"blue")))
    elif step == "move folder" and (tree.root / "lib").is_dir() and not (tree.root / "src").exists():
        (tree.root / "lib").rename(tree.root / "src")
    elif step.startswith("rename"):
        file = file.rename(file.with_stem(f"{file.stem}_{rng.choice('ab')}"))
    if step.endswith("edit"):
        _edit(file, rng)


def _edit(file, rng):
    lines = file.read_text().splitlines(keepends=True)
    for _ in range(rng.randint(1, 3)):
        at, source = rng.randrange(len(lines) + 1), rng.randrange(len(_SOURCE))
        lines[at : at + rng.choice((0, 1, 1, 2, 6))] = _SOURCE[source : source + rng.choice((0, 1, 1, 3, 8))]
    file.write_text("".join(lines))


def make(seed, folder, steps):
    rng = random.Random(seed)
    mine = Tree.create(Path(folder, "mine"), base_files(rng))
    theirs = mine.worktree("theirs")
    work(mine, rng, steps)
    work(theirs, rng, steps)
    return mine, theirs


def real_conflicts(mine, theirs):
    """What git says of each conflict, once all is committed and merged."""
    mine.commit()
    theirs.commit()
    said = mine.git("merge", "--no-commit", "theirs", check=False)
    return [line for line in said.splitlines() if line.startswith("CONFLICT")]


def tally(seeds, folder, predict):
    """`predict(mine, theirs)` gives the paths that will conflict. Also gives the cases in which it was wrong."""
    counts, steps, wrong = Counter(), Counter(), {}
    for seed in seeds:
        mine, theirs = make(seed, Path(folder, str(seed)), steps)
        predicted, real = predict(mine, theirs), real_conflicts(mine, theirs)
        names = {(True, True): "found", (False, False): "clean", (False, True): "missed", (True, False): "false alarm"}
        counts[names[bool(predicted), bool(real)]] += 1
        if bool(predicted) != bool(real):
            wrong[seed] = predicted or real
    return counts, steps, wrong
