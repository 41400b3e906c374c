import functools
import resource
import runpy
import subprocess
from pathlib import Path

import pytest

# The command's own tests have the fixtures that run it.
COMMAND = runpy.run_path(str(Path(__file__).resolve().parents[1] / "tools/command/conftest.py"))
globals().update((name, value) for name, value in COMMAND.items() if not name.startswith("__"))


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


@pytest.fixture
def capped(bare_tenon, monkeypatch):
    """The command with 1 GiB of address space, and no plugin whose threads would take from that."""
    monkeypatch.setattr(subprocess, "run", functools.partial(subprocess.run, preexec_fn=cap_memory))
    return bare_tenon
