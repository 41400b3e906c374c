"""A save that runs out of room says so, and leaves the folder as it was."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# In a mount namespace of its own, so that nothing stays mounted.
MOUNT = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=256k tmpfs "$0" && cd "$0" && "$@"']
SAVES = Path(__file__).with_name("failing_saves.py")


def test_on_a_full_file_system(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*MOUNT, tmp_path, "true"]).returncode != 0:
        pytest.skip("this user may not mount a tmpfs")
    subprocess.run([*MOUNT, tmp_path, sys.executable, "-B", SAVES, "No space left"], check=True)


def test_under_a_limit_on_file_size(tmp_path):
    limited = ["bash", "-c", 'ulimit -f 256 && "$@"', "bash"]
    subprocess.run([*limited, sys.executable, "-B", SAVES, "too large"], cwd=tmp_path, check=True)
