"""Running a program in a Python of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import tenon

PACKAGES = Path(tenon.__file__).parents[1]
BUILD = Path(os.environ.get("TENON_BUILD_DIR", PACKAGES.parent))


def run_python(program, folder, *, status=0, **variables):
    """In `folder`, which comes first on its path, without the caller's own configuration."""
    unwanted = ("TENON_CONFIG", "TENON_PLUGIN_PATH", "TENSOR_BACKEND")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    environment |= {"PYTHONPATH": f"{folder}:{PACKAGES}", "XDG_CONFIG_HOME": str(folder)}
    process = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(program)],
        cwd=folder,
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert process.returncode == status, f"status {process.returncode}: {process.stderr}"
    return process
