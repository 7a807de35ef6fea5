"""Markdown output."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.timing import CORES

_PACKAGES = ("studypath", "numpy", "scipy", "numba", "polars", "lightgbm")


def print_heading(title: str, database: str | None) -> None:
    """The title, with the hardware and versions on which the figures depend."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    packages = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    blas = "".join(f", {name}={value}" for name, value in sorted(os.environ.items()) if name.startswith("OPENBLAS_"))
    print(f"## {title}\n")
    print(f"{_processor()}, {CORES} cores, {memory:.0f} GiB, {platform.system()}{blas}.")
    print(f"Python {platform.python_version()}, {packages}, on {'PostgreSQL' if database else 'SQLite'}.", flush=True)


def print_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as it arrives, so that a late failure keeps the earlier figures."""
    print(f"\n{caption}\n")
    _print_row(header)
    _print_row(["---", *["---:"] * (len(header) - 1)])
    for row in rows:
        _print_row(row)


def seconds(value: float) -> str:
    return f"{value:.2f} s"


def milliseconds(value: float) -> str:
    return f"{value * 1000:.2f} ms"


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def accuracy(ndcg: float | None) -> str:
    return "-" if ndcg is None else f"{ndcg:.4f}"


def _print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    return named[1] if named else platform.machine()
