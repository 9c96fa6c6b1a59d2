"""The ways a request can end badly. Anything else that is raised is a bug."""


class Problem(Exception):
    """Its text is one line that names the cause and the remedy; its code is stable."""

    def __init__(self, code: str, message: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.details = details

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can come back from a process pool, whatever its class's own arguments are."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class Refusal(Problem):
    """The request was understood, and the answer is no. Nothing was stored."""


class BadInput(Refusal):
    """The request, or a setting, is malformed or past a limit."""

    def __init__(self, message: str, code: str = "bad-input") -> None:
        super().__init__(code, message)


class OfficeFailure(Problem):
    """The office cannot be read or written. Mail may well be in it."""

    def __init__(self, message: str, code: str = "office-failure") -> None:
        super().__init__(code, message)


class OfficeBusy(OfficeFailure):
    """Another process kept the write lock past our deadline. Trying later may work."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "office-busy")


class OfficeReplaced(OfficeFailure):
    """The file that a call began on is no longer the office's. The next call opens the one that is."""

    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path} was removed or replaced during this call: see what the office holds now, then try again",
            "office-replaced",
        )


class AfterCommit(OfficeFailure):
    """What was asked for is stored, and something failed afterwards. To ask again could do it twice."""

    def __init__(self, trouble: str, code: str, about: str | None = None) -> None:
        """`about` is the id of what was stored."""
        super().__init__(f"stored{f' ({about})' if about else ''}, {trouble}", code)
        self.details.update(stored=True, **({"id": about} if about else {}))
