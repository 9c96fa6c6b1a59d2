"""What two offices say to each other, and what that does to each. It knows of no transport and no secret.

A packet may be lost, repeated, late or out of order. What a transport must do:

1. Put each neighbour on the map with `linked.open_way`, and this office with `offices.save(db, name, None, ...)`.
2. Prove who sent a packet, and make the `Side` from that, never from the packet's word.
3. `unpacking.unpack` it in a durable write. Only after the commit, give its verdicts to `packing.pack`, and send that.
4. Send what `packing.pack` gives whenever it `has_news`. An item is packed again until its verdict is back, so
   pace the repeats. `ChangeWatcher` says when to look.
5. Send a packet, if only an empty one, or call `offices.set_seen`, more than twice in `SILENCE`.
6. Hold a `bell.Listener` on `CARRIER` while it runs.

Rosters ride in packets. A transport with a better place for them calls `rosters.current` and `rosters.take` itself.
"""
