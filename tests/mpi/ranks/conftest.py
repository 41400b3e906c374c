"""Every rank runs these tests in step, and can work out what the others hold."""

import os

import pytest
from mpi4py import MPI

import tenon

# The backends have different numbers of devices, and one param serves them all.
tenon.config.load(settings={"routing.on_fallback": "error", "plugins.backend.params.device": 0})
tenon.mpi.init(MPI.COMM_WORLD)

BACKENDS = {
    "cpu": ["cpu-tbb"],
    # `remote` poses as a GPU with memory of its own.
    "mixed": ["remote", "cpu-tbb", "reference"],
    "vulkan": ["vulkan-compute", "cpu-tbb", "vulkan-compute"],
}


@pytest.fixture(params=["cpu", "mixed"])
def backend(request):
    """This rank's backend, to which all its calls go."""
    names = BACKENDS[request.param]
    try:
        tenon.zeros(()).to_backend(names[0])
    except tenon.PluginError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
    name = names[tenon.mpi.rank() % len(names)]
    with tenon.use(name):
        yield name
