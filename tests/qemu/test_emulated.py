"""cpu-tbb on 64-bit ARM, and on x86 CPUs that have no AVX."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

ARM = ("aarch64", "cortex-a72")
# Highway's SSE4 includes AES, which came with Westmere. qemu64 has SSE3 and no more.
ISAS = {
    ARM: ["neon"],
    ("x86_64", "Westmere"): ["sse4", "scalar"],
    ("x86_64", "Nehalem"): ["scalar"],
    ("x86_64", "qemu64"): ["scalar"],
}
on_each_cpu = pytest.mark.parametrize("tenon", ISAS, indirect=True, ids="-".join)

SEEDED = np.random.default_rng(0)
X = SEEDED.uniform(0.5, 2, (70, 70))
INPUTS = {"x": X, "p": X @ X.T + 70 * np.eye(70), "v": SEEDED.standard_normal(20_000)}
FORMULAS = {
    "sin(v) * exp(-v * v) + log(1 + v * v)": lambda v, **_: (
        np.sin(v) * np.exp(-v * v) + np.log(1 + v * v)
    ),
    "sum(x ** x, 0)": lambda x, **_: np.sum(x**x, 0),
    "x @ p": lambda x, p, **_: x @ p,
    "fft(v)": lambda v, **_: np.fft.fft(v),
    "solve(p, x)": lambda x, p, **_: np.linalg.solve(p, x),
    "eigvalsh(p)": lambda p, **_: np.linalg.eigvalsh(p),
    "sort(v)": lambda v, **_: np.sort(v),
}
OPS = {
    "float32": ["add", "exp", "sum", "matmul", "conv", "cholesky", "qr", "sort", "rand", "randn"],
    "complex64": ["fft"],
}


def assert_passed(report):
    assert report["backend"] == "cpu-tbb"
    assert (report["success"], report["complete"], report["failures"]) == (True, True, [])


@pytest.mark.parametrize(("tenon", "isas"), ISAS.items(), indirect=["tenon"])
def test_the_plugin_loads_and_offers_what_this_cpu_runs(tenon, isas):
    (plugin,) = (row for row in tenon("info")["plugins"] if row["name"] == "cpu-tbb")
    assert plugin["status"] == "ready"
    capabilities = plugin["devices"][0]["capabilities"]
    assert (capabilities["isa"], capabilities["isas"]) == (isas[0], isas)


@on_each_cpu
def test_the_checks_own_process_is_emulated_too(tenon):
    refusal = tenon("check", "cpu-tbb", "--op=add", "--param=isa=avx2", status=1)
    assert "expected one that this CPU runs" in str(refusal)


@on_each_cpu
@pytest.mark.parametrize("expression", FORMULAS)
def test_it_agrees_with_numpy(tenon, expression):
    for name, array in INPUTS.items():
        np.save(tenon.folder / name, array)
    files = (f"{name}={name}.npy" for name in INPUTS)
    assert tenon("eval", expression, *files, "-o", "out.npy")["backend"] == "cpu-tbb"
    expected = FORMULAS[expression](**INPUTS)
    tolerance = 1e-14 * np.abs(expected).max()
    np.testing.assert_allclose(np.load(tenon.folder / "out.npy"), expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("tenon", [cpu for cpu in ISAS if cpu != ARM], indirect=True, ids="-".join)
@pytest.mark.parametrize("dtype", OPS)
def test_an_op_of_each_family_passes_the_check(tenon, dtype):
    report = tenon("check", "cpu-tbb", f"--dtype={dtype}", *(f"--op={op}" for op in OPS[dtype]))
    assert_passed(report)
    assert [op for op in OPS[dtype] if report["ops"][op][dtype]["passed"] == 0] == []


@pytest.mark.parametrize("tenon", [ARM], indirect=True, ids="-".join)
def test_the_whole_check_passes(tenon):
    count = len(os.sched_getaffinity(0))

    def check(part):
        return tenon("check", "cpu-tbb", f"--shard={part + 1}/{count}", "--timeout=600")

    with ThreadPoolExecutor(count) as pool:
        for report in pool.map(check, range(count)):
            assert_passed(report)
