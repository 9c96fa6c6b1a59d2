"""Edits that collide. Git is the truth, and hooks only give the moment to look.

Git is slow beside SQLite, so each use case first looks with a `Roster`, and only then `record`s in a `Write`.
"""
