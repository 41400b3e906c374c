"""The command on an emulated CPU, where all work runs on cpu-tbb or fails."""

import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
STRICT = "backend: cpu-tbb\nrouting: {on_fallback: error}\n"


class Emulated:
    def __init__(self, architecture, cpu, build, folder):
        self.emulator = f"qemu-{architecture}"
        self.command = build / "bin/tenon"
        self.folder = folder
        compiler = [f"{architecture}-linux-gnu-gcc", "-shared", "-fPIC", "-Wall", "-Werror"]
        source = [f'-DEMULATOR="{self.emulator}"', HERE / "children.c"]
        subprocess.run([*compiler, *source, "-o", folder / "children.so"], check=True)
        (folder / "strict.yaml").write_text(STRICT)
        self.environment = {
            "PATH": os.environ["PATH"],
            "QEMU_CPU": cpu,
            "QEMU_LD_PREFIX": build / "sysroot",
            "QEMU_SET_ENV": f"LD_PRELOAD={folder}/children.so",
            "TENON_CACHE_DIR": folder / "cache",
            "TENON_CONFIG": folder / "strict.yaml",
        }

    def __call__(self, *arguments, status=0):
        """Runs `tenon ARGUMENTS --json`."""
        words = [self.emulator, self.command, *arguments, "--json"]
        process = subprocess.run(
            words, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        assert process.returncode == status, process.stdout + process.stderr
        return json.loads(process.stdout)


@pytest.fixture(scope="session")
def tenon(request, tmp_path_factory):
    """Its parameter is an architecture and one of qemu's CPUs."""
    architecture, cpu = request.param
    build = os.environ.get(f"TENON_{architecture.upper()}_DIR")
    if build is None:
        pytest.skip("tools/test-qemu builds for aarch64, installs qemu and runs these")
    return Emulated(architecture, cpu, Path(build), tmp_path_factory.mktemp(cpu))
