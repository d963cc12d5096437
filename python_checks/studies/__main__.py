"""Regenerates the tables and the plot of docs/evidence.md."""

import argparse
import sys
import tempfile
from pathlib import Path

from host_project import ROOT
from studies import error_rates, logs, page, paper, planning, traffic
from studies.simulator import Simulator

SYNTHETIC_PARTS = [traffic.synthetic_blocks, error_rates.synthetic_blocks, paper.blocks, planning.synthetic_blocks]
REAL_PARTS = [traffic.real_blocks, error_rates.real_blocks, planning.real_blocks]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m studies", description=__doc__)
    parser.add_argument(
        "--cache",
        type=Path,
        help="keep each result in this folder and reuse it; empty it when the SQL or the study changes",
    )
    cache = parser.parse_args().cache
    if not logs.has_real_data():
        missing = f"{logs.FOLDER_VARIABLE} names no folder with {' and '.join(logs.REAL_ORDERS)}"
        print(f"{missing}, so the figures from real data are left as they are.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        simulator = Simulator(cache or Path(scratch))
        for part in (REAL_PARTS if logs.has_real_data() else []) + SYNTHETIC_PARTS:
            page.fill(ROOT / "docs" / "evidence.md", part(simulator))


if __name__ == "__main__":
    main()
