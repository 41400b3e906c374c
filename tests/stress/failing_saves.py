"""Saves in every format to a working directory with room for 256 KiB. The argument is the error."""

import subprocess
import sys
from pathlib import Path

import pytest
from child import BUILD

import tenon


def noise(length):
    return tenon.rng(1).standard_normal(length)


def by_command(target):
    def save(_, length):
        command = [BUILD / "bin/tenon", "eval", f"randn(rng(1), ({length},))", "-o", target]
        process = subprocess.run(command, capture_output=True, text=True)
        if process.returncode != 0:
            assert process.returncode == 1
            raise OSError(process.stderr)

    return save


def checkpoint(name, length):
    model = tenon.nn.Linear(length, 1)
    tenon.optim.save_checkpoint(name, model, tenon.optim.Adam(model.parameters()))


def contents():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


SAVES = [
    ("x.npy", lambda name, length: tenon.save(name, noise(length))),
    ("x.npy", lambda name, length: tenon.save(name, noise(2 * length)[::2])),
    ("x.npz", lambda name, length: tenon.savez(name, a=noise(3), b=noise(length))),
    ("x.npz", lambda name, length: tenon.savez_compressed(name, b=noise(length))),
    ("x.safetensors", lambda name, length: tenon.save(name, {"b": noise(length)})),
    ("x.safetensors", checkpoint),
    ("x.npy", by_command("x.npy")),
    ("x.npz", by_command("x.npz:y")),
    ("x.safetensors", by_command("x.safetensors:y")),
]

for name, save in SAVES:
    for has_older in (False, True):
        if has_older:
            save(name, 10)
        before = contents()
        assert list(before) == [name] * has_older
        with pytest.raises(OSError, match=f"{name}.*{sys.argv[1]}"):
            save(name, 100_000)
        assert contents() == before
    save(name, 20_000)  # The room has come back.
    Path(name).unlink()
