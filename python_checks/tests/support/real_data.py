"""Two public data sets with results from a separate implementation: Kevin Hillstrom's MineThatData e-mail
experiment, and Daqing Chen's Online Retail (UCI) with a made-up assignment."""

import os
from pathlib import Path

import pandas as pd
import pytest

from support.agreement import assert_agree
from support.project import ROOT
from support.reference import NUMBERS

DATA = Path(os.environ.get("POSTSTRAT_DATA_DIR") or ROOT.parent / "shared" / "data").resolve()
SETTINGS = {
    "hillstrom": ({"unit_id": "unit_id", "timestamp": "ordered_at", "value": "amount"}, {}),
    "online_retail": (
        {"unit_id": "customer_id", "timestamp": "invoiced_at", "value": "quantity * unit_price"},
        {"tail_percentile": 0.98, "winsor_percentile": 0.999},
    ),
}


def folder(name):
    if not (DATA / name).is_dir():
        pytest.skip(f"the {name} data set is not in {DATA}: set POSTSTRAT_DATA_DIR")
    return DATA / name


def assert_as_expected(results, path):
    """The separate implementation has the methods that need no forecast."""
    ours, theirs = (
        rows.query("method not in ('forecast', 'precision_weighted')") for rows in (results, pd.read_csv(path))
    )
    assert_agree(ours, theirs, ["variant", "method"], [column for column in NUMBERS if column != "muted_share"])


def set_up(project, name):
    """Gives a project the data set as its own models and a seed."""
    data = folder(name)
    project.write("seeds/experiments.csv", (data / "experiments.csv").read_bytes())
    for table in ("assignments", "population", "events"):
        project.write(f"models/{table}.sql", f"select * from '{data / table}.parquet'")
    project.set(**{table: table for table in ("experiments", "assignments", "population")})
    metric, settings = SETTINGS[name]
    return project.set(metrics=[{"name": "revenue", "events": "events", **metric}], **settings)
