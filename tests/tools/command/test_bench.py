"""What the benchmarks report. No test here depends on how long anything takes."""

import re
import runpy
import shutil
from pathlib import Path

BRIEFLY = ["--seconds", "1e-9"]


def test_bench_covers_every_usable_backend(tenon):
    ready = [p["name"] for p in tenon.json("info")["plugins"] if p["status"] == "ready"]
    results = tenon.json("bench", "axpy_100", "--seconds", "0.01")["results"]
    assert [result["backend"] for result in results] == ready
    assert results[-1]["milliseconds"] > 0


def test_cpu_tbb_runs_every_workload_that_the_peers_are_given(tenon, cpu_tbb, source):
    results = tenon.json("bench", "--backend", "cpu-tbb", *BRIEFLY)["results"]
    inputs = {result["workload"]: result["inputs"] for result in results}
    for name, workload in runpy.run_path(str(source / "tools/peers/workloads.py"))[
        "workloads"
    ]().items():
        assert inputs[name] == [{"dtype": x.dtype, "shape": list(x.shape)} for x in workload.inputs]
    for result in results:
        assert (result["backend"], result["fallback"], result["error"]) == ("cpu-tbb", None, None)
        assert result["milliseconds"] > 0


def test_a_run_too_slow_to_repeat_is_marked(tenon):
    text = tenon("bench", "add_100", "--backend", "reference", *BRIEFLY).out
    assert re.search(r"add_100 +[\d.]+\*", text)
    assert "without warming up" in text


def test_a_backend_gets_no_figure_for_work_that_ran_elsewhere(tenon, bare_tenon):
    only_abs = tenon.tree / "tests" / "fixtures" / "sample.so"
    shutil.copy(only_abs, bare_tenon.tree / "lib" / "tenon" / "plugins")
    results = {r["backend"]: r for r in bare_tenon.json("bench", "add_100", *BRIEFLY)["results"]}
    assert results["reference"]["milliseconds"] > 0
    assert results["sample"]["milliseconds"] is None
    assert "add ran on reference" in results["sample"]["fallback"]
    assert "fell back" in bare_tenon("bench", "add_100", *BRIEFLY).out


def test_a_workload_that_fails_does_not_stop_the_others(tenon, cpu_tbb):
    Path("global.yaml").write_text("backend: {name: cpu-tbb, params: {memory_limit: 4MiB}}\n")
    arguments = ["bench", "add", "randn", "add_100", "--backend", "cpu-tbb", *BRIEFLY]
    large_inputs, large_result, small = tenon.json(*arguments, status=1)["results"]
    for result in (large_inputs, large_result):
        assert result["milliseconds"] is None
        assert "memory" in result["error"]
    assert small["milliseconds"] > 0
