"""The courier: one idempotent round, and the loops that repeat it."""
