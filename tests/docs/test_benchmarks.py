"""The commands behind the figures. No test here depends on how long anything takes."""

import shlex
import sys

import pytest
from blocks import SOURCE, runs
from commands import LEFT_TO

PAGE = "docs/performance.md"


@pytest.mark.parametrize("command", [each for each in LEFT_TO if "bench-peers" in each])
def test_bench_peers_takes_the_arguments(command, monkeypatch):
    monkeypatch.syspath_prepend(SOURCE / "tools")
    monkeypatch.setattr(sys, "argv", shlex.split(command))
    from peers.command import parse_options

    assert parse_options().workloads


@pytest.mark.full
@pytest.mark.parametrize(
    "row",
    [
        pytest.param("cholesky_batch", marks=runs("docs/command.md", "tenon bench")),
        pytest.param("a*2 + b", marks=runs("docs/routing.md", "bench-routing")),
        pytest.param("rfft", marks=runs(PAGE, "bench-sweep")),
        pytest.param("`dense`", marks=runs(PAGE, "bench-nn")),
    ],
)
def test_a_benchmark_prints_its_table(reader, blocks, row, monkeypatch):
    monkeypatch.setenv("VK_ICD_FILENAMES", "absent.json")  # A software driver would take minutes.
    assert row in reader.shell(*blocks)
