"""dbt 2 on DuckDB. It would download its driver, so it gets conda-forge's library and no network."""

import os
from contextlib import contextmanager

from engines.engine import DuckDB

DRIVER = """\
manifest_version = 1
name = "duckdb"

[Driver]
entrypoint = "duckdb_adbc_init"
shared = "{prefix}/lib/libduckdb.so"
"""


class Dbt2(DuckDB):
    launcher = ("unshare", "--net", "--map-root-user")

    @contextmanager
    def running(self):
        (self.folder / "duckdb.toml").write_text(DRIVER.format(prefix=os.environ["LIBDUCKDB_PREFIX"]))
        self.environment = {"ADBC_DRIVER_PATH": str(self.folder), "DBT_DISABLE_VERSION_CHECK": "true"}
        with super().running() as output:
            yield output
