"""The real NVRTC compiles every family of kernels, and what it makes of them is fit for a GPU."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from real_nvrtc import Nvrtc, read_entry

NVIDIA_MACHINE = 190
NOISE = np.random.default_rng(0).random((2, 72, 72))
INPUTS = {
    "b": NOISE[0].astype("int8"),
    "h": NOISE[0].astype("float16"),
    "f": NOISE[0].astype("float32"),
    "d": NOISE[0],
    "z": NOISE[0] + 1j * NOISE[1],
    "i": np.arange(72),
}

CONTIGUOUS = [
    "f * 2 + f",
    "b + b",
    "h * h + h",
    "d < 0.5",
    "astype(f, 'bfloat16')",
    "sin(f) * exp(-f * f) + log(1 + f * f)",
    "sin(d) * exp(-d * d) + log(1 + d * d)",
    "z + ((0.5 - 1j) - (1 + 0.3j) * (real(z)**2 + imag(z)**2)) * z * 1e-3",
]
OTHERS = [
    "f + transpose(f)",
    "broadcast_to(z, (16, 72, 72)) + transpose(f)",
    "cbrt(transpose(f)) + exp2(f)",
    "cbrt(transpose(d)) + exp2(d)",
    "sum(f * 2 + 1)",
    "mean(abs(z)**2, 0)",
    "argmax(d, 1)",
    "einsum('tm,tm->t', z, d)",
    "cumsum(f, 1)",
    "take(d, i, 0)",
    "sort(reshape(f, (-1,)))",
    "randn(rng(1), (9,))",
    "randn(spawn_rngs(1, 2), (2, 9), 'float32')",
    "randint(rng(1), 0, 9, (9,))",
    "f @ f",
    "fft(z)",
    "fft(z[:, :17])",
    "cholesky(d @ transpose(d) + eye(72))",
    "solve(d, d)",
    "det(z[:4, :4])",
    "lu_factor(f[:4, :4])[0]",
]


@pytest.fixture(scope="module")
def nvrtc():
    return Nvrtc()


@pytest.fixture
def cache(monkeypatch):
    monkeypatch.setenv("TENON_CACHE_DIR", str(Path.cwd() / "cache"))
    return Path("cache/cuda")


def collect_kernels(tenon, start, cache, monkeypatch):
    """The contiguous maps, and then the rest."""
    Path("global.yaml").write_text(
        "backend: {cuda: {own_kernels: true}}\nrouting: {on_fallback: error}"
    )
    inputs = tenon.inputs(**INPUTS)
    for expression in CONTIGUOUS:
        tenon("eval", expression, *inputs)
    contiguous = set(cache.iterdir())
    for expression in OTHERS:
        tenon("eval", expression, *inputs)
    cuda = start()
    for accumulates in (0, 1):
        cuda.call("put", cuda.put(NOISE[0, 0]), INPUTS["i"], NOISE[1, 0], 0, accumulates)
    # This one has 64-bit indices, and is too long to run here.
    monkeypatch.setenv("CUDA_DOUBLE_FAIL", "cuLaunchKernel:1")
    tenon.error("eval", f"argmax(broadcast_to(f, ({2**20}, 72, 72)))", *inputs)
    return [
        [read_entry(p) for p in paths] for paths in (contiguous, {*cache.iterdir()} - contiguous)
    ]


def test_every_family_compiles_without_spills_and_contiguous_maps_load_128_bits(
    tenon, start, source, nvrtc, cache, monkeypatch
):
    contiguous, others = collect_kernels(tenon, start, cache, monkeypatch)
    files = (source / "sdk" / "gpu" / "kernels").glob("*.glsl")
    families = {file.stem for file in files if "void run()" in file.read_text()}
    assert {entry.name for entry in contiguous + others} == families
    assert any("uint64_t group()" in entry.source for entry in others)
    assert len(contiguous) >= len(CONTIGUOUS)

    faults = []
    for architecture in (75, 90, nvrtc.newest):
        for entry in contiguous + others:
            ptx, stack, spilled = nvrtc.compile(entry, architecture)
            if stack or spilled:
                faults.append(
                    (entry.name, architecture, f"{stack} on the stack, {spilled} spilled")
                )
            if entry in contiguous and not re.search(r"ld\.global\.(v4\.\w32|v2\.\w64)", ptx):
                faults.append((entry.name, architecture, "no load of 128 bits"))
            if entry.name == "reduce" and "shfl.sync.bfly" not in ptx:
                faults.append((entry.name, architecture, "no shuffle"))
            if inexact := re.findall(r"\S*(?:\.approx|\.ftz|div\.full)\S*", ptx):
                faults.append((entry.name, architecture, inexact[0]))
    assert faults == []


def test_the_plugin_gets_a_cubin_from_the_real_nvrtc(tenon, double, nvrtc, cache, monkeypatch):
    Path(next(double.glob("libnvrtc.so.*")).name).symlink_to(nvrtc.path)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()), prepend=":")
    # The double of the driver cannot run it.
    assert re.search("loading a kernel: .*209", tenon.error("eval", "arange(3)"))
    image = read_entry(next(cache.iterdir())).image
    assert (image[:4], image[18]) == (b"\x7fELF", NVIDIA_MACHINE)


@pytest.mark.parametrize("stem", ["cuda", "nvrtc", "cublas", "cufft", "cusolver"])
def test_the_real_library_has_the_doubles_name_and_functions(double, nvrtc, stem):
    def exports(path):
        listing = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
        return set(re.findall(r" T ((?:cu|nvrtc)(?!da_double)\w+)", listing))

    imitation = next(double.glob(f"lib{stem}.so.*"))
    real = nvrtc.path.parent / ("stubs/libcuda.so" if stem == "cuda" else imitation.name)
    assert len(exports(imitation)) > 5
    assert exports(imitation) <= exports(real)


def test_the_real_nvrtc_works_from_a_toolkit_off_the_loaders_path(
    tenon, double, nvrtc, cache, monkeypatch
):
    Path("libcuda.so.1").symlink_to(double / "libcuda.so.1")
    Path("lib64").symlink_to(nvrtc.path.parent)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()))
    monkeypatch.setenv("CUDA_HOME", str(Path.cwd()))
    loader = re.search(r"/\S*/ld-\S+", subprocess.check_output(["ldd", tenon.program], text=True))
    command = [loader[0], "--inhibit-cache", tenon.program, "eval", "arange(3)"]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert re.search("loading a kernel: .*209", process.stderr)
