"""tools/bench-peers and tools/bench-sweep. No test here depends on how long anything takes."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tenon

TOOLS = Path(__file__).resolve().parents[2] / "tools"
BUILD = Path(tenon.__file__).parents[2]


@pytest.fixture(autouse=True)
def _on_cpu_tbb(backend, monkeypatch):
    if backend != "cpu-tbb":
        pytest.skip("the benchmarks run on cpu-tbb")
    monkeypatch.syspath_prepend(TOOLS)


def run(*arguments):
    environment = os.environ | {"PYTHONPATH": f"{TOOLS}:{BUILD / 'python'}"}
    command = [sys.executable, "-B", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)


def bench_peers(*arguments):
    return run("-m", "peers.command", "--build", BUILD, *arguments)


def test_each_row_has_the_times_their_ratio_and_a_limit():
    names = ["tm,mk->tk", "sde", "small_x1000"]
    others = ["--without=PyTorch", "--without=JAX", "--without=Numba"]
    process = bench_peers(*names, *others, "--rounds=1", "--seconds=0")
    assert process.returncode == 0, process.stderr
    row = r"\| `(.+)` \| ([\d.]+) \| ([\d.]+) \| \*\*([\d.]+)\*\* \|.*\| [\d.]+ (\w+) \| \d+% \|"
    rows = re.findall(row, process.stdout)
    assert [name for name, *_ in rows] == names
    assert [bound for *_, bound in rows[1:]] == ["arithmetic", "Python"]
    for _, numpy, ours, ratio, _ in rows:
        assert float(ratio) == pytest.approx(float(numpy) / float(ours), rel=0.02, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["subtract"], "unknown workload 'subtract'"),
        (["--rounds=0"], "at least one round"),
        (["add", "--write"], "--write needs every workload"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    process = bench_peers(*arguments)
    assert process.returncode == 2
    assert message in process.stderr


def test_a_wrong_result_is_caught():
    difference = importlib.import_module("peers.agreement").difference
    x = np.linspace(1, 2, 100)
    assert difference(x * (1 + 1e-15), x) is None
    assert "error" in difference(x * (1 + 1e-9), x)
    assert "error" in difference(np.where(x == 1, np.nan, x), x)
    assert "float32" in difference(x.astype("float32"), x)


def test_a_wrong_drift_or_wrong_noise_is_caught():
    difference = importlib.import_module("peers.agreement").difference
    drift, first, second, third = np.random.default_rng(0).standard_normal((4, 100_000))
    expected, again = drift + 0.1 * first, drift + 0.1 * second
    assert difference(drift + 0.1 * third, expected, again) is None
    assert "distance" in difference(drift + 0.11 * third, expected, again)
    assert "distance" in difference(drift[::-1] + 0.1 * third, expected, again)
    assert "size" in difference(1.1 * drift + 0.1 * third, expected, again)


def test_only_the_marked_section_of_a_page_is_rewritten(tmp_path):
    report = importlib.import_module("peers.report")
    page = tmp_path / "page.md"
    form = "a\n<!-- bench-peers: x -->\n{}\n<!-- end -->\nb\n<!-- end -->\n"
    page.write_text(form.format("old"))
    report.replace_section(page, "x", "new")
    with pytest.raises(report.ContestError, match="no section"):
        report.replace_section(page, "y", "lost")
    assert page.read_text() == form.format("new")


def test_every_small_case_of_the_sweep_agrees_with_numpy():
    process = run(TOOLS / "bench-sweep", "--max-size=10", "--rounds=1", "--floor=0")
    assert process.returncode == 0, process.stdout + process.stderr
    assert re.search(r"\| draws \| [1-9]\d* \| 0 \|", process.stdout)


def test_a_case_under_the_floor_fails_the_sweep():
    process = run(TOOLS / "bench-sweep", "draws", "--max-size=10", "--rounds=1", "--floor=inf")
    assert process.returncode == 1
    assert "gen.integers" in process.stdout
