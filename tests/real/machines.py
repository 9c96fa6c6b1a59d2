"""Machines for the tests of links: network namespaces inside the rig's, joined by cables that can be cut."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys

from tests.link.relay import relay
from tests.rigs import isolation, wait_until
from valxos.host.settings import Settings
from valxos.office import Office

MANUAL = isolation.CHECKOUT / "docs/links.md"
HUB_ADDRESS, TLS_PORT = "10.0.0.1", 8443
_HAND_OVER = (
    "import socket, sys; listener = socket.create_server(('127.0.0.1', int(sys.argv[1])));"
    "socket.send_fds(socket.socket(fileno=0), [b'!'], [listener.fileno()])"
)


class Machine:
    """It has its own home, so its own office. Its user namespace is the hub's, in which cables can be laid."""

    def __init__(self, rig, name, hub=None, home=None):
        self.rig, self.name, self.hub = rig, name, hub
        self.env = {"HOME": str(home or rig.folder(name))}
        unshare = [*hub.enter, "unshare"] if hub else ["unshare", "--map-root-user"]
        holder = rig.start(*unshare, "--net", "sh", "-c", "ip link set lo up && echo up && exec sleep infinity")
        wait_until(lambda: holder.log.read_text(), f"the namespace of {name}")
        self.pid = holder.pid
        self.enter = ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]
        self.office = Office(Settings({**rig.env, **self.env}))
        if hub is None:
            self.ip(f"address add {HUB_ADDRESS}/32 dev lo")

    def cable(self, number):
        """Its only way out, which leads to the hub's machine and no further."""
        self.hub.ip(f"link add {self.name} type veth peer name eth0 netns {self.pid}")
        self.hub.ip(f"address add 10.0.{number}.1/24 dev {self.name}", f"link set {self.name} up")
        self.ip(
            f"address add 10.0.{number}.2/24 dev eth0", "link set eth0 up", f"route add default via 10.0.{number}.1"
        )
        return self

    def ip(self, *lines):
        self.run("ip", "-batch", "-", input="\n".join(lines) + "\n")

    def run(self, *command, env=None, **options):
        return self.rig.run(*self.enter, *command, env={**self.env, **(env or {})}, **options)

    def start(self, *command, env=None):
        return self.rig.start(*self.enter, *command, env={**self.env, **(env or {})})

    def link(self, *words, **options):
        return json.loads(self.run("valxos-messenger", "link", *words, "--json", **options).stdout)

    def program(self, path):
        """A script that runs a program on this machine, in the process that the script was given."""
        script = self.rig.folder("programs") / f"{self.name}-{os.path.basename(path)}"
        script.write_text(f'#!/bin/sh\nexec {shlex.join([*self.enter, str(path)])} "$@"\n')
        script.chmod(0o755)
        return script

    def reach(self, port):
        """Make a loopback port of the rig's own answer on this machine too."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            subprocess.run([*self.enter, sys.executable, "-c", _HAND_OVER, str(port)], stdin=theirs, check=True)
            relay(socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0]), port)


def certify(rig, folder, address):
    """Makes ca.pem, hub.pem and hub.key with the manual's own commands."""
    rig.run("sh", "-ec", from_manual("sh", "openssl").replace("DNS:hub.example.org", f"IP:{address}"), cwd=folder)
    return rig.folder(folder) / "ca.pem"


def nginx(rig, folder):
    """The command line of an nginx that has the manual's server block."""
    folder = rig.folder(folder)
    server = from_manual("nginx", "server").replace("443", str(TLS_PORT)).replace("/etc/nginx", str(folder))
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; user root root; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log {folder}/access.log; {scratch}\n{server} }}"
    )
    return "nginx", "-e", "stderr", "-c", folder / "nginx.conf"


def from_manual(language, start):
    return re.search(rf"```{language}\n({start}.*?)```", MANUAL.read_text(), re.DOTALL)[1]
