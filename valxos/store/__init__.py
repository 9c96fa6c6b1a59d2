"""All SQL. Each function is one query or guarded write; `office/` owns the transactions."""

from .. import lazy

lazy.defer(__name__, "adoption", "offices", "rings", "search", "tables")
