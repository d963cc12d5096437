"""Runs simulated experiments through the package's compiled stages on DuckDB."""

import hashlib
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import duckdb
import pandas as pd

from studies.experiments import ARE_NUMBERS, Setting, draw
from studies.host import compiled_queries
from studies.peer import capped_peer
from studies.platforms import Platform, pool

PEER = "capped peer"
ROWS_PER_BATCH = 4_000_000


class Simulator:
    """Keeps every result in a folder, so that nothing is computed twice and a study that stopped can go on."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def run(self, setting: Setting) -> pd.DataFrame:
        """A row for each run and method. The peer is a method too, but for replays."""
        return self.keep(repr(setting), lambda: simulate(setting))

    def keep(self, description: str, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        path = self.folder / f"{hashlib.sha256(description.encode()).hexdigest()[:20]}.parquet"
        if not path.exists():
            started = time.process_time()
            unfinished = path.with_suffix(".part")
            duckdb.from_df(compute()).write_parquet(str(unfinished))
            unfinished.replace(path)
            print(f"{time.process_time() - started:5.1f} s  {description}", file=sys.stderr, flush=True)
        return pd.DataFrame(duckdb.read_parquet(str(path)).df())


@cache
def platform_tiers(platform: Platform, tail_percentile: float) -> pd.DataFrame:
    payers, others = pool(platform)
    idle = pd.DataFrame({"pre_value": [0.0], "units": others["units"].sum() + platform.dormant_units})
    with duckdb.connect() as connection:
        connection.register("platform", pd.concat([payers, idle], join="inner").assign(platform_id=0))
        return connection.execute(compiled_queries()["tiers"].replace("TAIL_PERCENTILE", str(tail_percentile))).df()


def simulate(setting: Setting) -> pd.DataFrame:
    queries = compiled_queries(*ARE_NUMBERS[setting.covariates])
    peer_covariate = "covariate_1" if setting.covariates == "score" else "own_pre_value"
    moments, peers = [], []
    with duckdb.connect(config={"memory_limit": "6GB", "max_expression_depth": 10_000}) as connection:

        def create(table: str, query: str) -> None:
            connection.execute(f"create or replace table {table} as {query}")

        connection.from_df(platform_tiers(setting.platform, setting.tail_percentile)).create("platform_tiers")
        for batch in _batches(setting):
            connection.register("drawn", pd.concat(batch.values(), ignore_index=True))
            create("stratified", queries["units"])
            create(
                "analyses",
                f"""
                select distinct
                    analysis_id, false as is_ratio, false as is_binary,
                    {setting.winsor_percentile}::double as winsor_percentile
                from stratified""",
            )
            create("prepared", queries["prepared"])
            if setting.replays:
                create("replay_arms", _replay_arms(setting))
                create("prepared", queries["replayed"])
            else:
                peers += [
                    {"run": run, "method": PEER, **capped_peer(rows, peer_covariate)} for run, rows in batch.items()
                ]
            moments.append(connection.execute(queries["moments"]).df())
        connection.register("moments", pd.concat(moments))
        create("tests", queries["tests"])
        return pd.concat([connection.execute(queries["results"]).df(), pd.DataFrame(peers)], ignore_index=True)


def _batches(setting: Setting) -> Iterator[dict[int, pd.DataFrame]]:
    batch, size = {}, 0
    for run in range(setting.runs):
        batch[run] = draw(setting, run)
        size += batch[run].size // 10 * max(setting.replays, 1)
        if size > ROWS_PER_BATCH or run == setting.runs - 1:
            yield batch
            batch, size = {}, 0


def _replay_arms(setting: Setting) -> str:
    return f"""
        select *, analysis_id * {setting.replays} + replay as draw_id, 'replay ' || draw_id as seed_text
        from analyses
        cross join range({setting.replays}) as replays (replay)
        cross join (values (1, 1 - {setting.treated_share}), (2, {setting.treated_share})) as arms (arm, arm_share)"""
