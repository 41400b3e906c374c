"""Whole programs: how they start, share the machine and end."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from launch import BUILD, environment, run_python

CORES = len(os.sched_getaffinity(0))


@pytest.mark.parametrize(("ranks", "bind"), [(1, "none"), (1, "hwthread"), (3, "none")])
def test_each_rank_takes_its_gpu_and_cores(ranks, bind):
    program = """
        import sys, tenon

        tenon.config.backend = "remote"  # It poses as two GPUs.
        tenon.mpi.init()
        x = tenon.ones(2)
        tenon.mpi.init()
        threads = tenon.config.settings["plugins.backend.params.threads"]
        sys.stdout.write(f"{(tenon.mpi.local_rank(), (x + tenon.ones(2)).device, threads)}\\n")
        assert "mpi4py" not in sys.modules
    """
    found = sorted(map(ast.literal_eval, run_python(ranks, program, bind=bind).splitlines()))
    _, devices, threads = zip(*found, strict=True)
    assert devices == ("remote:0", "remote:1", "remote:0")[:ranks]
    assert max(threads) - min(threads) <= 1
    if bind != "none":
        assert threads == (1,)
    else:
        assert sum(threads) == max(min(CORES, quota()), ranks)


@pytest.mark.parametrize("backend", ["remote", "auto"])
@pytest.mark.parametrize("start", ["", "tenon.mpi.init()"])
def test_ranks_that_compete_are_told_once(start, backend):
    """Under `auto`, a software Vulkan device has the higher priority, and is passed over."""
    program = f"""
        import tenon, warnings

        warnings.simplefilter("always")
        tenon.config.backend = "{backend}"
        {start}
        x = tenon.exp(tenon.ones(2_000_000, "float32"))
        assert x.backend_type == "remote"
        for _ in range(2):
            tenon.mpi.all_reduce(x)
        if tenon.mpi.rank() == 1:
            print("device", tenon.config.settings.get("plugins.backend.params.device"))
    """
    software = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), "none")
    output = run_python(2, program, CUDA_VISIBLE_DEVICES="", VK_DRIVER_FILES=str(software))
    assert ("device 1" in output) == bool(start)
    assert output.count("compete for its first GPU") == (not start)
    assert output.count("compete for the same cores") == (not start and quota() > 1)


def test_one_rank_may_ask_for_its_place_alone():
    program = """
        from mpi4py import MPI
        from tenon import mpi

        if MPI.COMM_WORLD.rank == 1:
            print(mpi.rank(), mpi.size(), mpi.shard(5))
        MPI.COMM_WORLD.Barrier()
    """
    assert run_python(2, program, limit=60) == "1 2 slice(3, 5, None)\n"


def quota():
    """What one process alone takes, as cpu-tbb reports it."""
    program = "import tenon; print(tenon.get_backend('cpu').capabilities()['threads'])"
    return int(alone(program).stdout)


def alone(program, **variables):
    return subprocess.run(
        [sys.executable, "-c", program],
        env=environment(OMPI_MCA_ess_singleton_isolated="1", **variables),
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.mark.parametrize(
    "starter", ["tenon.mpi.init()", "from mpi4py import MPI; tenon.mpi.init()"]
)
def test_the_others_raise_when_a_rank_has_ended(starter):
    program = f"""
        import tenon
        {starter}
        if tenon.mpi.rank() == 1:
            raise KeyError("only here")
        tenon.mpi.all_reduce(tenon.ones(3))
    """
    output = run_python(2, program, succeeds=False)
    assert "only here" in output
    assert "all_reduce: rank 1 has left" in output


def test_the_job_ends_when_a_rank_fails_before_its_first_collective():
    program = """
        import tenon
        from mpi4py import MPI

        tenon._ranks.GRACE_SECONDS = 1
        if tenon.mpi.rank() == 1:
            raise KeyError("only here")
        tenon.mpi.all_reduce(tenon.ones(3), comm=MPI.COMM_WORLD)
    """
    assert "only here" in run_python(2, program, succeeds=False)


@pytest.mark.parametrize(
    ("ranks", "use", "is_set"),
    [
        (2, "from mpi4py import MPI; tenon.mpi.is_available()", False),
        (1, "tenon.mpi.init()", False),
        (2, "tenon.mpi.init()", True),
    ],
)
def test_no_alarm_is_set_for_a_program_that_has_no_peers_in_tenon(ranks, use, is_set):
    program = f"""
        import atexit, os, signal

        atexit.register(lambda: os.write(1, f"alarm: {{signal.alarm(0) > 0}}".encode()))
        import tenon
        {use}
        raise KeyError
    """
    assert f"alarm: {is_set}" in run_python(ranks, program, succeeds=False)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"SLURM_STEP_NUM_TASKS": "4"}, "SLURM_STEP_NUM_TASKS is 4, but MPI sees this process"),
        ({"TENON_MPI_CHUNK_BYTES": "1MB"}, "TENON_MPI_CHUNK_BYTES: expected a whole number"),
    ],
)
def test_a_wrong_start_is_refused(variables, message):
    assert f"ConfigError: {message}" in alone("import tenon; tenon.mpi.init()", **variables).stderr


def test_the_package_loads_no_mpi_and_works_without(tmp_path):
    package = tmp_path / "tenon"
    shutil.copytree(
        BUILD / "python/tenon", package, ignore=shutil.ignore_patterns("_mpi.*", "lib", "bin")
    )
    (package / "lib").symlink_to(BUILD / "lib")
    program = """
import tenon
assert tenon.ones(3).sum() == 3 and "libmpi" not in open("/proc/self/maps").read()
print(tenon.mpi.is_available())
tenon.mpi.all_reduce(1)
"""
    without = alone(program)  # The working directory comes first.
    assert without.stdout == "False\n"
    assert "ImportError: tenon.mpi: this Tenon was built without MPI" in without.stderr
    shutil.rmtree(package)
    assert alone(program).stdout == "True\n"

    # As for a wheel on a machine without MPI: the loader finds nothing that it can use.
    library = (BUILD / "lib/libtenon_mpi.so").read_bytes()
    (tmp_path / re.search(rb"libmpi\w*\.so[.\d]*", library)[0].decode()).touch()
    without = alone(program, LD_LIBRARY_PATH=str(tmp_path))
    assert without.stdout == "False\n"
    assert "ImportError: tenon.mpi: the MPI that Tenon was built with is missing" in without.stderr
