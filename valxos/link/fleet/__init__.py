"""The transport of a fleet: equal offices, and a NATS JetStream cluster that carries their packets and rosters.

`plan`, `config` and `streams` set a cluster up. `carrier` and `directory` are an office's side of it.
Only `cluster` loads the NATS client, and only when it connects.
"""
