"""The Windows build as its user has it: installed, and moved to a folder with an awkward name."""

import json
import os
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]


def run(*words, status=0, **options):
    process = subprocess.run(
        [str(word) for word in words], capture_output=True, text=True, timeout=900, **options
    )
    assert process.returncode == status, process.stdout + process.stderr
    return process


class Install:
    def __init__(self, prefix):
        self.prefix = prefix
        self.plugins = prefix / "lib/tenon/plugins"

    def __call__(self, *arguments, **options):
        return run("wine", self.prefix / "bin/tenon.exe", *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def listing(self):
        """What `tenon info` says of each plugin, by its file's name."""
        return {row["path"].split("\\")[-1]: row for row in self.json("info")["plugins"]}

    def compile(self, *arguments):
        run("x86_64-w64-mingw32-gcc-posix", "-I", self.prefix / "include", *arguments)

    def cmake(self, project):
        toolchain = f"--toolchain={SOURCE}/cmake/mingw-w64.cmake"
        found = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        run("cmake", "-S", project, "-B", "built", "-G", "Ninja", toolchain, found)
        run("cmake", "--build", "built")


@pytest.fixture(scope="session")
def build():
    if "TENON_WINDOWS_DIR" not in os.environ:
        pytest.skip("tools/test-windows builds for Windows, starts Wine and runs these")
    return Path(os.environ["TENON_WINDOWS_DIR"])


@pytest.fixture(scope="session")
def installed(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build, "--prefix", folder / "first")
    return Install((folder / "first").rename(folder / "Zoë 張 prefix"))


@pytest.fixture
def tenon(installed, tmp_path, monkeypatch):
    """With an empty cache and working directory. Plugins that a test drops in go afterwards."""
    work = tmp_path / "работа 📈"
    work.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("TENON_CACHE_DIR", "cache 缓存")
    shipped = set(installed.plugins.iterdir())
    yield installed
    for file in set(installed.plugins.iterdir()) - shipped:
        file.unlink()
