"""The package as it is shipped: its types, and its wheel."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from child import BUILD, PACKAGES

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
# Libraries whose code is in the wheel, and a holder that each one's notice names.
NOTICES = {
    "cli11": "University of Cincinnati",
    "eigen": "Guennebaud",
    "fmt": "Zverovich",
    "highway": "Google",
    "nanobind": "Wenzel Jakob",
    "nlohmann-json": "Lohmann",
    "onetbb": "Intel",
    "openblas": "The OpenBLAS Project",
    "random123": "Shaw",
    "robin-map": "Goetghebuer-Planchon",
    "yaml-cpp": "Beder",
    "zlib": "Gailly",
}
VULKAN_NOTICES = {"glslang": "LunarG", "spirv-tools": "Khronos", "vulkan-headers": "Khronos"}


def run(*command, **options):
    process = subprocess.run(command, capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.mark.full
def test_a_users_program_passes_mypy_and_runs(tmp_path):
    program = HERE / "typed_program.py"
    environment = os.environ | {"MYPYPATH": str(PACKAGES)}
    run(sys.executable, "-m", "mypy", "--strict", program, cwd=tmp_path, env=environment)
    runpy.run_path(str(program))


@pytest.mark.full
def test_a_wheel_works_outside_the_checkout(tmp_path):
    """TENON_WHEEL names one that is built already. Otherwise pip builds it from the git URL."""
    wheel = os.environ.get("TENON_WHEEL")
    if wheel is None:
        source = f"git+{SOURCE.as_uri()}" if (SOURCE / ".git").exists() else SOURCE
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        wheel = next(tmp_path.glob("tenon_runtime-*.whl"))
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("TEN", "PYTHON"))
    } | {"XDG_CONFIG_HOME": str(tmp_path), "TENON_CACHE_DIR": str(tmp_path / "cache")}
    outside = {"cwd": tmp_path, "env": environment}
    run(sys.executable, "-m", "venv", "venv", **outside)
    run("venv/bin/pip", "install", Path(wheel).resolve(), **outside)

    program = """
import numpy as np, tenon
x = tenon.ones((300, 300))
assert ((x @ x).backend_type, (x @ x).sum()) == ("cpu-tbb", (np.asarray(x) @ np.asarray(x)).sum())
print(open("/proc/self/maps").read())
"""
    maps = run("venv/bin/python", "-c", program, **outside)
    assert "site-packages/tenon/lib/tenon/plugins/cpu-tbb.so" in maps
    assert str(BUILD / "lib") not in maps
    info = run("venv/bin/tenon", "info", **outside)
    assert "cpu-tbb: ready" in info
    assert "rejected" not in info
    assert "cycle of 11.0 years" in run("venv/bin/tenon", "demo", **outside)
    (package,) = tmp_path.glob("venv/lib/*/site-packages/tenon")
    assert {"py.typed", "_functions.pyi", "_native.pyi"} <= {
        each.name for each in package.iterdir()
    }
    has_vulkan = (package / "lib/tenon/plugins/vulkan-compute.so").exists()
    for library, holder in (NOTICES | (VULKAN_NOTICES if has_vulkan else {})).items():
        assert holder in (package / f"share/tenon/notices/{library}.txt").read_text(), library
