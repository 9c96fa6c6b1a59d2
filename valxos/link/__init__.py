"""Office-to-office mail, store and forward.

`exchange` is what offices say to each other, and `access` is who may join a hub. A transport carries
the packets: `http` does between a hub and its far offices, with the hub's routes in `web/link.py`;
`fleet` does between equals, through NATS. `transports` chooses between the two.
"""
