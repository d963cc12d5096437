"""The report's charts, as inline SVG.

matplotlib draws the marks, and the page sets the labels around them as HTML. So a chart stretches to any screen while
its text keeps its size, and no user's text passes through matplotlib, which would read `$` as mathematics.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

import numpy as np
from markupsafe import Markup
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from matplotlib.ticker import MaxNLocator

from poststrat.report.readouts import Row

SIZE = 100
GRID, ZERO, MUTED, ACCENT = "#e8eaee", "#8b93a1", "#7d8696", "#2f54c9"
VERDICT_COLORS = {
    "win": "#15794a",
    "loss": "#bb2d2d",
    "review": "#a35c00",
    "running": ACCENT,
    "inconclusive": "#566070",
}
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


@dataclass(frozen=True)
class Scale:
    """A range of lifts that includes zero."""

    low: float
    high: float

    def place(self, lift: float) -> float:
        return SIZE * (lift - self.low) / (self.high - self.low)

    def ticks(self, most: int = 5) -> list[tuple[float, str]]:
        """The place and the label of each round value that is clear of the edges."""
        values = np.round(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(self.low, self.high), 12)
        labelled = ((self.place(value), f"{100 * value:+,g}%" if value else "0") for value in values)
        return [(place, label) for place, label in labelled if 3 < place < SIZE - 3]


def scale(rows: Sequence[Row], without_intervals: Sequence[Row] = ()) -> Scale:
    """Holds every lift. An interval far wider than the others runs off the edge, so that it does not squash them."""
    rows = [row for row in rows if row["lift"] is not None]
    ends = [(row["lift"], row[side]) for row in rows for side in ("lift_lower", "lift_upper") if row[side] is not None]
    reach = 5 * median(abs(end - lift) for lift, end in ends) if ends else 0
    in_view = [min(max(end, lift - reach), lift + reach) for lift, end in ends]
    values = [0, *(row["lift"] or 0 for row in [*rows, *without_intervals]), *in_view]
    margin = 0.08 * (max(values) - min(values)) or 0.01
    return Scale(min(values) - margin, max(values) + margin)


def interval(row: Row, axis: Scale, color: str) -> Markup:
    """A dot for the lift and a bar for its interval. An end that is unbounded or out of view trails off in dashes."""
    middle = [SIZE / 2] * 2
    marks = [_line([axis.place(0)] * 2, [0, SIZE], ZERO, 1)]
    if row["lift"] is not None:
        lift = axis.place(row["lift"])
        for bound, edge, inside in ((row["lift_lower"], 0, 6), (row["lift_upper"], SIZE, SIZE - 6)):
            if bound is not None and axis.low <= bound <= axis.high:
                marks.append(_line([lift, axis.place(bound)], middle, color, 3))
            else:
                marks.append(_line([lift, edge], middle, color, 2, dashed=True))
                if bound is not None:
                    marks.append(_line([lift, inside], middle, color, 3))
        marks.append(_dot(lift, SIZE / 2, color, 11))
    return _svg(marks)


def daily(days: Sequence[Row], raw_days: Sequence[Row], axis: Scale) -> Markup:
    """The lift up to each day inside its interval, and the raw lift as a dashed line. A day with no lift is a gap."""

    def series(rows: Sequence[Row], column: str, missing: float) -> list[float]:
        return [missing if row[column] is None else axis.place(row[column]) for row in rows]

    x = np.linspace(0, SIZE, len(days)).tolist()
    lifts = series(days, "lift", np.nan)
    lower, upper = series(days, "lift_lower", -SIZE), series(days, "lift_upper", 2 * SIZE)
    marks: list[Artist] = [_line([0, SIZE], [place] * 2, GRID, 1) for place, _ in axis.ticks()]
    for run in np.ma.clump_unmasked(np.ma.masked_invalid(lifts)):
        outline = np.column_stack([x[run] + x[run][::-1], lower[run] + upper[run][::-1]])
        marks.append(Polygon(outline, facecolor=ACCENT, alpha=0.14, linewidth=0))
    marks.append(_line([0, SIZE], [axis.place(0)] * 2, ZERO, 1))
    marks.append(_line(x, series(raw_days, "lift", np.nan), MUTED, 1.5, dashed=True))
    marks.append(_line(x, lifts, ACCENT, 2.5))
    return _svg(marks)


def share(fraction: float) -> Markup:
    """A bar that fills this share of its box."""
    return _svg([Rectangle((0, 0), SIZE * fraction, SIZE, facecolor=ACCENT, alpha=0.75, linewidth=0)])


def _line(x: Sequence[float], y: Sequence[float], color: str, width: float, dashed: bool = False) -> Line2D:
    style: Literal["dashed", "solid"] = "dashed" if dashed else "solid"
    return Line2D(x, y, color=color, linewidth=width, linestyle=style, marker="none", solid_capstyle="round")


def _dot(x: float, y: float, color: str, diameter: float) -> Line2D:
    """A very short, thick line stays round when the chart is stretched, where a marker would turn oval."""
    return _line([x, x + 0.01], [y, y], color, diameter)


def _svg(marks: Sequence[Artist]) -> Markup:
    """Draws without a figure or axes, which cost far more than the marks: a report can hold thousands of charts."""
    document = io.StringIO()
    renderer = RendererSVG(SIZE, SIZE, document, metadata=NO_METADATA)  # type: ignore[no-untyped-call]
    for mark in marks:
        mark.draw(renderer)
    renderer.finalize()  # type: ignore[no-untyped-call]
    # Only the paths are kept: the ids and the style sheet around them would clash inside one page.
    paths = "".join(re.findall(r"<path [^>]*/>", document.getvalue())).replace(" \n", " ")
    return Markup(f'<svg viewBox="0 0 {SIZE} {SIZE}" preserveAspectRatio="none" aria-hidden="true">{paths}</svg>')
