"""The distributed examples, on 1, 2 and 3 ranks, and after a rank has been killed."""

import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from launch import BUILD, SOURCE, finish, run, started
from safetensors.numpy import load_file

TRAJECTORIES = 301  # Neither 2 nor 3 divides it.
EPOCHS = 4


def ensemble(checkpoint, records, trajectories=TRAJECTORIES):
    return BUILD / "examples/ensemble_mpi", checkpoint, trajectories, records


def digits(checkpoint, epochs=EPOCHS):
    return (
        BUILD / "examples/digits_mpi",
        SOURCE / "sdk/examples/data/digits.npz",
        checkpoint,
        epochs,
    )


def assert_same_files(got, expected, tolerance=0):
    """The tolerance is a part of each tensor's largest element."""
    got, expected = load_file(got), load_file(expected)
    assert got.keys() == expected.keys()
    for name, values in expected.items():
        allowed = tolerance * np.abs(values).max() if values.dtype.kind == "f" else 0
        np.testing.assert_allclose(got[name], values, rtol=0, atol=allowed, err_msg=name)


def kill_a_rank_after(line, ranks, *command):
    with started(ranks, *command) as job:
        assert job.stdout.readline().startswith(line)
        threads = Path(f"/proc/{job.pid}/task").iterdir()
        children = [int(pid) for each in threads for pid in (each / "children").read_text().split()]
        assert len(children) == ranks
        os.kill(children[-1], signal.SIGKILL)
        assert "signal 9" in finish(job, succeeds=False)


def test_trajectories_and_spectra_do_not_depend_on_the_ranks():
    for ranks in (1, 2, 3):
        output = run(ranks, *ensemble(f"{ranks}.safetensors", 2))
        assert f"{ranks} rank(s) on cpu-tbb, agrees" in output
        assert_same_files(f"{ranks}.safetensors", "1.safetensors", 1e-14)

    w = 2 * np.pi * np.fft.fftfreq(2048, 0.05)[1:65]
    formula = np.array([[1, 0.9], [0.9, 2]])[..., None] / (1 + w**2)
    ratio = load_file("3.safetensors")["means"] / 2 / formula
    # Five standard errors of a mean of 38,528 periodograms, and the bias of a finite record.
    assert np.abs(ratio.mean(-1) - 1).max() < 0.034 + 0.014


def test_a_killed_ensemble_goes_on_to_the_same_result():
    kill_a_rank_after("record 1 ", 2, *ensemble("killed.safetensors", 10**6))
    records = int(load_file("killed.safetensors")["progress"][0]) + 1
    Path("moved.safetensors").write_bytes(Path("killed.safetensors").read_bytes())
    assert re.findall(r"record (\d+)", run(2, *ensemble("killed.safetensors", records))) == [
        str(records)
    ]
    run(3, *ensemble("moved.safetensors", records))
    run(2, *ensemble("whole.safetensors", records))
    assert_same_files("killed.safetensors", "whole.safetensors")
    assert_same_files("moved.safetensors", "whole.safetensors", 1e-14)

    output = run(2, *ensemble("whole.safetensors", records, 5), succeeds=False)
    assert output.count("is for another number of trajectories") == 2


def test_trained_weights_depend_neither_on_the_ranks_nor_on_a_restart():
    for ranks in (1, 2, 3):
        output = run(ranks, *digits(f"{ranks}.safetensors"))
        assert float(re.search(r"read ([\d.]+)% of 359", output)[1]) > 95
        assert_same_files(f"{ranks}.safetensors", "1.safetensors", 1e-10)

    kill_a_rank_after("epoch  1", 2, *digits("killed.safetensors"))
    output = run(2, *digits("killed.safetensors"))
    assert "epoch  1" not in output
    assert f"epoch  {EPOCHS}" in output
    assert_same_files("killed.safetensors", "2.safetensors")


@pytest.mark.full
@pytest.mark.parametrize("gpu", ["vulkan-compute", "cuda"])
def test_the_ranks_of_an_example_may_use_different_backends(gpu):
    if not (BUILD / f"lib/tenon/plugins/{gpu}.so").exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{gpu} is not built")
    Path("gpu.yaml").write_text(f"backend: {gpu}\nrouting: {{on_fallback: error}}\n")
    on_gpu = "env", "TENON_CONFIG=gpu.yaml", f"LD_LIBRARY_PATH={BUILD}/tests/cuda-double"
    command = ensemble("mixed.safetensors", 1, 31)
    output = run(1, *on_gpu, *command, ":", "-n", 1, *command, limit=900)
    assert f"2 rank(s) on {gpu}, agrees" in output
    run(1, *ensemble("cpu.safetensors", 1, 31))
    assert_same_files("mixed.safetensors", "cpu.safetensors", 1e-13)
