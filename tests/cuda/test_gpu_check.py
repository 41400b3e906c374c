"""tools/gpu-check: its bundle on the double, and its judgement on made-up figures."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PART = ["--", "--op", "add", "--dtype", "float32"]
CONCLUSION = "PASSED: 1 passed, 0 failed, 0 fell back, 0 needed no kernel."

# Stands for the command on a machine with a card. It answers from answers.json.
POSING_TENON = f"""#!{sys.executable}
import json, sys
print(json.dumps(json.load(open("answers.json"))[sys.argv[1]]))
"""

# NumPy, dressed as CuPy.
POSING_CUPY = """
import types
from numpy import *
from numpy import __version__, abs, fft, linalg, random
card = types.SimpleNamespace(use=lambda: None, synchronize=lambda: None)
cuda = types.SimpleNamespace(Device=lambda index: card)
"""


@pytest.fixture(autouse=True)
def no_vulkan(monkeypatch):
    monkeypatch.setenv("VK_ICD_FILENAMES", "absent.json")


def run(program, *arguments):
    process = subprocess.run([sys.executable, program, *arguments], check=False)
    return process.returncode, Path("gpu-check.md").read_text()


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def test_the_bundle_is_whole_and_gives_no_timing_of_the_double(tenon, source):
    tool = source / "tools" / "gpu-check"
    subprocess.run([sys.executable, tool, "--tree", tenon.tree, "--bundle"], check=True)
    assert Path("tenon-gpu-check.tar.gz").stat().st_size < 60 << 20
    subprocess.run(["tar", "xf", "tenon-gpu-check.tar.gz"], check=True)
    root = Path("tenon-gpu-check").resolve()
    assert not [*root.rglob("libcu*"), *root.rglob("libnv*")]
    listing = subprocess.check_output(
        ["ldd", root / "bin" / "tenon", *root.glob("lib/tenon/**/*.so")],
        env={**os.environ, "LD_LIBRARY_PATH": f"{root}/lib/bundled:{root}/lib/bundled/runtime"},
        text=True,
    )
    outside = {
        name for name, path in re.findall(r"(\S+) => (\S+)", listing) if str(root) not in path
    }
    assert outside <= {"libc.so.6", "libm.so.6", "libmvec.so.1"}

    status, report = run(root / "gpu-check", *PART)
    assert status == 0
    assert "INCOMPLETE" in report
    assert "cuda:0: it is no GPU, so nothing was timed" in report
    assert re.search(r"`tenon check`: [1-9]\d* passed, 0 failed", report)
    assert not re.search("milliseconds|GB/s", report)


@pytest.mark.parametrize(
    ("variable", "value", "reason"),
    [("DEVICES", "0", "no GPU was found"), ("FAIL", "cuLaunchKernel:1", "`tenon check` failed")],
)
def test_a_machine_that_does_not_work_fails(tenon, source, monkeypatch, variable, value, reason):
    monkeypatch.setenv(f"CUDA_DOUBLE_{variable}", value)
    status, report = run(source / "tools" / "gpu-check", "--tree", tenon.tree, *PART)
    assert status == 1
    assert re.search(f"FAILED\n- .*{reason}", report)


@pytest.fixture
def posing_card(tenon, source, monkeypatch):
    """Runs the tool where every workload takes Tenon so long, and the memory is so fast."""
    script(Path("card/bin/tenon"), POSING_TENON)
    Path("card/lib").symlink_to(tenon.tree / "lib")
    script(Path("card/cupy.py"), POSING_CUPY)
    script(Path("card/torch.py"), "raise ImportError('it is not installed')")
    monkeypatch.setenv("PYTHONPATH", str(Path("card").resolve()))
    monkeypatch.setenv("PATH", str(Path("card/bin").resolve()), prepend=os.pathsep)

    def pose(workloads, milliseconds, bandwidth, memory_errors, under_sanitizer=CONCLUSION, fell=0):
        summary = f"echo '{under_sanitizer}'; echo ========= ERROR SUMMARY: {memory_errors} errors"
        script(Path("card/bin/compute-sanitizer"), f"#!/bin/sh\n{summary}")
        facts = {"software": False, "memory_bytes": 1 << 16, "memory_bytes_per_second": bandwidth}
        devices = [{"name": "cuda:0", "capabilities": facts}]
        results = [
            {"workload": name, "inputs": inputs, "milliseconds": milliseconds}
            for name, inputs in workloads.items()
        ]
        total = {"passed": 1, "failed": 0, "fell_back": fell}
        answers = {
            "--version": "posing",
            "info": {
                "plugins": [{"name": "cuda", "path": "", "status": "ready", "devices": devices}]
            },
            "check": {"success": True, "total": total, "failures": [], "fallbacks": {"why": 1}},
            "bench": {"backends": [{"overheads": None}], "results": results},
        }
        Path("answers.json").write_text(json.dumps(answers))
        return run(source / "tools" / "gpu-check", "--tree", "card")

    return pose


REAL = {"dtype": "float64", "shape": [4, 4]}
COMPLEX = {"dtype": "complex128", "shape": [4, 4]}


def test_targets_that_are_met_fail_nothing(posing_card):
    workloads = {"sde": [COMPLEX], "cholesky": [REAL], "add": [REAL, REAL]}
    status, report = posing_card(workloads, milliseconds=1e-9, bandwidth=1, memory_errors=0)
    assert status == 0
    assert "INCOMPLETE\n- cuda:0: not compared with PyTorch: it is not installed\n\n" in report
    assert re.findall(r"`(\w+)`.*target of ([\d.]+), met", report) == [
        ("sde", "2.00"),
        ("cholesky", "0.95"),
    ]


def test_each_target_that_is_missed_is_a_failure(posing_card):
    workloads = {"axpy": [REAL, REAL], "fft": [COMPLEX]}
    status, report = posing_card(workloads, milliseconds=1e9, bandwidth=1e18, memory_errors=3)
    assert status == 1
    verdict = report.split("\n\n")[1]
    for reason in (
        "FAILED",
        "found 3 errors",
        "axpy has 0.00",
        "fft has 0.00",
        "0.0% of the memory",
    ):
        assert reason in verdict


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"under_sanitizer": ""}, "compute-sanitizer did not finish"),
        ({"under_sanitizer": f"{CONCLUSION} The run was cut short."}, "did not finish"),
        ({"fell": 2}, "2 cases did not run on it"),
    ],
)
def test_work_that_did_not_run_is_no_pass(posing_card, fault, reason):
    status, report = posing_card({}, milliseconds=1, bandwidth=1, memory_errors=0, **fault)
    assert status == 1
    assert re.search(f"FAILED\n- .*{reason}", report)
