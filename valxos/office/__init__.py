"""The use cases. One that changes anything takes a `Write`, so that several can share a transaction.

Imports run down this list: `operator`, `tasks`, `overlaps`, `wake`, `mail`, `names`, `routes`,
then `office` and `roster`.
"""

from .office import Office, Write

__all__ = ["Office", "Write"]
