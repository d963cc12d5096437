"""`poststrat check`: recomputes what the SQL published, and prints the readout."""

import numpy as np
import pandas as pd

from poststrat import ztest
from poststrat.warehouse import Dbt, Query

COMPARISON = ["experiment_id", "metric", "as_of", "variant", "method"]
KEY = [*ztest.ANALYSIS, "variant"]
IN_MONEY = ["control_mean", "treatment_mean", "effect", "std_error", "effect_lower", "effect_upper"]
CHECKED = ["p_value", "z_score", "corrected_z_score", "lift", "lift_lower", "lift_upper", *IN_MONEY]
RELATIVE_TOLERANCE = 1e-6

QUERIES = {
    "group_statistics": Query([*ztest.ANALYSIS, *ztest.STATISTICS]),
    "results": Query([*COMPARISON, "is_primary_method", *CHECKED]),
    "daily_results": Query([*COMPARISON, *CHECKED]),
    "segment_results": Query([*COMPARISON, "segment", "segment_value", *CHECKED]),
    "decisions": Query(
        [
            *COMPARISON,
            "is_primary_metric",
            "verdict",
            "reason",
            "lift",
            "lift_lower",
            "lift_upper",
            "confidence_level",
            "p_value",
            "raw_lift",
            "raw_p_value",
        ]
    ),
}


def check(dbt: Dbt) -> int:
    """Prints the verdicts and any number on which the SQL and scipy disagree. Returns the exit status."""
    tables = {name: pd.DataFrame(rows, columns=list(QUERIES[name].columns)) for name, rows in dbt.read(QUERIES).items()}
    print(_readout(tables["decisions"]))
    wrong = disagreements(tables)
    if not wrong.empty:
        print(f"\nThe SQL and scipy disagree on {len(wrong)} of the published numbers:")
        print(wrong.head(50).dropna(axis="columns", how="all").to_string(index=False, na_rep="null"))
        return 1
    rows = sum(len(table) for name, table in tables.items() if name != "group_statistics")
    if rows:
        print(
            f"\nscipy agrees on the p-values and intervals of all {rows:,} rows, to a relative {RELATIVE_TOLERANCE:g}."
        )
    return 0


def disagreements(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each published number that differs from scipy's, or that only one of the two has."""
    tests = ztest.with_intervals(ztest.z_tests(tables["group_statistics"]))
    tests.loc[tests["method"] == "precision_weighted", IN_MONEY] = np.nan
    kind = tests["slice_kind"]

    results = tables["results"]
    at_verdict_level = (
        tests[kind == "whole"]
        .merge(results.loc[results["is_primary_method"].astype(bool), COMPARISON].drop_duplicates(), on=COMPARISON)
        .merge(tables["decisions"][[*COMPARISON, "confidence_level"]], on=COMPARISON, how="left")
    )
    at_verdict_level["alpha"] = 1 - at_verdict_level["confidence_level"].astype(float)

    # A result that was kept before the daily series was turned on has none.
    days = pd.concat([tests[kind == "day"], tables.get("daily_results")])
    has_series = tests["experiment_id"].isin(days["experiment_id"])
    expectations = {
        "results": tests[kind == "whole"],
        "daily_results": tests[has_series & (kind != "segment")],
        "segment_results": tests[kind == "segment"],
        "decisions": ztest.with_intervals(at_verdict_level),
    }
    return pd.concat(
        _compare(name, tables[name], expected) for name, expected in expectations.items() if name in tables
    )


def _compare(name: str, published: pd.DataFrame, expected: pd.DataFrame) -> pd.DataFrame:
    keys = [key for key in KEY if key in published]
    columns = [column for column in CHECKED if column in published]
    # A row without a test may still show its means, which scipy has no row for.
    published = published[published["p_value"].notna()]
    sql, scipy = (
        side.astype(dict.fromkeys(keys, object)).melt(keys, columns, "column", label).astype({label: float})
        for side, label in ((published, "sql"), (expected, "scipy"))
    )
    both = sql.merge(scipy, on=[*keys, "column"], how="outer").merge(
        expected.astype(dict.fromkeys(keys, object))[keys].assign(
            spread=(expected["variance"] + expected["variance_control"]) ** 0.5
        ),
        on=keys,
        how="left",
    )
    # A bound or a score that happens to lie near 0 has no relative precision. The SQL's p-value stops at 1e-299.
    slack = np.select(
        [both["column"] == "p_value", both["column"].isin(IN_MONEY)], [2e-299, 1e-8 * both["spread"]], 1e-8
    )
    agree = np.isclose(both["sql"], both["scipy"], RELATIVE_TOLERANCE, np.nan_to_num(slack), equal_nan=True)
    return both[~agree].drop(columns="spread").assign(model=f"poststrat__{name}")


def _readout(decisions: pd.DataFrame) -> str:
    if decisions.empty:
        return "No experiment has started."
    rows = decisions.sort_values(
        ["experiment_id", "is_primary_metric", "metric", "variant"], ascending=[True, False, True, True]
    )

    def shown(column: str, form: str) -> pd.Series[str]:
        return (
            rows[column]
            .mask(rows["verdict"] == "invalid")
            .map(lambda value: "-" if pd.isna(value) else format(value, form))
        )

    table = {
        "experiment": rows["experiment_id"],
        "metric": rows["metric"],
        "variant": rows["variant"],
        "verdict": rows["verdict"],
        "lift": shown("lift", "+.1%"),
        "interval": (shown("lift_lower", "+.1%") + " to " + shown("lift_upper", "+.1%")).replace("- to -", "-"),
        "p": shown("p_value", ".2g"),
        "raw lift": shown("raw_lift", "+.1%"),
        "raw p": shown("raw_p_value", ".2g"),
        "method": rows["method"],
    }
    columns = [[header, *cells] for header, cells in table.items()]
    widths = [max(map(len, column)) for column in columns]
    lines = [
        "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in zip(*columns, strict=True)
    ]
    # A reason that holds for all of an experiment's metrics is given once, and any other names its metric.
    metrics = rows.groupby("experiment_id")["metric"].transform("nunique")
    is_shared = rows.groupby(["experiment_id", "reason"])["metric"].transform("nunique") == metrics
    subjects = rows["experiment_id"].where(is_shared, rows["experiment_id"] + ", " + rows["metric"])
    reasons = dict.fromkeys((subjects + ": " + rows["reason"])[rows["verdict"].isin(["invalid", "review"])])
    return "\n".join([*lines, "", *reasons]).rstrip()
