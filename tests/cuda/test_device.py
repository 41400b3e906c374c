"""Memory, the stream and failures, through the C API."""

import ctypes as c
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

X = np.arange(1000.0)
SPD = np.eye(20) * 20 + 1
MIB = 1 << 20
NONE, UINT8 = -(2**63), 5
OUT_OF_MEMORY = 2
DEBUG = 0
WAITS = ("cuStreamSynchronize", "cuEventSynchronize")


def test_nothing_runs_or_waits_until_the_host_needs_a_value(cuda, driver):
    waits = driver.counter(*WAITS)
    a = cuda.matmul(cuda.exp(SPD / 100), SPD)
    spectrum = cuda.fft(cuda.sort(a, 0, 0), NONE, 0, 0)
    assert waits() == 0
    assert driver.pending() >= 5
    expected = np.fft.fft(np.sort(np.exp(SPD / 100) @ SPD, 0), axis=0)
    np.testing.assert_allclose(spectrum.numpy(), expected, atol=1e-11)
    assert (waits(), driver.pending()) == (1, 0)


def test_a_call_leaves_the_programs_context_current(cuda, driver):
    current = c.c_void_p()
    driver.library.cuCtxPushCurrent_v2(driver.context)
    cuda.sort(cuda.to_backend(X, "cuda:1"), 0, 0).numpy()
    driver.library.cuCtxPopCurrent_v2(c.byref(current))
    assert current.value == driver.context.value
    driver.library.cuCtxGetCurrent(c.byref(current))
    assert current.value is None


def test_transfers_longer_than_the_staging_ring_arrive_whole(cuda, driver):
    pinnings = driver.counter("cuMemHostAlloc")
    data = np.arange(2 * MIB + 100_003) * 1j
    np.testing.assert_array_equal(cuda.put(data).numpy(), data)
    assert pinnings() == 16


def test_indices_widen_beyond_two_to_the_31_elements(cuda, monkeypatch):
    monkeypatch.setenv("CUDA_DOUBLE_MEMORY", str(5 << 30))
    large = cuda.empty(cuda.runtime, (2**32 + 1,), UINT8)
    ends = cuda.slice(large, 0, NONE, NONE, -(2**31))
    cuda.call("assign", ends, cuda.put(np.array([1, 2, 4], "uint8")))
    assert cuda.cumsum(ends, 0, -1).numpy().tolist() == [1, 3, 7]
    assert cuda.stats()["bytes_in_use"] > 2**32


def test_a_loop_reuses_its_memory_without_waiting(cuda, driver):
    x = cuda.cumsum(cuda.put(X), 0, -1)
    x = cuda.cumsum(x, 0, -1)
    calls = driver.counter("cuMemAlloc_v2", "cuMemFree_v2", *WAITS)
    for _ in range(20):
        x = cuda.cumsum(x, 0, -1)
    assert calls() == 0


def test_a_copy_between_devices_stays_off_the_host_and_in_order(cuda, driver):
    x = cuda.cumsum(cuda.put(X), 0, -1)
    peer = driver.counter("cuMemcpyPeerAsync")
    others = driver.counter("cuMemcpyDtoHAsync_v2", *WAITS)
    y = cuda.cumsum(cuda.to_backend(x, "cuda:1"), 0, -1)
    cuda.call("assign", x, cuda.number_int(0))
    assert (peer(), others()) == (1, 0)
    assert cuda.text("device", y) == "cuda:1"
    assert not x.numpy().any()
    np.testing.assert_array_equal(y.numpy(), X.cumsum().cumsum())


def test_the_pool_stays_within_memory_limit(start):
    cuda = start(memory_limit="1MiB")
    for size in (300_000, 500_000, 700_000, MIB):
        cuda.call("synchronize", cuda.ones(cuda.runtime, (size,), UINT8))
        usage = cuda.stats()
        assert size <= usage["bytes_in_use"] + usage["bytes_pooled"] <= MIB
    with pytest.raises(cuda.Error, match=r"^3 .*memory_limit is 1048576"):
        cuda.call("synchronize", cuda.ones(cuda.runtime, (MIB + 1,), UINT8))


def test_out_of_memory_frees_the_pool_retries_and_then_reports_its_code(cuda, driver):
    cuda.put(X)
    assert cuda.stats()["bytes_pooled"] > 0
    driver.fail("cuMemAlloc_v2", OUT_OF_MEMORY)
    kept = cuda.ones(cuda.runtime, (MIB,), UINT8)
    cuda.call("synchronize", kept)
    assert cuda.stats()["bytes_pooled"] == 0
    with pytest.raises(cuda.Error, match=r"^3 "):
        cuda.call("synchronize", cuda.ones(cuda.runtime, (2048 * MIB,), UINT8))
    assert kept.numpy().all()


