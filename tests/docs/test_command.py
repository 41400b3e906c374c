"""Uses of the `tenon` command and of the programs that a build makes."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from blocks import runs
from reader import BUILD, need_built, run
from safetensors.numpy import save_file

X = np.random.default_rng(0).random((100, 1000))


@runs("docs/command.md", "power.npy", "$ tenon eval")
def test_eval(reader, blocks):
    np.save("in.npy", X)
    reader.shell(blocks[0])
    np.testing.assert_allclose(np.load("power.npy"), abs(np.fft.fft(X - X.mean())) ** 2, atol=1e-9)
    reader.console(blocks[1])
    np.testing.assert_allclose(np.load("out.npy"), np.sqrt(X * 2 + 1).sum(0))


@runs("docs/files.md", "tenon eval")
def test_eval_on_archives(reader, blocks):
    np.savez("data.npz", x=X)
    save_file({"fc.weight": X[:2]}, "model.safetensors")
    reader.shell(*blocks)
    np.testing.assert_allclose(np.load("out.npz")["y"], X @ X[:2].T)


@runs("docs/routing.md", "TENON_LOG")
def test_the_routing_log(reader, blocks):
    reader.console(*blocks)


@pytest.mark.full
@runs("docs/check.md", "./mine.so")
def test_check(reader, blocks):
    run("tenon new-plugin mine; cc -shared -fPIC -I build/include mine/mine.c -o mine.so")
    assert reader.shell(*blocks).count("\nPASSED") == 3


@runs("docs/check.md", "FAILED")
def test_the_report_of_a_faulty_plugin(reader, blocks):
    shutil.copy(BUILD / "tests/faulty/host.so", ".")
    command = re.search(r"repeat: (.*) --case", blocks[0].text)[1]
    reader.shows(*blocks, run(f"{command} 2>/dev/null", status=1).replace(f"{Path.cwd()}/", ""))


@runs("docs/cuda.md", "cuda-double")
def test_check_on_the_double(reader, blocks):
    need_built("tests/cuda-double")
    assert re.search(r"PASSED: [1-9]\d* passed, 0 failed, 0 fell back", reader.shell(*blocks))


@pytest.mark.full
@runs("docs/cuda.md", "--bundle")
def test_gpu_check_on_the_double(reader, blocks, cuda_double):
    assert reader.shell(*blocks).count("The report is in gpu-check.md") == 2
    assert re.search(r"`tenon check`: [1-9]\d* passed, 0 failed", Path("gpu-check.md").read_text())


@pytest.mark.full
@runs("docs/gpu-kernels.md", "[survey]")
def test_the_survey_of_accuracy(reader, blocks):
    assert "All tests passed" in reader.shell(*blocks)


@runs("docs/nn.md", "examples/digits")
def test_the_digits_are_learnt(reader, blocks):
    assert float(re.findall(r"([\d.]+)%", reader.shell(*blocks))[-1]) > 95


@pytest.mark.full
@runs("CONTRIBUTING.md", "ctest")
def test_one_suite_runs_alone(reader, blocks):
    output = reader.shell(*blocks)
    assert "100% tests passed" in output
    assert re.search(r"[1-9]\d* passed", output)
