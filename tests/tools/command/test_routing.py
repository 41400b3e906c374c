"""`tenon tune`, the timeline, the routing log, the ready configurations and routing's examples."""

import json
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def queued(tenon, cpu_tbb, monkeypatch):
    """Adds the example plugin that has memory of its own."""
    plugin = tenon.tree / "examples" / "plugins" / "queued.so"
    if not plugin.exists():
        pytest.skip("the examples were not built")
    monkeypatch.setenv("TENON_PLUGIN_PATH", str(plugin))


def run_example(tenon, name, *arguments):
    program = tenon.tree / "examples" / name
    return subprocess.run(
        [program, *arguments], check=True, capture_output=True, text=True, timeout=120
    )


def events_in(file):
    events = json.loads(Path(file).read_text())["traceEvents"]
    return [(event["cat"], event["args"]["backend"]) for event in events if event["ph"] == "X"]


def test_eval_writes_a_timeline(tenon, queued):
    tenon("eval", "array([1.0, 4.0]) * 2", "--backend", "queued", "--trace", "t.json")
    assert sorted(events_in("t.json")) == [("op", "queued")] + 2 * [("transfer", "queued")]
    assert "cannot write a trace" in tenon.error("eval", "1", "--trace", "missing/t.json")
    assert "--trace" in tenon.error("eval", "1", "--trace", "", status=2)


def test_any_program_logs_and_traces_when_the_environment_asks(tenon, queued, monkeypatch):
    monkeypatch.setenv("TENON_LOG", "routing")
    monkeypatch.setenv("TENON_TRACE", "t.json")
    log = run_example(tenon, "mixed", "queued").stderr.splitlines()
    assert sum("matmul -> float64 (64, 64) ran on queued" in line for line in log) == 1
    assert sum(category == "op" for category, _ in events_in("t.json")) == len(log)

    monkeypatch.setenv("TENON_LOG", "ruoting")
    assert "TENON_LOG: expected routing, got 'ruoting'" in tenon.error("eval", "1")


def test_tune_saves_a_profile_that_auto_uses_until_a_plugin_changes(
    moved_tenon, queued, monkeypatch, tmp_path
):
    monkeypatch.setenv("TENON_CACHE_DIR", str(tmp_path / "new" / "cache"))
    process = moved_tenon("tune", "--elements", "64", "--backend", "queued")
    assert "100%" in process.err
    assert all(word in process.out for word in ("cpu-tbb", "queued", "GB/s", "matmul", "Saved"))
    profile = moved_tenon.json("tune", "--elements", "16")
    assert json.loads(Path(profile.pop("file")).read_text()) == profile

    def explain():
        return moved_tenon("eval", "sum(ones(20000))", "--explain").err

    assert "by the profile" in explain()
    (moved_tenon.tree / "lib/tenon/plugins/cpu-tbb.so").touch()
    assert "is ignored, since it was made with other plugins" in explain()
    assert "by the profile" not in explain()


def test_tune_says_when_the_configuration_sets_its_profile_aside(bare_tenon, monkeypatch, tmp_path):
    monkeypatch.setenv("TENON_CACHE_DIR", str(tmp_path / "cache"))
    assert "not used" not in bare_tenon("tune", "--elements", "16", "--backend", "reference").err
    monkeypatch.setenv("SMALL_TENSOR_THRESHOLD", "3")
    process = bare_tenon("tune", "--elements", "16")
    assert "not used while the configuration sets a threshold" in process.err


def test_tune_refuses_what_it_cannot_do(bare_tenon, monkeypatch):
    assert "cuda is unavailable" in bare_tenon.error("tune", "--backend", "cuda")
    assert "--elements" in bare_tenon.error("tune", "--elements", "3", status=2)
    Path("file").touch()
    monkeypatch.setenv("TENON_CACHE_DIR", "file/cache")
    assert "cannot write the profile" in bare_tenon.error("tune", "--elements", "16")


def test_tensor_backend_gets_calls_from_the_threshold_on(tenon, queued, monkeypatch):
    monkeypatch.setenv("TENSOR_BACKEND", "queued")
    monkeypatch.setenv("SMALL_TENSOR_THRESHOLD", "3")
    assert tenon.json("eval", "array([1.0, 2.0]) + 1")["backend"] == "cpu-tbb"
    assert tenon.json("eval", "array([1.0, 2.0, 3.0]) + 1")["backend"] == "queued"


@pytest.mark.parametrize("name", ["laptop", "gpu-server", "strict"])
def test_a_ready_configuration_computes(tenon, cpu_tbb, source, name):
    file = source / "config" / f"{name}.yaml"
    assert tenon("eval", "sum(arange(20000))", "--config", file).out == f"{19999 * 10000}\n"


def test_the_mixed_example_moves_its_data_once_each_way(tenon, queued):
    assert run_example(tenon, "mixed", "queued").stdout.splitlines() == [
        "prepared on cpu-tbb",
        "correlated on queued",
        "summarised on cpu-tbb: 64 strong pairs",
        "2 transfers",
    ]


def test_the_batches_example_moves_each_batch_once(tenon, queued):
    process = run_example(tenon, "batches", "queued")
    assert process.stderr == ""
    mean, work = process.stdout.splitlines()
    assert float(mean.removeprefix("mean activation: ")) == 2
    assert work.startswith("queued: ")
    assert work.endswith(" 16 MiB moved")
    assert run_example(tenon, "batches", "cpu").stdout.startswith(mean)


def test_the_fallback_example_says_why_it_passed_cuda_over(tenon, queued):
    first, *reasons, last = run_example(tenon, "fallback").stdout.splitlines()
    assert first.startswith("by configuration: 5.0 on ")
    assert last.startswith("by hand: 7.0 on ")
    assert first.endswith("on cuda") or "cuda is unavailable: " in reasons[0]