def use_everything(cuda):
    a = cuda.sqrt(SPD * SPD)
    return cuda.fft(cuda.inv(cuda.cholesky(cuda.matmul(a, a), 0)), NONE, 0, 0).numpy()


EVERYTHING = np.fft.fft(np.linalg.inv(np.linalg.cholesky(SPD @ SPD)), axis=0)


@pytest.mark.parametrize(
    ("function", "status"),
    [
        ("cuModuleLoadData", OUT_OF_MEMORY),
        ("cuLaunchKernel", OUT_OF_MEMORY),
        ("cublasCreate_v2", 3),
        ("cublasGemmEx", 3),
        ("cusolverDnCreate", 2),
        ("cufftXtMakePlanMany", 2),
        # Each library's internal error, which it also gives when memory is short.
        ("cublasGemmEx", 14),
        ("cusolverDnCreate", 7),
        ("cufftXtMakePlanMany", 5),
    ],
)
def test_a_library_that_is_short_of_memory_gets_a_second_try(cuda, driver, function, status):
    calls = driver.counter(function)
    driver.fail(function, status)
    np.testing.assert_allclose(use_everything(cuda), EVERYTHING, atol=1e-14)
    assert calls() >= 2


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("cuDevicePrimaryCtxRetain", "starting the device's context"),
        ("cuStreamCreate", "making a stream"),
        ("cuMemAlloc_v2", "asking the driver for memory"),
        ("cuMemHostAlloc", "pinning host memory"),
        ("cuMemcpyHtoDAsync_v2", "copying to the device"),
        ("cuMemcpyDtoHAsync_v2", "copying to the host"),
        ("cuEventRecord", "recording an event"),
        ("cuModuleLoadData", "loading a kernel"),
        ("cuModuleGetFunction", "finding a kernel"),
        ("cuLaunchKernel", "launching a kernel"),
        *(
            (name, f"{name.removesuffix('_v2')} failed with status 7")
            for name in (
                *("cublasCreate_v2", "cublasSetStream_v2", "cublasGemmEx", "cusolverDnCreate"),
                *("cusolverDnXpotrf", "cusolverDnXgetrf", "cusolverDnXgetrs", "cufftCreate"),
                *("cufftXtMakePlanMany", "cufftXtExec"),
            )
        ),
    ],
)
def test_any_other_failure_is_named_and_leaves_the_device_working(cuda, driver, function, message):
    driver.fail(function, 7, times=100)
    try:
        with pytest.raises(cuda.Error, match=message):
            use_everything(cuda)
    finally:
        driver.fail(function, 0, times=0)
    np.testing.assert_allclose(use_everything(cuda), EVERYTHING, atol=1e-14)


def test_a_kernel_that_does_not_compile_is_logged_whole(start, driver, monkeypatch):
    monkeypatch.setenv("TENON_CACHE_DIR", str(Path.cwd()))
    cuda = start()
    driver.fail("nvrtcCompileProgram", 6)
    with pytest.raises(cuda.Error, match="NVRTC_ERROR_COMPILATION"):
        cuda.negative(X).numpy()
    assert [level for level, text in cuda.messages if "__global__" in text] == [DEBUG]


def in_a_new_process(function, *arguments):
    program = (
        "import conftest, test_device\n"
        f"test_device.{function}(conftest.Driver(), conftest.Cuda(), *{arguments!r})"
    )
    subprocess.run([sys.executable, "-B", "-c", program], cwd=Path(__file__).parent, check=True)


def lose_the_device(driver, cuda, function, status):
    elsewhere = cuda.put(cuda.to_backend(X, "cuda:1"))
    use_everything(cuda)
    driver.fail(function, status)
    with pytest.raises(cuda.Error, match=rf"^4 .*{status}.*new process"):
        use_everything(cuda)
    with pytest.raises(cuda.Error, match=r"^4 "):
        elsewhere.numpy()
    np.testing.assert_array_equal(cuda.negative(cuda.to_backend(X, "reference")).numpy(), -X)
    del elsewhere
    cuda.library.tenon_runtime_release(cuda.runtime)


@pytest.mark.parametrize(
    ("function", "status"),
    [("work", 700), ("work", 702), ("cuLaunchKernel", 716), ("cuMemcpyHtoDAsync_v2", 719)],
)
def test_a_sticky_error_loses_every_device(function, status):
    in_a_new_process("lose_the_device", function, status)


def release_at_exit(_driver, cuda):
    """As for a static Runtime in C++, whose destructor runs after those of later libraries."""
    c.CDLL(None)["__cxa_atexit"](cuda.library.tenon_runtime_release, cuda.runtime, None)
    use_everything(cuda)


def test_a_runtime_may_outlive_the_libraries_at_exit():
    in_a_new_process("release_at_exit")
