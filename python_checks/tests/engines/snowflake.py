"""The fakesnow emulator, which translates to DuckDB: it tests the adapter's wiring, not Snowflake's arithmetic."""

from contextlib import contextmanager

from engines.engine import Engine, free_port, server


class Snowflake(Engine):
    @contextmanager
    def running(self):
        # Without this, the connector probes the metadata services of cloud hosts.
        self.environment = {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true", "SNOWFLAKE_HOME": str(self.folder)}
        # The emulator cannot create a temporary relation in a named database, or store a comment with an apostrophe.
        self.model_config = {"+tmp_relation_type": "transient", "+persist_docs": {"relation": False, "columns": False}}
        port = free_port()
        address = ["--host=127.0.0.1", f"--port={port}"]
        command = [self.scripts / "uvicorn", "--factory", "fakesnow.server:create_app", *address]
        with server(command, self.folder / "server.log", "Uvicorn running", cwd=self.folder):
            yield {
                "type": "snowflake",
                "protocol": "http",
                "host": "127.0.0.1",
                "port": port,
                "account": "test",
                "user": "test",
                "password": "test",
                "database": "shop",
                "schema": "analytics",
                "threads": 1,
            }

    def load(self, table, file, columns):
        selected = ", ".join(f"{name} as {name}" for name in (f'"{name.upper()}"' for name in columns))
        return [f"create or replace table app.{table} as select {selected} from read_parquet('{file}')"]
