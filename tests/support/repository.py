"""A real git repository with worktrees."""

import os
import subprocess
from pathlib import Path

_WHO = {f"GIT_{role}_{key}": "t@example.org" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
NUMBERED = "".join(f"line {number}\n" for number in range(1, 41))


class Tree:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, files=None):
        """With one commit that has these files. Without any, its branch is unborn."""
        tree = cls(root)
        tree.root.mkdir(parents=True, exist_ok=True)
        tree.git("init", "-q", "-b", "main", "--template=")
        for path, content in (files or {}).items():
            tree.write(path, content)
        if files:
            tree.commit()
        return tree

    def git(self, *words, check=True):
        command = ["git", "-C", self.root, "-c", "gc.auto=0", "-c", "maintenance.auto=false", *map(str, words)]
        done = subprocess.run(command, env=os.environ | _WHO, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout

    def worktree(self, name):
        self.git("worktree", "add", "-q", "-b", name, self.root.parent / name)
        return Tree(self.root.parent / name)

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def change(self, path, old, new):
        content = (self.root / path).read_bytes()
        assert old.encode() in content
        self.write(path, content.replace(old.encode(), new.encode(), 1))

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "work")
