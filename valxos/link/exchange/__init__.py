"""What two offices say to each other, and what that does to each. It knows of no transport and no secret.

A sender's office answers for a letter until its reader acknowledges it. So a packet may be lost, repeated, late or out
of order, and either office may be restored or copied. What a transport must do:

1. Put each neighbour on the map with `linked.open_way`, and this office with `offices.save(db, name, None, ...)`.
2. Prove who sent a packet, and make the `Side` from that, never from the packet's word.
3. `unpacking.unpack` it in a write, which is durable if it has letters or receipts. Only after the commit, give its
   verdicts to `packing.pack`, and send that.
4. Send what `packing.pack` gives whenever it `has_news`. An item is packed again until its verdict is back, so
   pace the repeats. `ChangeWatcher` says when to look.
5. Leave `lives.greeting` in every packet, and on starting send one to each neighbour, news or not
   (`packing.pack_nothing`). That is how a restore or a double is found, and what it lost is offered again.
6. Take no more packets once packing raises the refusal `double`. Call `lives.reclaim` when a person connects again.
7. Send a packet, if only an empty one, or call `offices.set_seen`, more than twice in `SILENCE`.
8. Hold a `bell.Listener` on `CARRIER` while it runs.

Rosters ride in packets. A transport with a better place for them calls `rosters.current` and `rosters.take` itself.
A letter that can never cross is ended with `unpacking.give_up`, which tells its sender.
"""
