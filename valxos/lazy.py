"""Modules that load when they are first used.

A command or a hook lives for 60 ms, and each module costs it a third of one. So a package names
those of its modules that many runs never call. `from package import module` is then free, while
`from package.module import name` still loads at once.
"""

import sys

_names: list[str] = []


class _Deferred:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> object:
        __import__(self.__name__)
        module = sys.modules[self.__name__]
        self.__dict__ = vars(module)  # so this method is not asked again
        return getattr(module, attribute)


def defer(package: str, *modules: str) -> None:
    for module in modules:
        _names.append(name := f"{package}.{module}")
        setattr(sys.modules[package], module, _Deferred(name))


def load_all() -> None:
    """For a process that stays: an upgrade under it must not leave it with two versions' modules."""
    while _names:
        __import__(_names.pop())
