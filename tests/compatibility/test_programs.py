"""This build runs the plugin, the programs and the files of version 1.0."""

import json
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from interface import BUILD, HEADERS, SOURCE
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file

import tenon
import tenon.nn

sys.path.append(str(SOURCE / "tests/numpy"))
from philox import blocks, uniforms

OLD = Path(__file__).parent / "1.0"
CHECKPOINT = OLD / "checkpoint.safetensors"
LINK = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-l:libtenon.so.1"]
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
X = np.array([[4.0, 1, 9], [16, 0, 25]])


def run(*words):
    result = subprocess.run(words, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The old global.yaml, with the old plugin in the folder that it names."""
    folder = tmp_path_factory.mktemp("old")
    shutil.copy(OLD / "global.yaml", folder)
    (folder / "plugins").mkdir()
    build = ["cc", "-std=c99", *WARNINGS, f"-I{OLD}/include"]
    run(*build, "-shared", "-fPIC", OLD / "plugin.c", "-lm", "-o", folder / "plugins/old.so")
    run(*build, OLD / "program.c", *LINK, "-o", folder / "program")
    return folder


def command(folder, *arguments):
    return json.loads(
        run(BUILD / "bin/tenon", *arguments, "--config", folder / "global.yaml", "--json").stdout
    )


def test_the_plugin_passes_the_conformance_suite(folder):
    report = command(folder, "check", "old")
    assert report["success"]
    for op in ("add", "multiply", "sqrt", "cumsum", "matmul", "named:shifted"):
        assert report["ops"][op]["float64"]["passed"] > 0


def test_every_key_of_global_yaml_is_read(folder):
    def flat(mapping, prefix=""):
        for key, value in mapping.items():
            if isinstance(value, dict):
                yield from flat(value, f"{prefix}{key}.")
            else:
                yield prefix + key, value

    found = {one["key"]: one["value"] for one in command(folder, "config")["settings"]}
    written = dict(flat(yaml.safe_load((OLD / "global.yaml").read_text())))
    written["plugins.paths"] = [str(folder / "plugins")]
    assert {key: found.get(key) for key in written} == written


def test_the_c_program_computes_on_the_plugin(folder):
    result = run(folder / "program", folder / "global.yaml", folder / "x.safetensors")
    found = json.loads(result.stdout)
    expected = {
        "elementwise": ("old", X + np.sqrt(X)),
        "matmul": ("old", X @ X.T),
        "cumsum": ("old", X.cumsum(1)),
        "cumprod": ("cpu-tbb", X.cumprod(0)),
        "named": ("old", X * 2 + 0.5),
        "rfft": ("reference", np.fft.rfft(X, norm="ortho").real),
        "rand": ("cpu-tbb", uniforms(blocks(np.random.SeedSequence(2026), 2), "float64")),
        "loaded": ("old", X),
    }
    for name, (backend, values) in expected.items():
        assert found[name][0] == backend, name
        assert_allclose(found[name][1:], values.ravel(), rtol=1e-15, err_msg=name)
    assert found["mismatch"] == 16
    assert found["stats"]["backends"]["old"]["dispatches"] >= 5
    assert any("only sums" in fallback["reason"] for fallback in found["stats"]["fallbacks"])
    assert re.search("^1 .*the old device is open$", result.stderr, re.MULTILINE)
    assert_array_equal(load_file(folder / "x.safetensors")["x"], X)


def one_step_later():
    """The checkpoint's layer after one more step of AdamW, by the formulas."""
    saved = load_file(CHECKPOINT)
    position = int(saved["generator.data"][4])
    x = uniforms(blocks(np.random.SeedSequence(7), 6, position), "float64").reshape(4, 3)
    slope = (x @ saved["model.0.weight"].T + saved["model.0.bias"] - [1, -1]) / 4
    # It was saved after 5 steps, at a rate of 0.1 that halves every 2.
    rate, step, beta1, beta2, decay = 0.025, 6, 0.8, 0.9, 0.05
    layer = {}
    for name, gradient in {"0.weight": slope.T @ x, "0.bias": slope.sum(0)}.items():
        mean = beta1 * saved[f"optimizer.state.{name}.exp_avg"] + (1 - beta1) * gradient
        square = beta2 * saved[f"optimizer.state.{name}.exp_avg_sq"] + (1 - beta2) * gradient**2
        change = mean / (1 - beta1**step) / (np.sqrt(square / (1 - beta2**step)) + 1e-8)
        layer[name] = saved[f"model.{name}"] * (1 - rate * decay) - rate * change
    return layer


def assert_took_one_step(path):
    found, expected = load_file(path), one_step_later()
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        assert_allclose(found[name], values, rtol=1e-13)


def test_the_cpp_program_resumes_the_checkpoint(tmp_path):
    program, output = tmp_path / "program", tmp_path / "model.safetensors"
    run("c++", "-std=c++20", *WARNINGS, f"-I{HEADERS}", OLD / "program.cpp", *LINK, "-o", program)
    assert run(program, CHECKPOINT, output).stdout == "5 0.0125 1 1 (5, 3) 1\n"
    assert_took_one_step(output)


def test_the_python_program_resumes_the_checkpoint(tmp_path):
    output = tmp_path / "model.safetensors"
    assert run(sys.executable, "-B", OLD / "program.py", CHECKPOINT, output).stdout == "5 0.0125\n"
    assert_took_one_step(output)


def test_pickled_objects_come_back():
    stored = pickle.loads((OLD / "objects.pickle").read_bytes())
    assert_array_equal(stored["tensor"], X.T)
    assert_array_equal(np.asarray(stored["complex"]), (X * 1j).astype(np.complex64), strict=True)
    assert stored["bfloat16"].dtype == tenon.bfloat16
    assert stored["bfloat16"].tolist() == X.tolist()
    assert stored["dtype"] is tenon.float32
    assert stored["function"] is tenon.sin
    assert stored["backend"].backend_name() == "cpu-tbb"
    rest = uniforms(blocks(np.random.SeedSequence(7), 2, start=2), "float64")
    assert_array_equal(stored["generator"].random((4,)), rest)
    linear = X @ np.array([[1, 2, 3], [-4, 5, -6]]).T + [0.5, -0.5]
    assert stored["model"](tenon.asarray(X)).tolist() == np.maximum(linear, 0).tolist()
    assert len(stored["layers"]) > 30
    for name, layer in stored["layers"].items():
        assert type(layer) is getattr(tenon.nn, name)
