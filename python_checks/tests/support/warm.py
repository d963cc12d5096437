"""Runs `dbt` and `poststrat` in forks of a process that has already imported them, which saves seconds on each call.

Run as a program, this is that process. Each stand-in in its folder hands it the command line, folder, environment and
standard streams, and exits with the fork's status. The tests of the wheel run the real programs.
"""

import atexit
import functools
import gc
import json
import os
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from unittest import mock

from host_project import ROOT

STAND_IN = """\
#!{python} -IS
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect({address!r})
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\\n")
    sys.exit(int(server.recv(8) or 1))
"""


@functools.cache
def scripts():
    """The folder of the stand-ins. The first call starts their server, which ends with this process."""
    folder = Path(tempfile.mkdtemp(prefix="poststrat-"))
    server = subprocess.Popen(
        [sys.executable, __file__, folder],
        env=os.environ | {"PYTHONPATH": str(ROOT / "python_checks"), "OPENBLAS_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    atexit.register(shutil.rmtree, folder)
    atexit.register(server.terminate)
    assert server.stdout.readline() == b"ready\n", server.communicate()
    return folder


class Call(socketserver.StreamRequestHandler):
    def handle(self):
        for number, stream in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(stream, number)
        sys.argv, folder, environment = json.loads(self.rfile.readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        try:
            status = self.server.programs[Path(sys.argv[0]).name]()
        except SystemExit as ending:
            status = ending.code
        except BaseException:
            traceback.print_exc()
            status = 1
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        self.wfile.write(b"%d" % (status or 0))


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


def remembered(method):
    """A method of Jinja's environment that gives the same for the same source."""
    results = {}

    def call(environment, *arguments):
        key = type(environment), arguments
        if key not in results:
            results[key] = method(environment, *arguments)
        return results[key]

    return call


def serve(folder):
    from dbt.cli.main import cli, dbtRunner
    from dbt_common.clients.jinja import template_cache
    from jinja2 import Environment

    import poststrat.check
    import poststrat.cli
    import poststrat.report

    # dbt spends a second of each call on reading Jinja that has not changed. A first parse fills the caches.
    Environment.parse, Environment.compile = remembered(Environment.parse), remembered(Environment.compile)
    places = [f"--{name}={ROOT}" for name in ("project-dir", "profiles-dir")]
    places += [f"--{name}-path={folder / name}" for name in ("target", "log")]
    for macro in dbtRunner().invoke(["parse", "--quiet", *places]).result.macros.values():
        template_cache.get_node_template(macro)
    # A fork is too short-lived to gain from collecting garbage.
    gc.disable()

    address = str(folder / "socket")
    with Server(address, Call) as server, mock.patch("poststrat.warehouse.sysconfig") as installation:
        installation.get_path.return_value = str(folder)
        server.programs = {"dbt": cli, "poststrat": poststrat.cli.main}
        for name in server.programs:
            (folder / name).write_text(STAND_IN.format(python=sys.executable, address=address))
            (folder / name).chmod(0o755)
        print("ready", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
