"""Writes to the frozen-thresholds seed. What to add is decided by the package's macro `seed_additions`."""

import csv
import io
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from poststrat import PoststratError


def rewrite(path: Path, change: Callable[[str], str]) -> None:
    """Replaces a file's text in one step. The new text is written to a lock file, so two writers cannot overlap."""
    path = path.resolve()
    lock = path.with_name(path.name + ".lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = lock.open("xb")
    except FileExistsError:
        raise PoststratError(f"{lock} exists: wait for the other freeze, or delete it if none is running.") from None
    try:
        with file:
            file.write(change(path.read_bytes().decode() if path.exists() else "").encode())
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, lock)
        lock.replace(path)
    except BaseException:
        lock.unlink()
        raise


def parse(text: str, delimiter: str = ",") -> list[list[str]]:
    """The header, empty for an empty file, and then the rows."""
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=delimiter)) or [[]]


def extended(text: str, columns: list[str], rows: list[list[str]], delimiter: str = ",") -> str:
    """The text with more columns and rows, in its own line ends. Without new columns, its bytes stay as they are."""
    newline = next((end for end in ("\r\n", "\n", "\r") if end in text), "\n")
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator=newline)
    if columns:
        header, *old_rows = parse(text, delimiter)
        header += columns
        writer.writerows([header, *(row + [""] * (len(header) - len(row)) for row in old_rows if row)])
    else:
        out.write(text if text.endswith(("\n", "\r")) else text + newline)
    writer.writerows(rows)
    return out.getvalue()
