"""The command, plugins and programs, under Wine."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import SOURCE, run

STRICT = "backend: cpu-tbb\nrouting: {on_fallback: error}\n"


def backends(report):
    return {call["backend"] for call in report["calls"]}


def test_cpu_tbb_finds_the_solar_cycle(tenon):
    data = shutil.copy(tenon.prefix / "share/tenon/sunspots.npy", "солнце.npy")
    Path("设置.yaml").write_text(STRICT)
    x = np.load(data)
    words = ["eval", "argmax(abs(rfft(x - mean(x))))", f"x={data}", "--config", "设置.yaml"]
    assert int(tenon(*words).stdout) == np.argmax(abs(np.fft.rfft(x - x.mean())))
    assert backends(tenon.json(*words, "--explain")) == {"cpu-tbb"}
    assert "cycle of 11.0 years" in tenon("demo").stdout


def test_what_needs_openblas_falls_back_and_says_why(tenon):
    a = np.random.default_rng(0).normal(size=(60, 60)) + 60 * np.eye(60)
    np.save("a.npy", a)
    said = tenon("eval", "inv(a)", "a=a.npy", "-o", "b.npy", "--backend", "cpu-tbb").stderr
    assert re.search("reference.*cpu-tbb declined: this build has no OpenBLAS", said)
    np.testing.assert_allclose(np.load("b.npy"), np.linalg.inv(a), atol=1e-15)


def test_a_file_is_loaded_and_replaced_byte_for_byte(tenon):
    x = np.arange(3 << 20).astype(np.uint8)  # With every line end, and the end-of-file mark.
    np.save("données 📈.npy", x)
    for _ in range(2):
        tenon("eval", "x[::-1]", "x=données 📈.npy", "-o", "données 📈.npy")
        x = x[::-1]
        np.testing.assert_array_equal(np.load("données 📈.npy"), x)
    assert sorted(os.listdir()) == ["cache 缓存", "données 📈.npy"]


def test_archives_cross_both_ways_and_a_mapped_one_is_replaced(tenon):
    x = np.arange(100_000.0)
    np.savez_compressed("données.npz", x=x)
    tenon("eval", "x", "x=données.npz:x", "-o", "重み.safetensors:x")
    tenon("eval", "x[::-1]", "x=重み.safetensors:x", "-o", "重み.safetensors:y")
    tenon("eval", "y", "y=重み.safetensors:y", "-o", "données.npz:y", "--compress")
    np.testing.assert_array_equal(list(np.load("données.npz").values()), [x, x[::-1]])
    assert sorted(os.listdir()) == ["cache 缓存", "données.npz", "重み.safetensors"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["x", "x=нет.npy"], "load: 'нет.npy': No such file"),
        (["x", "x=."], "got a directory"),
        (["ones(1)", "-o", "нет/y.npy"], "save: 'нет/y.npy': Path not found"),
    ],
)
def test_a_bad_path_is_named(tenon, words, message):
    assert message in tenon("eval", *words, status=1).stderr


@pytest.mark.parametrize("way", ["gcc", "cmake"])
def test_a_new_plugin_is_dropped_in_serves_its_op_and_passes_the_check(tenon, way):
    assert "plugins/mine.dll" in tenon("new-plugin", "mine", "my plugin é").stdout
    if way == "gcc":
        tenon.compile("-O2", "-shared", "my plugin é/mine.c", "-o", tenon.plugins / "mine.dll")
    else:
        tenon.cmake("my plugin é")
        run("cmake", "--install", "built")
    assert "mine: ready" in tenon("info").stdout
    np.save("x.npy", np.array([-1.5, 2]))
    assert backends(tenon.json("eval", "abs(x)", "x=x.npy", "--explain", "-o", "y.npy")) == {"mine"}
    assert np.load("y.npy").tolist() == [1.5, 2]
    report = tenon.json("check", "mine")
    assert report["success"]
    assert report["kernels"]["abs"] > 0


def test_cpu_tbb_passes_the_check_with_every_kernel_that_needs_no_openblas(tenon):
    report = tenon.json("check", "cpu-tbb")
    assert report["success"]
    unused = {name for name, calls in report["kernels"].items() if calls == 0}
    assert unused == {"eig", "eigh", "lu", "qr", "svd"}
    assert any("no OpenBLAS" in reason for reason in report["fallbacks"])


def test_each_instruction_set_passes_with_the_kernels_that_spill_vectors(tenon):
    ops = [word for op in ("fft", "matmul", "sort", "randn", "hypot") for word in ("--op", op)]
    for isa in tenon.listing()["cpu-tbb.dll"]["devices"][0]["capabilities"]["isas"][1:]:
        dtypes = ["--dtype", "float64", "--dtype", "complex64"]
        assert tenon.json("check", "cpu-tbb", "--param", f"isa={isa}", *ops, *dtypes)["success"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("nan", "expected nan"), ("leak", "it leaks"), ("exit", "it exited"), ("hang", "it hung")],
)
def test_the_check_catches_a_wrong_plugin(tenon, build, fault, reason):
    file = shutil.copy(build / "tests/faulty.dll", "wrong one.dll")
    selection = ["--op", "abs", "--dtype", "float64", "--timeout", "3"]
    report = tenon.json("check", file, "--param", f"fault={fault}", *selection, status=1)
    assert reason in report["failures"][0]["reason"]


def test_programs_in_c_and_cpp_build_with_find_package(tenon):
    tenon.cmake(SOURCE / "tests/windows/consumer")
    environment = os.environ | {"WINEPATH": "Z:" + str(tenon.prefix / "bin").replace("/", "\\")}
    assert run("wine", "built/in_c.exe", env=environment).stdout == f"cpu-tbb {256**3}\n"
    assert run("wine", "built/in_cpp.exe", env=environment).stdout.splitlines() == [
        "cpu-tbb 7",
        "caught a shape error",
        "caught a fallback",
    ]


def test_a_program_may_ship_the_library_in_its_own_folder(tenon):
    shutil.copytree(tenon.prefix / "bin", "app")
    shutil.copytree(tenon.prefix / "lib/tenon", "app/tenon")
    source = SOURCE / "tests/install/consumer/main.c"
    tenon.compile(source, "-L", tenon.prefix / "lib", "-ltenon", "-o", "app/app.exe")
    program = run("wine", "app/app.exe")
    assert (program.stdout, program.stderr) == (f"cpu-tbb {256**3}\n", "")


def test_a_thread_local_outlives_its_destructor(build):
    environment = os.environ | {"WINEPATH": str(build / "bin")}
    said = run("wine", build / "tests/thread_variables.exe", env=environment).stdout
    assert said.splitlines() == ["once", "41 0", "42 0", "43 0"]
