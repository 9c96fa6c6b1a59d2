"""Typed, frozen records. As dataclasses, which each compile their methods, they would double the time of a send."""

from typing import Any, ClassVar, NoReturn, Self, dataclass_transform

Json = dict[str, Any]


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Record:
    _fields: ClassVar[Json] = {}  # with their types
    _defaults: ClassVar[Json] = {}

    def __init_subclass__(cls) -> None:
        cls._fields = cls._fields | cls.__annotations__
        cls._defaults = {name: getattr(cls, name) for name in cls._fields if hasattr(cls, name)}

    def __init__(self, **fields: object) -> None:
        self.__dict__.update(self._defaults, **fields)
        if self.__dict__.keys() != self._fields.keys():
            unknown, missing = fields.keys() - self._fields, self._fields.keys() - self.__dict__
            raise TypeError(f"{type(self).__name__}: unknown fields {sorted(unknown)}, missing {sorted(missing)}")

    def replace(self, **changes: object) -> Self:
        """A copy in which some fields differ."""
        return type(self)(**{**self.__dict__, **changes})

    def __setattr__(self, name: str, *_: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is frozen: use replace({name}=…)")

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.__dict__ == self.__dict__

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"
