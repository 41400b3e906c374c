"""The tables, and their places in the docs."""

import os
import re
import statistics
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from peers.contest import ONE_THREAD, TENON, ContestError, Row

MEAN_TARGET = 1.5
MEBIBYTE = 2**20
TUNING = ("ATEN_", "MKL_", "NPY_", "NUMBA_", "OMP_", "OPENBLAS_", "XLA_")


def _figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return np.format_float_positional(value, 3, unique=False, fractional=False).rstrip(".")


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in (header, *rows)]
    lines.insert(1, "|---|" + "--:|" * (len(header) - 1))
    return "\n".join(lines)


def _machine() -> str:
    text = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(model name|cpu family)\s*: (.+)$", text, re.MULTILINE))
    family = f" (family {fields['cpu family']})" if "cpu family" in fields else ""
    name = fields.get("model name", os.uname().machine)
    return f"{len(os.sched_getaffinity(0))} cores, {name}{family}"


def mean_ratio(rows: list[Row]) -> float:
    return statistics.geometric_mean(row.ratio for row in rows)


def _against(ratio: float, target: float) -> list[str]:
    return [f"**{ratio:.2f}**", f"{target:g}" + ("" if ratio >= target else ", missed")]


def speed_table(rows: list[Row], versions: dict[str, str]) -> str:
    def cells(row: Row) -> list[str]:
        times = [_figure(row.times[side]) if side in row.times else "" for side in versions]
        limit = [f"{_figure(row.limit)} {row.bound}", f"{row.limit / row.times[TENON]:.0%}"]
        threads = f"{row.times[ONE_THREAD] / row.times[TENON]:.2f}"
        return [f"`{row.name}`", *times, *_against(row.ratio, row.workload.target), *limit, threads]

    header = ["workload", *versions, "ratio", "target", "limit", "share", "threads"]
    mean = ["geometric mean", *[""] * len(versions), *_against(mean_ratio(rows), MEAN_TARGET)]
    libraries = ", ".join(f"{name} {version}" for name, version in versions.items())
    caption = f"Milliseconds on {_machine()}.\n{libraries}."
    if tuned := [f"`{key}={text}`" for key, text in os.environ.items() if key.startswith(TUNING)]:
        caption += f"\nThe shell had set {', '.join(sorted(tuned))}."
    return f"{caption}\n\n{_table(header, [*map(cells, rows), [*mean, '', '', '']])}"


def growth_table(rows: list[Row], larger: list[Row]) -> str:
    def cells(row: Row, large: Row) -> list[str]:
        times = large.times[TENON] / row.times[TENON], large.limit / row.limit
        sizes = row.workload.written, row.growth, large.workload.written, large.growth
        return [
            f"`{row.name}`",
            *(f"{factor:.1f}" for factor in times),
            *(f"{size / MEBIBYTE:.1f}" for size in sizes),
        ]

    header = ["workload", "time grows by", "the limit by", "result, MiB", "peak"]
    usual = {row.name: row for row in rows}
    return _table(
        [*header, "larger result", "peak"], (cells(usual[row.name], row) for row in larger)
    )


def replace_section(file: Path, name: str, text: str) -> None:
    """Rewrites what lies between `<!-- bench-peers: NAME -->` and `<!-- end -->`."""
    mark = f"<!-- bench-peers: {name} -->\n"
    before, found, rest = file.read_text().partition(mark)
    _, end, after = rest.partition("<!-- end -->")
    if not found or not end:
        raise ContestError(f"{file} has no section that starts with {mark.strip()} and has an end")
    file.write_text(f"{before}{mark}{text}\n{end}{after}")


def headline(rows: list[Row], versions: dict[str, str]) -> str:
    over_numpy = statistics.geometric_mean(row.times["NumPy"] / row.times[TENON] for row in rows)
    return (
        f"By geometric mean, Tenon is **{mean_ratio(rows):.1f} times** as fast as the fastest of "
        f"them, and {over_numpy:.1f} times as fast as NumPy.\n"
        f"That is {versions[TENON]}, on {_machine()}."
    )
