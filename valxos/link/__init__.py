"""Office-to-office mail, store and forward.

What is exchanged is in `packets`, and what it does to an office in `packing` and `unpacking`. None
of those knows of HTTP, which is in `transport` on the far side and in `web/link.py` on the hub.
"""
