"""The report's words for the package's names, and how it writes numbers."""

import math
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal

MISSING = "n/a"

VERDICTS = {
    "win": ("Win", "Better than the control, by more than chance explains."),
    "loss": ("Loss", "Worse than the control, by more than chance explains."),
    "review": ("Review", "A clear change, but the methods or the top spenders disagree. Ask an analyst."),
    "inconclusive": ("Inconclusive", "Too close to call. This does not show that there is no effect."),
    "running": ("Running", "Too early to decide. The numbers will still move."),
    "invalid": ("Invalid", "The data cannot be trusted or tested, so no lift is shown."),
}

METHODS = {
    "forecast": (
        "Forecast",
        "Compares what each arm spent with what its history foretold, and limits the sway of the largest spenders.",
    ),
    "raw": ("Raw", "The plain average of each arm. A few big spenders can swing it."),
    "cuped": ("CUPED", "Allows for what each unit spent before the test."),
    "winsorized_cuped": ("Capped CUPED", "CUPED, after the very largest spenders are capped."),
    "post_stratified": (
        "Post-stratified",
        "Capped CUPED within each group of past spending, with the groups weighted as on the whole platform.",
    ),
    "post_stratified_exposed": (
        "Post-stratified, exposed",
        "The same groups, weighted as among the units that entered the test.",
    ),
    "precision_weighted": (
        "Precision-weighted",
        "Leans on the spenders whose lift is measured best. It speaks for typical payers, not for the total.",
    ),
}

CHECKS = {
    "sample_ratio": "The arms are not the planned sizes",
    "multiple_variants": "Some units saw more than one variant",
    "early_exposure": "Some units were exposed before the start",
    "non_finite_values": "Some amounts are not numbers",
    "unusable_rows": "Some rows could not be used",
    "early_harm": "The test may be doing harm",
    "pre_period_balance": "The arms differed before the start",
    "data_coverage": "The data does not cover the test",
    "daily_totals": "Some days are loaded twice or on another scale",
    "assignment_coverage": "The record of who joined breaks off",
    "exposure_timing": "The arms differed just before exposure",
    "unit_ids": "Some ids do not match between tables",
    "segment_values": "Some units are in two segments",
    "covariate_balance": "A covariate differs between the arms",
    "thin_strata": "Some groups of spenders are too small",
    "exposure_mix": "The exposed units are not typical of the platform",
    "stratum_drift": "The platform has changed since the start",
    "tail_concentration": "The top spenders respond differently",
    "dominant_unit": "The result rests on few units",
    "large_lift": "The size of the change is uncertain",
    "kept_result": "Some of the data behind this result is gone",
    "replaced_result": "This replaces an earlier result",
    "thresholds_frozen": "The groups of spenders were not fixed in advance",
}

STRATA = {"non_spender": "Non-spenders", "regular": "Regular spenders", "tail": "Top spenders"}


def change(fraction: float | None) -> str:
    """A lift, rounded as the warehouse rounds it in a verdict's sentence: halves go away from zero."""
    if fraction is None:
        return MISSING
    rounded = Decimal(repr(100 * fraction)).quantize(Decimal("0.1"), context=Context(400, ROUND_HALF_UP))
    return f"{rounded:+,}%" if rounded else "0.0%"


def interval(lower: float | None, upper: float | None) -> str:
    if lower is None:
        return "no interval" if upper is None else f"at most {change(upper)}"
    return f"at least {change(lower)}" if upper is None else f"{change(lower)} to {change(upper)}"


def percent(fraction: float | None) -> str:
    """A share. One that is nearly nothing or nearly everything is not rounded to it."""
    if fraction is None:
        return MISSING
    if 0 < fraction < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < fraction < 1 else f"{fraction:,.1%}"


def level(confidence: float) -> str:
    return f"{100 * confidence:.7g}%"


def p_value(value: float | None) -> str:
    if value is None:
        return MISSING
    return "<0.0001" if value < 0.0001 else f"{value:.4f}"


def amount(value: float | None) -> str:
    """At least four significant digits, and never an exponent."""
    if not value:
        return MISSING if value is None else "0"
    return f"{value:,.{max(0, 3 - math.floor(math.log10(abs(value))))}f}"


def count(value: float | None) -> str:
    return MISSING if value is None else f"{value:,.0f}"


def day(iso_date: str, year: bool = True) -> str:
    when = date.fromisoformat(iso_date[:10])
    return f"{when.day} {when:%b %Y}" if year else f"{when.day} {when:%b}"
