"""cuda as a user of the command and of global.yaml meets it."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

SUM = ["eval", "cumsum(arange(4.0) * 3 + 1, 0)"]
SPD = np.eye(20) * 20 + np.cos(np.add.outer(np.arange(20), np.arange(20)))
LIBRARY_OPS = {
    "cublas": ("a @ a", SPD @ SPD),
    "cufft": ("fft(a)", np.fft.fft(SPD)),
    "cusolver": ("cholesky(a)", np.linalg.cholesky(SPD)),
}


def plugin(tenon):
    return next(entry for entry in tenon.json("info")["plugins"] if entry["name"] == "cuda")


@pytest.fixture
def remove(double, tmp_path, monkeypatch):
    """Hides a library, the real one too, behind a file that cannot be loaded."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    return lambda stem: (tmp_path / next(double.glob(f"lib{stem}.so.*")).name).touch()


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [
        ("VERSION", "12040", "driver is too old: it runs CUDA 12.4, and 13.0 is needed"),
        ("DEVICES", "0", "driver finds no device"),
        ("ARCHITECTURE", "61", "too old: it has compute capability 6.1, and 7.5 is needed"),
        ("FAIL", "cuInit:803", "driver does not start: .*803"),
        ("FAIL", "cuDriverGetVersion:34", "no NVIDIA driver is installed .*stub"),
    ],
)
def test_info_names_what_is_wrong_with_the_machine(tenon, monkeypatch, setting, value, reason):
    monkeypatch.setenv(f"CUDA_DOUBLE_{setting}", value)
    entry = plugin(tenon)
    assert entry["status"] == "unavailable"
    assert re.search(reason, entry["reason"])


def test_without_a_driver_work_goes_to_the_cpu_with_one_warning(tenon, remove, cpu_tbb):
    remove("cuda")
    assert "no NVIDIA driver is installed" in plugin(tenon)["reason"]
    assert "no NVIDIA driver is installed" in tenon.error(*SUM)
    Path("global.yaml").write_text("backend: cuda\n")
    (warning,) = tenon(*SUM).err.splitlines()
    assert "cuda is unavailable: no NVIDIA driver is installed" in warning
    result = tenon.json(*SUM)
    assert (result["value"], result["backend"]) == ([1, 5, 12, 22], "cpu-tbb")


def test_the_plugin_links_nothing_of_nvidia_and_opens_each_library_at_first_need(
    tenon, monkeypatch
):
    def started(*arguments):
        return set(re.findall(r"calling init: \S*/lib(cu\w+|nvrtc)\.so", tenon(*arguments).err))

    monkeypatch.setenv("LD_DEBUG", "files")
    assert started("eval", "1 + arange(3)", "--backend", "reference") == set()
    assert started("info") == {"cuda"}
    assert started(*SUM) == {"cuda", "nvrtc"}
    assert started("eval", "eye(20) @ eye(20)") == {"cuda", "nvrtc", "cublas"}


def test_listing_the_devices_starts_no_context(tenon, monkeypatch):
    monkeypatch.setenv("CUDA_DOUBLE_FAIL", "cuDevicePrimaryCtxRetain:46")
    devices = plugin(tenon)["devices"]
    assert [device["name"] for device in devices] == ["cuda:0", "cuda:1"]
    assert devices[0]["capabilities"]["software"]
    assert re.search("starting the device's context: .*46", tenon.error(*SUM))


def test_the_double_gives_no_timing(tenon):
    assert "gives no timing" in tenon.error("bench", "add_100", "--backend", "cuda")


def test_a_device_that_is_not_there_is_refused(tenon):
    assert tenon.json(*SUM, "--backend", "cuda:1")["value"] == [1, 5, 12, 22]
    assert "device" in tenon.error(*SUM, "--backend", "cuda:2")


@pytest.mark.parametrize("stem", LIBRARY_OPS)
def test_a_missing_library_is_named_and_costs_no_result(tenon, remove, stem):
    remove(stem)
    libraries = plugin(tenon)["devices"][0]["capabilities"]["libraries"]
    assert [name.lower() for name, state in libraries.items() if "missing" in state] == [stem]
    expression, expected = LIBRARY_OPS[stem]
    np.testing.assert_allclose(tenon.evaluate(expression, a=SPD), expected, atol=1e-12)


@pytest.mark.parametrize("name", ["eigvalsh", "eigvals", "svdvals"])
def test_a_decomposition_that_does_not_converge_is_an_error(tenon, monkeypatch, name):
    values = tenon.evaluate(f"{name}(a)", a=SPD)
    np.testing.assert_allclose(np.sort(values.real), np.linalg.eigvalsh(SPD))
    monkeypatch.setenv("CUDA_DOUBLE_DIVERGE", "1")
    assert "converge" in tenon.error("eval", f"{name}(a)", *tenon.inputs(a=SPD))


