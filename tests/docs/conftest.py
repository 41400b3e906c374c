import os
import shutil
import sys
from pathlib import Path

import pytest
from blocks import SOURCE
from reader import BUILD, Reader, need_built


def pytest_configure(config):
    config.addinivalue_line("markers", "full: slow or large; `tools/test --full` runs it")
    config.addinivalue_line("markers", "runs: see blocks.py")


def link_or_copy(source, target):
    """The command and the host look for the rest of the tree beside their real files."""
    if Path(source).parent in (BUILD / "bin", BUILD / "lib"):
        shutil.copy(source, target)
    else:
        os.symlink(source, target)


def make_checkout(root):
    """A built checkout to which a test may add files."""
    for name in ("CMakePresets.json", "pyproject.toml", "tests", "tools"):
        (root / name).symlink_to(SOURCE / name)
    shutil.copytree(SOURCE / "sdk/examples", root / "sdk/examples")
    build = root / "build"
    shutil.copytree(BUILD / "bin", build / "bin", copy_function=link_or_copy)
    shutil.copytree(BUILD / "lib", build / "lib", symlinks=True, copy_function=link_or_copy)
    folders = ("examples", "include", "python", "share", "tests", "tools")
    for name in (*folders, "CTestTestfile.cmake", "cmake_install.cmake"):
        (build / name).symlink_to(BUILD / name)
    (build / "venv").symlink_to(sys.prefix)


@pytest.fixture
def blocks(request):
    return [block for mark in request.node.iter_markers("runs") for block in mark.args]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """Works in a scratch checkout, with `tenon` on the path and no settings of the developer's."""
    make_checkout(tmp_path)
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("TENON_", "TENSOR_BACKEND", "SMALL_TENSOR_THRESHOLD")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("TENON_CACHE_DIR", str(BUILD / "tests/cache"))
    monkeypatch.setenv("PATH", f"{tmp_path}/build/bin:{Path(sys.executable).parent}", prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"), prepend=":")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    # `pip install` then succeeds only for what the tests' Python has already.
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    return Reader()


@pytest.fixture
def cuda_double(monkeypatch):
    need_built("tests/cuda-double")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "tests/cuda-double"), prepend=":")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    claimed = {block for mark in item.iter_markers("runs") for block in mark.args}
    if claimed:
        idle = sorted(block.place for block in claimed - item.funcargs["reader"].used)
        assert not idle, f"the test did not run {idle}"
    return result
