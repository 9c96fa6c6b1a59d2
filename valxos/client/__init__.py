"""The one way in. Commands, tools, hooks, the page and `valxos.Client` all call these verbs, so they cannot disagree.

Each verb takes a `Clerk`, and opens the transaction that its use cases share.
"""

from .clerk import Clerk

__all__ = ["Clerk"]
