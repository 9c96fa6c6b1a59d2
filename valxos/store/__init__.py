"""All SQL. Each function is one query or guarded write; `office/` owns the transactions."""
