"""Starting jobs. CMakeLists.txt has the settings that keep Open MPI on this machine."""

import contextlib
import os
import subprocess
import sys
import textwrap
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
BUILD = Path(os.environ.get("TENON_BUILD_DIR", SOURCE / "build"))
MPIRUN = os.environ.get("TENON_MPIRUN", "mpirun")


def environment(**variables):
    unwanted = ("TENSOR_BACKEND", "SLURM_STEP_NUM_TASKS")
    own = {
        "PYTHONPATH": f"{BUILD / 'python'}:{SOURCE / 'tests' / 'python'}",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "LP_NUM_THREADS": "1",
        "MESA_SHADER_CACHE_DIR": str(BUILD / "tests" / "cache" / "mesa"),
        "TENON_CONFIG": str(SOURCE / "config" / "global.yaml"),
        "TENON_PLUGIN_PATH": str(BUILD / "tests" / "doubles" / "remote"),
    }
    return (
        {name: value for name, value in os.environ.items() if name not in unwanted}
        | own
        | variables
    )


@contextlib.contextmanager
def started(ranks, *command, bind="none", limit=200, **variables):
    """mpirun's process. It ends the job itself after `limit` seconds."""
    words = [MPIRUN, "-n", ranks, "--bind-to", bind, "--timeout", limit, *command]
    with subprocess.Popen(
        list(map(str, words)),
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as job:
        try:
            yield job
        finally:
            job.terminate()


def finish(job, *, succeeds=True):
    """What it has still to print."""
    output = job.stdout.read()
    assert "time limit" not in output, f"the job hung:\n{output}"
    assert (job.wait() == 0) == succeeds, output
    return output


def run(ranks, *command, succeeds=True, **options):
    with started(ranks, *command, **options) as job:
        return finish(job, succeeds=succeeds)


def run_python(ranks, program, **options):
    return run(ranks, sys.executable, "-c", textwrap.dedent(program), **options)
