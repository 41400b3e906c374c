"""An archive with a stripped install, the libraries that it needs, and this tool."""

import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from gpu_check.command import LIBRARIES, RUNTIME, CheckError

MOST_BYTES = 60 << 20
# glibc belongs with the system's loader. No plugin links a library of NVIDIA or of Vulkan.
GLIBC = re.compile(r"lib(c|m|mvec|dl|rt|pthread)\.so")
CPP_RUNTIME = re.compile(r"lib(stdc\+\+|gcc_s)\.so")


def output_of(*command: str | Path) -> str:
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        raise CheckError(f"{command[0]} failed: {process.stderr.strip()}")
    return process.stdout


def is_binary(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def add_libraries(root: Path) -> None:
    listing = output_of("ldd", *filter(is_binary, sorted(root.rglob("*"))))
    (root / RUNTIME).mkdir(parents=True)
    for name, path in set(re.findall(r"(\S+) => (.+?)(?: \(0x\w+\))?$", listing, re.MULTILINE)):
        if path == "not found":
            raise CheckError(f"the build needs {name}, which is not on this machine")
        if not GLIBC.match(name) and not Path(path).resolve().is_relative_to(root):
            shutil.copy(path, root / (RUNTIME if CPP_RUNTIME.match(name) else LIBRARIES) / name)


def make_bundle(build: Path, target: Path) -> int:
    """Returns its size in bytes."""
    tools = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "tenon-gpu-check"
        output_of("cmake", "--install", build, "--prefix", root, "--strip")
        add_libraries(root)
        shutil.copy(tools / "gpu-check", root)
        shutil.copytree(tools / "gpu_check", root / "gpu_check")
        archive = Path(folder) / "bundle.tar.gz"
        with tarfile.open(archive, "w:gz", compresslevel=5) as packed:
            packed.add(root, root.name)
        size = archive.stat().st_size
        if size >= MOST_BYTES:
            raise CheckError(f"the bundle has {size} bytes, and must stay under {MOST_BYTES}")
        shutil.move(archive, target)
    return size
