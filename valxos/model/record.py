"""Typed records that cost nothing to import.

`dataclasses` and `typing` together take longer to load than a whole send. So records derive from
this class, which a type checker reads as a frozen dataclass, and every module on the way to a send
or a hook imports `typing` under a plain `TYPE_CHECKING = False`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


Json = dict[str, "Any"]


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Record:
    def __init__(self, **fields: object) -> None:
        self.__dict__.update(fields)

    def but(self, **changes: object) -> Self:
        """A copy in which some fields differ."""
        return type(self)(**{**self.__dict__, **changes})

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and bool(other.__dict__ == self.__dict__)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"
