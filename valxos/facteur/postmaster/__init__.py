"""The postmaster folder: scripts drop JSON files in it to write to a Claude Code session.

Unlike a letter, an entry is sent at most once: one that has a claim or a result is never sent again.
"""
