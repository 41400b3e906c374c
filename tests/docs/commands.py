"""The shell commands of the manual that are not run exactly as they are written."""

import re

# These run with more arguments, since they take minutes, judge timings or would build the checkout.
SWEEP = "--max-size=10 --rounds=1 --floor=0"
PART = "-- --op add --dtype float32"
PYTHON = "PYTHONPATH=build/python build/venv/bin/python"
CUT_SHORT = {
    "tenon bench": "--seconds 0.001",
    "tools/gpu-check": f"--tree build {PART}",
    "tools/gpu-check --bundle": "--tree build",
    "tar xf tenon-gpu-check.tar.gz && tenon-gpu-check/gpu-check": PART,
    f"{PYTHON} tools/bench-sweep": SWEEP,
    f"{PYTHON} tools/bench-sweep fourier -k 'rfft' --all": "--max-size=1e4 --rounds=1 --floor=0",
    "build/venv/bin/python tools/bench-nn": "dense --rounds=1 --build=build",
}

# These are left to the test that does the same: its file, and the words with which it does so.
PEERS = ("tests/python/test_benchmarks.py", '"-m", "peers.command"')
WINDOWS = "tests/windows/test_using.py"
LEFT_TO = {
    # It would start these tests again.
    "tools/test": (".ci/run", "tools/test"),
    # It builds everything again. That test has pip make the wheel, and then install it.
    "pip install .": ("tests/python/test_package.py", '"pip", "wheel", "--no-deps"'),
    # They install the peers, and take minutes. Here their arguments are only parsed.
    "tools/bench-peers --growth --write": PEERS,
    "tools/bench-peers --avx2 --rounds 3 --seconds 0.5 --write": PEERS,
    "tools/bench-peers fft sde": PEERS,
    # They need the Windows build, and Wine.
    "tools/test-windows": ("tools/test", "tools/test-windows"),
    "cmake --install build-windows --prefix tenon": (
        "tests/windows/conftest.py",
        '"cmake", "--install", build, "--prefix"',
    ),
    "wine tenon/bin/tenon.exe new-plugin mine": (WINDOWS, '"new-plugin", "mine"'),
    "x86_64-w64-mingw32-gcc-posix -O2 -shared -I tenon/include mine/mine.c "
    "-o tenon/lib/tenon/plugins/mine.dll": (WINDOWS, 'compile("-O2", "-shared"'),
    "wine tenon/bin/tenon.exe check mine": (WINDOWS, '"check", "mine"'),
}


def commands_of(block):
    """Those of an `sh` block, each on one line and without its comment."""
    lines = re.sub(r"\\\n *", "", block.text).splitlines()
    return [re.sub(r" +# .*", "", line) for line in lines]


def script_of(block):
    kept = [command for command in commands_of(block) if command not in LEFT_TO]
    return "".join(f"{command} {CUT_SHORT.get(command, '')} || exit\n" for command in kept)
