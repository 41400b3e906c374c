"""What the tests of other people's programs share."""

import importlib
import os

import pytest

import tenon


def require(module):
    """Imports a client. Only outside CI may it be missing."""
    if os.environ.get("CI") == "true":
        return importlib.import_module(module)
    return pytest.importorskip(module)


def kernels_run(backend):
    """How often each kernel has run since the counters were reset. All must be this backend's."""
    counters = tenon.stats()["backends"]
    assert [name for name in counters if counters[name]["kernels"]] == [backend]
    return counters[backend]["kernels"]
