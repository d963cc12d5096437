"""Markdown tables, and their places in docs/evidence.md."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

METHODS = ["forecast", "precision_weighted", "post_stratified", "cuped", "raw"]

# The text of each generated block, by the name in its <!-- study: name --> marker.
type Blocks = dict[str, str]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def code(names: Iterable[str]) -> list[str]:
    return [f"`{name}`" for name in names]


def bold_if(is_miss: bool, text: str) -> str:
    return f"**{text}**" if is_miss else text


def fill(page: Path, blocks: Blocks) -> None:
    """Replaces the named blocks and leaves the rest of the page as it is."""
    text = page.read_text(encoding="utf-8")
    for name, block in blocks.items():
        place = re.search(rf"<!-- study: {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        if place is None:
            raise ValueError(f"{page} has no place marked for {name}.")
        text = f"{text[: place.start(1)]}\n{block}\n\n{text[place.end(1) :]}"
    page.write_text(text, encoding="utf-8")
