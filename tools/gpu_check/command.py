"""Running the tenon command of a build, an install or a bundle."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

# Where a bundle has the libraries that Tenon needs. The C++ runtime is apart, and used only where
# the system's will not do, since a newer system's drivers need their own.
LIBRARIES = Path("lib", "bundled")
RUNTIME = LIBRARIES / "runtime"


class CheckError(Exception):
    pass


def read_json(command: Sequence[str | Path], environment: Mapping[str, str]) -> Any:
    """What a program prints, whatever its exit status. Its progress goes to the terminal."""
    process = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
    try:
        return json.loads(process.stdout)
    except ValueError:
        name = " ".join(str(word) for word in command[:3])
        raise CheckError(f"`{name}` gave no result (exit status {process.returncode})") from None


def run_part(module: str, arguments: Sequence[str], environment: Mapping[str, str]) -> Any:
    """Runs a module of this package in a process of its own, which gives the GPU back."""
    paths = [str(Path(__file__).resolve().parents[1]), environment.get("PYTHONPATH", "")]
    environment = {**environment, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
    return read_json([sys.executable, "-Bm", f"gpu_check.{module}", *arguments], environment)


class Tenon:
    def __init__(self, tree: Path) -> None:
        self.tree = tree
        self.program = tree / "bin" / "tenon"
        # The user's own settings would change what is measured.
        self.environment = {**os.environ, "TENON_CONFIG": str(tree / "lib/tenon/global.yaml")}
        for folder in (LIBRARIES, RUNTIME):
            if (tree / folder).is_dir():
                paths = [str(tree / folder), self.environment.get("LD_LIBRARY_PATH", "")]
                self.environment["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, paths))
            process = self.capture([self.program, "--version"])
            if process.returncode == 0:
                self.version = process.stdout.strip()
                return
        raise CheckError(f"{self.program} does not start: {process.stdout.strip()}")

    def capture(self, command: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )

    def json(self, *arguments: str) -> Any:
        return read_json([self.program, *arguments, "--json"], self.environment)
