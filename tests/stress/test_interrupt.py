"""Ctrl-C."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from child import BUILD, run_python

# Sends SIGINT once the call has its output's memory. A kernel that ends is counted.
PRELUDE = """
    import os, signal, threading, time, tenon
    tenon.config.load(None, {"plugins.backend.params": {"threads": 2}})
    tenon.config.backend = "cpu-tbb"
    def counters():
        return tenon.stats()["backends"]["cpu-tbb"]
    def interrupt_soon():
        before = counters()["allocations"]
        def watch():
            while counters()["allocations"] == before:
                time.sleep(0.005)
            time.sleep(0.02)
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=watch).start()
"""


def test_a_long_kernel_is_given_up_and_the_runtime_stays_right(tmp_path):
    program = """
    x = tenon.rng(1).standard_normal((3000, 3000))
    stack = tenon.broadcast_to(x[:2000], (8, 2000, 3000))
    whole = (x * 10).astype(tenon.int64)
    easy_and_hard = tenon.stack([tenon.eye(1500), x[:1500, :1500]])
    images = x.reshape(90, 10, 100, 100)
    x[0, 0].item(), whole[0, 0].item()
    calls = [
        ("matmul", lambda: stack @ x),
        ("matmul", lambda: whole @ whole),
        ("eigh", lambda: tenon.linalg.eigh(x)),
        ("svd", lambda: tenon.linalg.svd(x)),
        ("eig", lambda: tenon.linalg.eig(x.reshape(900, 100, 100))),
        ("eig", lambda: tenon.linalg.eig(easy_and_hard)),
        ("det", lambda: tenon.linalg.det(tenon.broadcast_to(x[:12, :12], (20_000_000, 12, 12)))),
        ("det", lambda: tenon.linalg.det(tenon.broadcast_to(x[:60, :60], (500_000, 60, 60)))),
        ("convolve", lambda: tenon.nn.functional.conv2d(images, images[:, :, :9, :9])),
    ]
    for kernel, call in calls:
        in_use = counters()["bytes_in_use"]
        try:
            interrupt_soon()
            call()
            time.sleep(60)
        except KeyboardInterrupt:
            print(kernel, counters()["kernels"].get(kernel, 0), counters()["bytes_in_use"] - in_use)
    y = tenon.eye(300) + 1
    assert (y @ y == tenon.eye(300) + 302).all()
    assert abs(tenon.linalg.eigvalsh(y)[-1] - 301) < 1e-10
    """
    process = run_python(PRELUDE + program, tmp_path)
    kernels = ["matmul", "matmul", "eigh", "svd", "eig", "eig", "det", "det", "convolve"]
    assert process.stdout.splitlines() == [f"{kernel} 0 0" for kernel in kernels]


def test_the_programs_own_handler_runs_after_the_call(tmp_path):
    program = """
    signal.signal(signal.SIGINT, lambda *_: print("handled"))
    x = tenon.ones((2500, 2500))
    x[0, 0].item()
    interrupt_soon()
    assert (x @ x == 2500).all()
    """
    assert run_python(PRELUDE + program, tmp_path).stdout == "handled\n"


def is_writing_in(process, folder):
    try:
        files = [os.readlink(each) for each in Path(f"/proc/{process.pid}/fd").iterdir()]
    except FileNotFoundError:
        return False
    return any(file.startswith(f"{folder}/") and "out." not in Path(file).name for file in files)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_command_leaves_the_old_file_and_no_other(tmp_path, number):
    np.savez(tmp_path / "out.npz", y=[1, 2])
    old = (tmp_path / "out.npz").read_bytes()
    command = [BUILD / "bin/tenon", "eval", "rand(rng(1), (20_000_000,))", "--compress"]
    with subprocess.Popen(
        [*command, "-o", tmp_path / "out.npz:y"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not is_writing_in(process, tmp_path):
            time.sleep(0.005)
        process.send_signal(number)
    assert process.returncode == -number
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"out.npz": old}
