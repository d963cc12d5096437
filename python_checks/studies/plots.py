"""The plot of docs/evidence.md."""

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from host_project import ROOT

# Colours that stay apart for colour-blind readers.
COLOURS = {"precision_weighted": "#d55e00", "forecast": "#0072b2", "post_stratified": "#009e73", "cuped": "#999999"}


def savings_by_size(panels: dict[str, pd.DataFrame]) -> None:
    """A panel for each pattern of entry, from traffic savings with a row for each size and a column for each method."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (entry, savings) in zip(figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True):
        for method, colour in COLOURS.items():
            axes.plot(savings[method], color=colour, marker="o", markersize=3, label=method)
        axes.axhline(1, color="black", linestyle="--", linewidth=1, label="capped peer")
        axes.set(title=f"Units enter {entry}", xscale="log")
        axes.set_xticks(savings.index[::2], [f"{units:,}" for units in savings.index[::2]])
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set(ylabel="Times less traffic than the peer", ylim=(0, None))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False)
    figure.supxlabel("Units in the test", fontsize="medium")
    # No date and fixed ids, so that the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "poststrat"}):
        figure.savefig(ROOT / "docs" / "images" / "traffic-by-size.svg", metadata={"Date": None})
