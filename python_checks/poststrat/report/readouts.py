"""Arranges the rows of the published models by experiment, metric and variant."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from poststrat import PoststratError
from poststrat.report.wording import METHODS
from poststrat.warehouse import Query

type Row = dict[str, Any]

_ANALYSIS = ["experiment_id", "metric", "as_of"]
_LIFT = [*_ANALYSIS, "variant", "method", "lift", "lift_lower", "lift_upper"]
_UNITS = ["control_units", "treatment_units"]
_VERDICT = ["is_primary_metric", "lower_is_better", "verdict", "reason", "confidence_level", "muted_share"]
_STRATUM = ["stratum_number", "stratum", "pre_value_above", "merged_into"]

QUERIES = {
    "decisions": Query([*_LIFT, *_VERDICT, "raw_lift", "raw_disagrees", "start_date", "end_date", "alpha"]),
    "results": Query(
        [*_LIFT, *_UNITS, "control_mean", "treatment_mean", "p_value", "relative_mde", "variance_reduction"]
    ),
    # The primary method can change from day to day, so the decision's may be any of a day's methods.
    "daily_results": Query(_LIFT),
    "segment_results": Query([*_LIFT, *_UNITS, "segment", "segment_value", "differs_from_rest"], "is_primary_method"),
    "strata": Query([*_ANALYSIS, *_STRATUM, "variant", "is_control", "units", "mean", "variance_share"]),
    "checks": Query([*_ANALYSIS, "check_name", "status", "message"]),
}


@dataclass(frozen=True)
class Comparison:
    """One variant against the control, on one metric."""

    decision: Row
    methods: dict[str, Row]
    days: list[Row]
    raw_days: list[Row]
    segments: dict[str, list[Row]]

    @property
    def is_usable(self) -> bool:
        return bool(self.decision["verdict"] != "invalid")


@dataclass(frozen=True)
class Metric:
    name: str
    is_primary: bool
    comparisons: list[Comparison]
    strata: list[Row]


@dataclass(frozen=True)
class Finding:
    """A check that did not pass, with the metrics for which it says the same thing."""

    check_name: str
    status: str
    message: str
    metrics: list[str]


@dataclass(frozen=True)
class Experiment:
    name: str
    as_of: str
    start_date: str
    end_date: str | None
    unadjusted_level: float
    arms: list[tuple[str, int]]
    metrics: list[Metric]
    findings: list[Finding]
    passed_checks: int

    @property
    def anchor(self) -> str:
        """The same in every report, so that a link to an experiment lasts."""
        return "experiment-" + hashlib.sha256(self.name.encode()).hexdigest()[:12]


def experiments(tables: Mapping[str, list[Row]], names: Sequence[str] = ()) -> list[Experiment]:
    """The experiments named, or all of them: those with the latest data first."""
    by_experiment = {model: _grouped(tables.get(model, []), "experiment_id") for model in QUERIES}
    known = list(by_experiment["decisions"])
    for name in names:
        if name not in known:
            raise PoststratError(f'There is no readout of "{name}": check its spelling, and that it has started.')
    chosen = [
        _experiment(name, {model: rows[name] for model, rows in by_experiment.items()})
        for name in sorted(set(names or known))
    ]
    return sorted(chosen, key=lambda experiment: experiment.as_of, reverse=True)


def _experiment(name: str, tables: Mapping[str, list[Row]]) -> Experiment:
    _require_one_build(name, tables)
    by_metric = {model: _grouped(rows, "metric") for model, rows in tables.items()}
    metrics = sorted(
        (
            _metric(metric, {model: rows[metric] for model, rows in by_metric.items()})
            for metric in by_metric["decisions"]
        ),
        key=lambda metric: (not metric.is_primary, metric.name),
    )
    strata = sorted(by_metric["strata"][metrics[0].name], key=lambda row: (not row["is_control"], row["variant"]))
    decision = tables["decisions"][0]
    return Experiment(
        name=name,
        as_of=decision["as_of"],
        start_date=decision["start_date"],
        end_date=decision["end_date"],
        unadjusted_level=1 - decision["alpha"],
        arms=[(arm, sum(row["units"] for row in rows)) for arm, rows in _grouped(strata, "variant").items()],
        metrics=metrics,
        findings=_findings(tables["checks"]),
        passed_checks=sum(row["status"] == "pass" for row in tables["checks"]),
    )


def _require_one_build(name: str, tables: Mapping[str, list[Row]]) -> None:
    """A build that stopped half way leaves old verdicts beside new numbers."""
    # The warning on a kept result is dated by this build, and the result itself by the build that kept it.
    dated = ([row["as_of"] for row in rows if row.get("check_name") != "kept_result"] for rows in tables.values())
    last_days = {max(days) for days in dated if days}
    lifts = {(row["metric"], row["variant"], row["method"]): row["lift"] for row in tables["results"]}
    same_lifts = all(
        math.isclose(row["lift"], lifts.get((row["metric"], row["variant"], row["method"])) or 0, abs_tol=1e-9)
        for row in tables["decisions"]
        if row["lift"] is not None
    )
    if len(last_days) > 1 or not same_lifts:
        raise PoststratError(f'The models for "{name}" come from different builds: run dbt build to its end.')


def _metric(name: str, tables: Mapping[str, list[Row]]) -> Metric:
    decisions = sorted(tables["decisions"], key=lambda row: row["variant"])
    comparisons = [_comparison(decision, tables) for decision in decisions]
    # Only a ratio lacks this method, and a ratio has no total to share out.
    has_total = any(row["method"] == "post_stratified" for row in tables["results"])
    return Metric(name, bool(decisions[0]["is_primary_metric"]), comparisons, _strata(tables["strata"], has_total))


def _comparison(decision: Row, tables: Mapping[str, list[Row]]) -> Comparison:
    def rows_of(model: str) -> list[Row]:
        return [row for row in tables[model] if row["variant"] == decision["variant"]]

    results = {row["method"]: row for row in rows_of("results")}
    days = _grouped(sorted(rows_of("daily_results"), key=lambda row: row["as_of"]), "method")
    segments = sorted(
        rows_of("segment_results"), key=lambda row: (row["segment"], row["segment_value"] is None, row["segment_value"])
    )
    return Comparison(
        decision=decision,
        methods={method: results[method] for method in METHODS if method in results},
        days=days[decision["method"]],
        raw_days=days["raw"],
        segments=dict(_grouped(segments, "segment")),
    )


def _strata(rows: list[Row], has_total: bool) -> list[Row]:
    """Each stratum over all arms, with its share of the units, of the metric's total and of the variance."""
    strata = list(_grouped(sorted(rows, key=lambda row: row["stratum_number"]), "stratum_number").values())
    units = [sum(arm["units"] for arm in arms) for arms in strata]
    totals = [sum(arm["units"] * (arm["mean"] or 0) for arm in arms) if has_total else 0 for arms in strata]
    variances = [sum(arm["variance_share"] or 0 for arm in arms) for arms in strata]
    return [
        {**arms[0], "units": count, "unit_share": of_units, "total_share": of_total, "variance_share": of_variance}
        for arms, count, of_units, of_total, of_variance in zip(
            strata, units, _shares(units), _shares(totals), _shares(variances), strict=True
        )
    ]


def _shares(parts: Sequence[float]) -> list[float | None]:
    """Parts have no shares if they sum to nothing, or if refunds make one of them negative."""
    total = sum(parts)
    return [part / total if total > 0 and min(parts) >= 0 else None for part in parts]


def _findings(checks: list[Row]) -> list[Finding]:
    metrics = defaultdict(list)
    for row in sorted(checks, key=lambda row: (row["status"], row["check_name"], row["metric"] or "")):
        if row["status"] != "pass":
            metrics[row["check_name"], row["status"], row["message"]].append(row["metric"])
    return [Finding(*finding, metrics=list(filter(None, names))) for finding, names in metrics.items()]


def _grouped(rows: Iterable[Row], column: str) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
