import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("TENON_BUILD_DIR", SOURCE / "build"))


def refuse_constant(word):
    raise AssertionError(f"{word} is not JSON")


class Command:
    """Runs `tenon` in the working directory, and checks its exit status."""

    def __init__(self, tree):
        self.tree = tree
        self.program = tree / "bin" / "tenon"

    def __call__(self, *arguments, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120} | options
        process = subprocess.run([self.program, *arguments], check=False, **options)
        process.out = (process.stdout or b"").decode(errors="replace")
        process.err = process.stderr.decode(errors="replace")
        assert process.returncode == status, process.err
        return process

    def json(self, *arguments, **options):
        text = self(*arguments, "--json", **options).stdout.decode()
        return json.loads(text, parse_constant=refuse_constant)

    def error(self, *arguments, status=1, **options):
        process = self(*arguments, status=status, **options)
        assert process.out == ""
        return process.err

    def inputs(self, **arrays):
        for name, array in arrays.items():
            np.save(f"{name}.npy", array)
        return [f"{name}={name}.npy" for name in arrays]

    def evaluate(self, *arguments, **arrays):
        self("eval", *arguments, *self.inputs(**arrays), "-o", "result.npy")
        return np.load("result.npy")


@pytest.fixture(autouse=True)
def empty_home(tmp_path, tmp_path_factory, monkeypatch):
    """Keeps the developer's own configuration out."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("TENON_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    for name in ("TENON_CONFIG", "TENON_PLUGIN_PATH", "TENSOR_BACKEND", "SMALL_TENSOR_THRESHOLD"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def source():
    return SOURCE


@pytest.fixture
def tenon():
    return Command(BUILD)


@pytest.fixture
def cpu_tbb():
    if not list(BUILD.glob("lib/tenon/plugins/*cpu*tbb*")):
        pytest.skip("the cpu-tbb plugin was not built")


def copy_build_tree(tree, *skipped):
    ignore = shutil.ignore_patterns("plugins", *skipped)
    for folder in ("bin", "include", "lib", "share"):
        shutil.copytree(BUILD / folder, tree / folder, symlinks=True, ignore=ignore)
    (tree / "lib" / "tenon" / "plugins").mkdir()
    return Command(tree)


@pytest.fixture
def moved_tenon(tmp_path, cpu_tbb):
    """A copy of the build tree, somewhere else, with cpu-tbb and no other plugin."""
    tenon = copy_build_tree(tmp_path / "moved tree")
    shutil.copy(BUILD / "lib/tenon/plugins/cpu-tbb.so", tenon.tree / "lib/tenon/plugins")
    return tenon


@pytest.fixture
def bare_tenon(tmp_path):
    """The same with the plugins folder emptied."""
    return copy_build_tree(tmp_path / "moved tree", "*blas*")


@pytest.fixture
def solar_cycle():
    """The arguments that find the strongest frequency in the sunspot counts."""
    data = SOURCE / "sdk" / "examples" / "data" / "sunspots.npy"
    return ["eval", "argmax(abs(rfft(x - mean(x))))", f"x={data}"]
