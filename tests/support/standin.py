"""A process that looks like a Claude Code session from outside: registry entry, socket and children.

standin.py session FOLDER            be one; FOLDER holds its setup and what its socket receives
standin.py child FOLDER COMMAND...   have that session run COMMAND as its child, on our stdio
"""

import json
import os
import socket
import sys


def child(folder, *command):
    with socket.socket(socket.AF_UNIX) as control:
        control.connect(f"{folder}/control")
        request = json.dumps({"command": command, "env": dict(os.environ), "cwd": os.getcwd()})
        socket.send_fds(control, [request.encode()], [0, 1, 2])
        for descriptor in (0, 1):
            os.close(descriptor)
        os._exit(int(control.recv(16) or 1))


def session(folder, *_flags):
    import subprocess
    import threading

    def serve(name, handle):
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(f"{folder}/{name}")
        listener.listen(64)

        def accept():
            while True:
                threading.Thread(target=handle, args=(listener.accept()[0],), daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()

    def receive(connection):
        with connection, connection.makefile("rb") as lines, open(f"{folder}/frames", "ab", buffering=0) as log:
            log.write(lines.read())

    def write(source, path, linger=""):
        with socket.socket(socket.AF_UNIX) as outgoing, open(source, "rb", closefd=False) as data:
            outgoing.connect(path)
            outgoing.sendall(data.read())
            if linger:
                outgoing.shutdown(socket.SHUT_WR)
                outgoing.recv(1)

    def run(connection):
        with connection:
            request, (stdin, stdout, stderr), *_ = socket.recv_fds(connection, 1 << 20, 3)
            job = json.loads(request)
            try:
                if job["command"][0] == "write":  # from this very process, as SendMessage does
                    write(stdin, *job["command"][1:])
                    code = 0
                else:
                    options = {"env": job["env"], "cwd": job["cwd"], "stdin": stdin, "stdout": stdout, "stderr": stderr}
                    code = subprocess.call(job["command"], **options)
                connection.sendall(b"%d" % (code % 256))
            except OSError:
                pass  # the caller sees a failure
            finally:
                for descriptor in (stdin, stdout, stderr):
                    os.close(descriptor)

    serve("socket", receive)
    serve("control", run)
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    {"session": session, "child": child}[sys.argv[1]](*sys.argv[2:])
