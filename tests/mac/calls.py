"""Each Python of this mode imports this first. It changes a module as soon as that has been imported."""

import errno
import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from types import SimpleNamespace

FRAMEWORK = "/Library/Frameworks/Python.framework/Versions/3/Resources/Python.app/Contents/MacOS/Python"
LOCAL_PEERPID, F_FULLFSYNC = (0, 2), 51


class Darwin:
    """`sys`, for our own modules. Libraries must go on seeing Linux."""

    platform = "darwin"

    def __getattr__(self, name):
        return getattr(sys, name)


def processes(module):
    module.HAS_PROC, module.here = False, lambda: ("", "")


def machine(module):
    module._host_uuid = lambda: "0123456789abcdef" * 2


def psutil(module):
    cmdline, environ, open_files = module.Process.cmdline, module.Process.environ, module.Process.open_files

    def refusing_launchd(ask):
        def method(self):
            if self.pid == 1:
                raise SystemError("returned a result with an exception set")
            return ask(self)

        return method

    def with_the_frameworks_name(self):
        words = cmdline(self)
        return [FRAMEWORK, *words[1:]] if words and os.path.basename(self.exe()).startswith("python") else words

    module.Process.cmdline = refusing_launchd(with_the_frameworks_name)
    module.Process.environ = refusing_launchd(environ)
    module.Process.open_files = lambda self: [SimpleNamespace(path=each.path, fd=each.fd) for each in open_files(self)]


def socket(module):
    import select

    getsockopt, credentials = module.socket.getsockopt, module.SO_PEERCRED

    def while_the_writer_is_connected(self, *option):
        if option != LOCAL_PEERPID:
            return getsockopt(self, *option)
        hung_up = select.poll()
        hung_up.register(self, select.POLLHUP)
        if hung_up.poll(0):
            raise OSError(errno.ENOTCONN, os.strerror(errno.ENOTCONN))
        return int.from_bytes(getsockopt(self, module.SOL_SOCKET, credentials, 12)[:4], sys.byteorder)

    module.socket.getsockopt = while_the_writer_is_connected
    del module.SO_PEERCRED


def on_a_volume_with_no_full_sync():
    import fcntl

    control = fcntl.fcntl

    def refusing(descriptor, command, *arguments):
        if command == F_FULLFSYNC:
            raise OSError(errno.ENOTSUP, os.strerror(errno.ENOTSUP))
        return control(descriptor, command, *arguments)

    fcntl.F_FULLFSYNC, fcntl.fcntl = F_FULLFSYNC, refusing
    del os.fdatasync


CHANGES = {"valxos.host.processes": processes, "valxos.host.machine": machine, "psutil": psutil, "socket": socket}


class Loader(SourceFileLoader):
    def exec_module(self, module):
        super().exec_module(module)
        if module.__name__.startswith("valxos.") and hasattr(module, "sys"):
            module.sys = Darwin()
        if module.__name__ in CHANGES:
            CHANGES[module.__name__](module)


class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name in CHANGES or name.startswith("valxos.") else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = Loader(name, spec.origin)
        return spec


sys.meta_path.insert(0, Finder)
on_a_volume_with_no_full_sync()
