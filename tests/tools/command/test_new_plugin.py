"""`tenon new-plugin`: what it writes builds, drops in and serves its op."""

import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

RESERVED = ["Auto", "reference", "cpu", "cpu-tbb", "cuda", "vulkan-compute", "numpy", "torch"]


def shell(script, folder="."):
    process = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert process.returncode == 0, process.stdout
    return process.stdout


def served(tenon, expression, **arrays):
    """The backend of each kernel call."""
    calls = tenon.json("eval", expression, *tenon.inputs(**arrays), "--explain")["calls"]
    return [call["backend"] for call in calls]


def test_the_c_file_is_short_and_builds_with_cc_alone(moved_tenon, source):
    assert moved_tenon.json("new-plugin", "my-own")["files"] == [
        "CMakeLists.txt",
        "README.md",
        "my-own.c",
    ]
    assert len(Path("my-own/my-own.c").read_text().splitlines()) < 60
    strict = "-std=c99 -Wall -Wextra -Werror -pedantic"
    shell(f"cc -shared -fPIC {strict} -I '{source}/sdk/include' my-own.c", "my-own")
    Path("my-own/a.out").rename(moved_tenon.tree / "lib/tenon/plugins/my-own.so")

    assert "my-own: ready" in moved_tenon("info").out
    for dtype in (np.float32, np.float64):
        small = np.array([-1.5, 2, -0.0, -np.inf, -np.nan], dtype)
        large = np.random.default_rng(0).normal(size=(300, 200)).astype(dtype)
        for x in (small, large):
            assert served(moved_tenon, "abs(x.T)", x=x)[-1] == "my-own"
            assert moved_tenon.evaluate("abs(x.T)", x=x).tobytes() == np.abs(x.T).tobytes()
    assert served(moved_tenon, "abs(x)", x=np.array([-1, 2])) == ["cpu-tbb"]
    assert served(moved_tenon, "x @ x", x=np.eye(2)) == ["cpu-tbb"]


def test_the_commands_that_it_prints_work(moved_tenon):
    commands = moved_tenon("new-plugin", "mine", "it's $HOME").out.split("\n\n")[1]
    assert "mine (cpu)" in shell(commands)


@pytest.mark.parametrize(
    "name", ["", "two words", "../up", "a/b", "1st", 'a"b', "é", "x" * 65, *RESERVED]
)
def test_a_bad_name_is_refused(tenon, name):
    assert f"'{name}'" in tenon.error("new-plugin", name, "folder", status=2)
    assert not Path("folder").exists()


def test_an_existing_folder_or_file_is_left_alone(tenon):
    Path("mine").mkdir()
    Path("mine/mine.c").write_text("precious")
    assert "'mine': it already exists" in tenon.error("new-plugin", "mine")
    assert "exists" in tenon.error("new-plugin", "mine", "mine/mine.c")
    assert [file.read_text() for file in Path("mine").iterdir()] == ["precious"]


def test_a_missing_parent_folder_is_an_error(tenon):
    assert "'no/such': No such file" in tenon.error("new-plugin", "mine", "no/such")


def test_a_failed_write_leaves_nothing(tenon):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1200, 1200))

    assert "mine.c: File too large" in tenon.error("new-plugin", "mine", preexec_fn=limit)
    assert not Path("mine").exists()


def test_a_missing_template_is_named(bare_tenon):
    (bare_tenon.tree / "share/tenon/template/README.md").unlink()
    assert "template/README.md" in bare_tenon.error("new-plugin", "mine")
    assert not Path("mine").exists()
