import importlib.util
import os

import pytest

collect_ignore = ["ranks"]  # test_ranks.py runs those under mpirun.


def pytest_configure(config):
    config.addinivalue_line("markers", "full: slow or large; `tools/test --full` runs it")


@pytest.fixture(autouse=True)
def _needs_mpi4py(tmp_path, monkeypatch):
    if importlib.util.find_spec("mpi4py") is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("mpi4py is not installed")
    monkeypatch.chdir(tmp_path)
