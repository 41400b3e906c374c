"""A bar for each workload: Tenon's speed as a multiple of the fastest peer's."""

import importlib
from pathlib import Path
from typing import Any

from peers.contest import Row

BAR, INK = "#2a6fb0", "#222222"


def draw(rows: list[Row], file: Path) -> None:
    matplotlib: Any = importlib.import_module("matplotlib")
    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tenon", "font.size": 9})
    figure = importlib.import_module("matplotlib.figure").Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    rows = sorted(rows, key=lambda row: row.ratio)
    bars = axes.barh([row.name for row in rows], [row.ratio for row in rows], color=BAR)
    axes.bar_label(
        bars, [f"{row.ratio:.2f} \N{MULTIPLICATION SIGN} {row.rival}" for row in rows], padding=4
    )
    axes.axvline(1, color=INK, linewidth=0.8, linestyle="--")
    axes.set_xlabel("Tenon's speed, as a multiple of the fastest peer's")
    axes.margins(x=0.2, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, metadata={"Date": None, "Creator": None})
