"""The Python package, and the programs that run on it."""

import ast
import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
import yaml
from blocks import runs
from reader import BUILD
from safetensors.numpy import load_file


@runs("docs/python.md", "np.linspace", "tenon.save")
def test_a_spectrum_and_its_files(reader, blocks):
    assert reader.python(*blocks, "print(weight.shape, epoch)") == "cpu-tbb 7\n(1000,) 3\n"
    x = np.load("x.npy")
    np.testing.assert_array_equal(load_file("model.safetensors")["weight"], x)
    power = abs(np.fft.rfft(x - x.mean())) ** 2
    np.testing.assert_allclose(np.load("run.npz")["power"], power, atol=1e-9)


@runs("docs/python.md", "entry-points")
def test_an_entry_point_adds_a_plugin(reader, blocks):
    ((group, entries),) = tomllib.loads(reader.take(*blocks, "toml"))["project"][
        "entry-points"
    ].items()
    info = Path("my_backend-1.0.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Name: my-backend\nVersion: 1.0\n")
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    plugin = Path(shutil.copy(BUILD / "examples/plugins/eigen.so", ".")).resolve()
    Path("my_backend.py").write_text(f"PLUGIN_PATH = {str(plugin)!r}")
    program = "import tenon; x = tenon.ones((2, 2)); print((x @ x).backend_type)"
    assert reader.python(program) == "eigen\n"


@runs("docs/gradients.md", "import tenon", "Softplus")
def test_a_step_and_a_derivative_of_your_own(reader, blocks):
    output = reader.python(*blocks, "y.sum().backward(); print([x.tolist(), x.grad.tolist()])")
    x = np.array([1.0, 2, 3])
    x -= 0.1 * np.sin(2 * x)
    np.testing.assert_allclose(ast.literal_eval(output), [x, 1 / (1 + np.exp(-x))])


@runs("docs/nn.md", "nn.manual_seed", "StepLR")
def test_a_network_is_trained_and_saved(reader, blocks):
    output = reader.python(*blocks, "print((model(x).argmax(1) == labels).all(), notes)")
    assert output == "True {'epoch': '3'}\n"
    assert load_file("run.safetensors")["optimizer.state.0.weight.step"] == 100


@runs("docs/nn.md", "net.safetensors")
def test_the_message_for_weights_of_another_model(reader, blocks):
    program = """
from tenon import nn
nn.ModuleDict({"fc": nn.Linear(12, 50, bias=False)}).save("net.safetensors")
try:
    nn.ModuleDict({"fc": nn.Linear(10, 50)}).load("net.safetensors")
except Exception as error:
    print(error)
"""
    reader.shows(*blocks, reader.python(program))


@pytest.mark.full
@runs("docs/nn.md", "minilm.py")
def test_the_semantic_search(reader, blocks):
    assert "dough" in reader.shell(*blocks)


@runs("docs/integrations.md", "tenon: {}")
def test_the_example_jobs_have_that_section(reader, blocks):
    section = yaml.safe_load(reader.take(*blocks, "yaml"))
    jobs = Path("sdk/examples/qphase/configs/jobs").iterdir()
    assert [section.items() <= yaml.safe_load(job.read_text()).items() for job in jobs] == [
        True
    ] * 3
    reader.configure(*blocks)


@pytest.mark.full
@runs("docs/integrations.md", "qps run")
def test_qphase_runs_the_example_jobs(reader, blocks):
    reader.shell(*blocks)
    (manifest,) = Path("sdk/examples/qphase").glob("runs/*/session_manifest.json")
    jobs = json.loads(manifest.read_text())["jobs"]
    assert [job["status"] for job in jobs.values()] == ["completed"] * 3


@runs("docs/integrations.md", "import eminus")
def test_eminus_finds_the_energy_of_helium(reader, blocks):
    *_, energy, kernels = reader.python(*blocks).splitlines()
    assert float(energy) == pytest.approx(-2.542731, abs=1e-6)
    assert {"fft", "matmul"} <= ast.literal_eval(kernels).keys()


@pytest.mark.full
@runs("docs/integrations.md", "sklearn")
def test_scipy_and_scikit_learn_give_tensors(reader, blocks, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    output = reader.python(*blocks, "print(tenon.is_array(scores), tenon.is_array(components))")
    assert output == "True True\n"
