"""The double is strict: each of these faults, which a GPU might forgive, ends the process."""

import subprocess
import sys
from pathlib import Path

import pytest

START = """
import ctypes as c, conftest
driver = conftest.Driver()
memory = driver.make("cuMemAlloc_v2", 1024)
stream = driver.make("cuStreamCreate", 1)

def launch(body, threads=64):
    nvrtc = c.CDLL(str(conftest.DOUBLE / "libnvrtc.so"))
    source = 'extern "C" __global__ void __launch_bounds__(64) k(char* p) {' + body + '}'
    options = b"gpu-architecture=sm_90 device-as-default-execution-space fmad=false ftz=false"
    options = [b"--" + word for word in options.split() + [b"prec-div=true", b"prec-sqrt=true"]]
    program, image = c.c_void_p(), c.create_string_buffer(1 << 20)
    nvrtc.nvrtcCreateProgram(c.byref(program), source.encode(), None, 0, None, None)
    assert nvrtc.nvrtcCompileProgram(program, 6, (c.c_char_p * 6)(*options)) == 0
    nvrtc.nvrtcGetCUBIN(program, image)
    kernel = driver.make("cuModuleGetFunction", driver.make("cuModuleLoadData", image), b"k")
    parameter = c.c_void_p(memory)
    parameters = c.pointer(c.pointer(parameter))
    driver("cuLaunchKernel", kernel, 1, 1, 1, threads, 1, 1, 0, stream, parameters, None)
"""
CRASH = -11


def attempt(code):
    program = START + code + "\ndriver('cuStreamSynchronize', stream)"
    return subprocess.run(
        [sys.executable, "-B", "-c", program],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        check=False,
    )


def test_a_sound_kernel_passes():
    assert attempt("launch('__syncthreads(); p[threadIdx.x] = 1;')").returncode == 0


@pytest.mark.parametrize("code", ["c.string_at(memory, 1)", "launch('p[1024] = 1;')"])
def test_reaching_device_memory_from_outside_crashes(code):
    assert attempt(code).returncode == CRASH


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("driver.library.cuStreamSynchronize(None)", "a context is current"),
        ("driver('cuMemcpyHtoDAsync_v2', memory, b'1', 1, stream)", "is pinned"),
        (
            "driver('cuMemsetD8Async', memory, 0, 1, stream); driver('cuMemFree_v2', memory)",
            "are allocated",
        ),
        ("driver('cuDevicePrimaryCtxRelease_v2', 0)", "has been freed"),
        ("launch('', threads=128)", "AssertionError"),
        ("launch('*(double*)(p + 4) = 1;')", "are aligned"),
        ("launch('__shared__ int a[8]; a[threadIdx.x] = 1;')", "within its arrays"),
        ("launch('if (threadIdx.x < 32) __syncthreads();')", "barrier"),
    ],
)
def test_a_broken_rule_is_named(code, message):
    process = attempt(code)
    assert process.returncode != 0
    assert message in process.stderr
