"""Building Tenon, and building on it."""

import shutil
from pathlib import Path

import pytest
from blocks import SOURCE, runs
from reader import BUILD, run

PAGE = "docs/install.md"


def write_project(cmake=""):
    Path("app.cpp").write_text("""
        #include <tenon/tenon.h>
        int main() {
          tenon_tensor* x;
          return tenon_ones(nullptr, {}, TENON_FLOAT64, &x);
        }
    """)
    start = "cmake_minimum_required(VERSION 3.25)\nproject(app CXX)\nadd_executable(app app.cpp)"
    Path("CMakeLists.txt").write_text(f"{start}\n{cmake}")


def copy_source(folder):
    """The files as they are now, committed or not."""
    top = [name for name in SOURCE.iterdir() if name.name.startswith(("build", ".git"))]
    shutil.copytree(
        SOURCE, folder, ignore=lambda at, names: [each for each in names if Path(at, each) in top]
    )


@runs(PAGE, "find_package", "pkg-config")
def test_a_program_links_by_cmake_and_by_pkg_config(reader, blocks, monkeypatch):
    cmake, command = blocks
    write_project(reader.take(cmake, "cmake"))
    run("cmake -B app -DCMAKE_PREFIX_PATH=$PWD/build && cmake --build app && app/app")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(BUILD / "lib/pkgconfig"))
    reader.shell(command)
    assert run("./a.out") == ""


@pytest.mark.full
@pytest.mark.parametrize(
    "way", [pytest.param(way, marks=runs(PAGE, way)) for way in ("add_subdir", "FetchContent")]
)
def test_a_project_that_holds_tenon_configures(reader, blocks, way):
    """tests/install goes on to build such projects."""
    copy_source("path/to/tenon")
    git = "git -C path/to/tenon -c user.name=test -c user.email=test@example.com"
    run(f"{git} init -b main && {git} add --all && {git} commit -m Snapshot")
    cmake = reader.take(*blocks, "cmake").replace("<commit>", "main")
    cmake = cmake.replace("<url>", Path("path/to/tenon").resolve().as_uri())
    write_project(f"{cmake}target_link_libraries(app PRIVATE tenon::tenon)")
    assert "Generating done" in run("cmake -B app")


@pytest.mark.full
@runs(PAGE, "--prefix ~/.local", "cpack")
@runs("README.md", "tools/run")
def test_a_clean_checkout_is_built_installed_and_packed(reader, blocks, monkeypatch):
    first, install, pack = blocks
    copy_source("clean")
    monkeypatch.chdir("clean")
    assert "cycle of 11.0 years" in reader.shell(first)
    monkeypatch.setenv("HOME", str(Path.cwd().parent))
    reader.shell(install, pack)
    assert "cycle of 11.0 years" in run("~/.local/bin/tenon demo")
    assert {".deb", ".gz"} <= {file.suffix for file in Path("build/packages").iterdir()}