def test_a_batch_beyond_cusolvers_limit_is_cut_into_parts(tenon):
    a = np.arange(33_000.0).reshape(-1, 1, 1)
    np.testing.assert_array_equal(tenon.evaluate("eigvalsh(a)", a=a), a[:, 0])


def test_without_cusolver_what_only_it_can_do_is_not_claimed(tenon, remove):
    def claimed():
        return set(tenon.json("ops", "--backend", "cuda")["dtypes"])

    before = claimed()
    remove("cusolver")
    assert before - claimed() == {"qr", "eigh", "eig", "svd"}


def test_a_library_that_does_not_load_is_reported_and_costs_no_result(tenon, remove, double):
    remove("cublas")
    next(Path().glob("libcublas.so.*")).write_bytes((double / "libcufft.so").read_bytes())
    process = tenon("eval", "sum(eye(20) @ eye(20))")
    assert "20" in process.out
    assert re.search("cuBLAS does not load.*cublasCreate", process.err)


def test_a_missing_nvrtc_leaves_what_the_libraries_do_alone(tenon, remove):
    remove("nvrtc")
    assert "missing" in plugin(tenon)["devices"][0]["capabilities"]["libraries"]["NVRTC"]
    np.testing.assert_allclose(tenon.evaluate("a @ a", a=SPD), SPD @ SPD)
    np.testing.assert_allclose(tenon.evaluate("rfft(a)", a=SPD), np.fft.rfft(SPD), atol=1e-12)
    assert "NVRTC is missing" in tenon.error("eval", "a + a", *tenon.inputs(a=SPD))


def test_libraries_are_found_in_the_toolkit_off_the_loaders_path(tenon, remove, double):
    remove("cufft")
    Path("lib64").symlink_to(double)
    libraries = plugin(tenon)["devices"][0]["capabilities"]["libraries"]
    assert libraries["cuFFT"].startswith(str(Path.cwd() / "lib64"))


def test_kernels_are_cached_by_source_and_architecture_but_not_by_scalars(tenon, monkeypatch):
    def compilations(expression):
        before = set(Path("cache/cuda").glob("*"))
        tenon("eval", expression, "x=x.npy")
        return len(set(Path("cache/cuda").glob("*")) - before)

    monkeypatch.setenv("TENON_CACHE_DIR", str(Path.cwd() / "cache"))
    tenon.inputs(x=np.arange(8.0))
    assert compilations("x * 3") == 1
    monkeypatch.setenv("CUDA_DOUBLE_ARCHITECTURE", "86")
    assert compilations("x * 3") == 1
    monkeypatch.setenv("CUDA_DOUBLE_FAIL", "nvrtcCompileProgram:6")
    assert compilations("x * 5") == 0
    assert "NVRTC_ERROR_COMPILATION" in tenon.error("eval", "x + 5", "x=x.npy")


@pytest.mark.parametrize(
    ("device", "target"), [(87, "sm_86"), (121, "sm_120"), (130, "compute_120")]
)
def test_a_device_that_nvrtc_does_not_know_gets_code_that_it_runs(
    tenon, monkeypatch, device, target
):
    monkeypatch.setenv("TENON_CACHE_DIR", str(Path.cwd() / "cache"))
    monkeypatch.setenv("CUDA_DOUBLE_ARCHITECTURE", str(device))
    assert tenon.json("eval", "arange(3)")["value"] == [0, 1, 2]
    assert f"architecture={target} ".encode() in next(Path("cache/cuda").iterdir()).read_bytes()


def test_work_beyond_the_largest_grid_takes_several_launches(tenon, monkeypatch):
    monkeypatch.setenv("CUDA_DOUBLE_GRID", "3")
    x = np.arange(10_000.0)
    np.testing.assert_array_equal(tenon.evaluate("x * 3", x=x), x * 3)


def test_bfloat16_products_work_on_a_device_whose_cublas_has_none(tenon, monkeypatch):
    monkeypatch.setenv("CUDA_DOUBLE_ARCHITECTURE", "75")
    a = np.arange(400.0).reshape(20, 20) % 3
    product = "astype(astype(a, 'bfloat16') @ astype(a, 'bfloat16'), 'float64')"
    np.testing.assert_array_equal(tenon.evaluate(product, a=a), a @ a)


def test_the_trajectory_example_agrees_with_the_cpu(tenon, cpu_tbb):
    reports = []
    for backend in ("cpu-tbb", "cuda"):
        Path("global.yaml").write_text(f"backend: {backend}\nrouting: {{on_fallback: error}}\n")
        text = subprocess.check_output([tenon.tree / "examples" / "ensemble"], text=True)
        assert f"computed by {backend}" in text
        reports.append(re.findall(r"formula = ([\d.]+).*: agrees", text))
    assert len(reports[0]) == 3
    assert reports[1] == reports[0]
