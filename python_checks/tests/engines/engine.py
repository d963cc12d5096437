"""What the agreement test needs of an engine, and DuckDB, which is the reference."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from support import warm

# Sessions run eight hours behind UTC, with a change of clocks on 8 March 2026, inside one of the experiments.
ZONE = "America/Los_Angeles"


class Engine:
    """Works in `folder`, which is empty. `scripts` holds the programs of its Python environment."""

    file_format = "parquet"
    text_type = "varchar"
    can_analyze = True
    launcher = ()

    def __init__(self, folder):
        self.folder = folder
        self.scripts = Path(os.environ["ENGINE_VENV"]) / "bin" if "ENGINE_VENV" in os.environ else warm.scripts()
        self.environment = {}
        self.model_config = {}

    def running(self):
        """A context in which the engine is up. It gives the output for profiles.yml."""
        raise NotImplementedError

    def load(self, table, file, columns):
        """The statements that make `app.<table>` hold the file's rows. `columns` gives DuckDB's type of each."""
        raise NotImplementedError


class DuckDB(Engine):
    zone = ZONE

    @contextmanager
    def running(self):
        yield {"type": "duckdb", "path": str(self.folder / "warehouse.duckdb"), "settings": {"TimeZone": self.zone}}

    def load(self, table, file, columns):
        return [f"create or replace table app.{table} as from '{file}'"]


class Reference(DuckDB):
    zone = "UTC"

    def __init__(self, folder):
        super().__init__(folder)
        self.scripts = warm.scripts()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def server(command, log, ready, **options):
    """Runs a server for the length of the context, which starts once its log holds the text `ready`."""
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            deadline = time.monotonic() + 600
            while ready.encode() not in log.read_bytes():
                assert process.poll() is None, log.read_text()[-4000:]
                assert time.monotonic() < deadline, log.read_text()[-4000:]
                time.sleep(0.1)
            yield
        finally:
            process.terminate()
