"""The YAML files."""

import json
from pathlib import Path

import pytest
from blocks import runs
from reader import need_built, run

PAGE = "docs/configuration.md"


@pytest.mark.parametrize(
    "backend",
    [
        pytest.param("cpu-tbb", marks=runs(PAGE, "backend: numpy")),
        pytest.param("cpu-tbb", marks=runs(PAGE, "name: numba")),
        pytest.param("cuda", marks=runs(PAGE, "torch:")),
        pytest.param("cuda", marks=runs("docs/cuda.md", "memory_limit")),
        pytest.param("vulkan-compute", marks=runs("docs/vulkan-compute.md", "memory_limit")),
    ],
)
def test_a_file_names_the_backend_that_computes(reader, blocks, backend, request):
    need_built(f"lib/tenon/plugins/{backend}.so")
    if backend == "cuda":
        request.getfixturevalue("cuda_double")
    reader.configure(*blocks)
    (call,) = json.loads(run("tenon eval 'ones(3)' --explain --json"))["calls"]
    assert (call["backend"], call["fallback"]) == (backend, False)
    assert not call["reason"].startswith("auto")


@runs(PAGE, "threads: 4", "'wran'")
def test_the_first_file_and_a_mistake_in_it(reader, blocks):
    file, message = blocks
    settings = reader.configure(file)
    assert settings["plugins.backend.name"] == "cpu-tbb"
    assert settings["plugins.backend.params.threads"] == 4
    Path("global.yaml").write_text(file.text.replace("error", "wran"))
    output = run("tenon config", status=1).replace(str(Path.cwd()), "/home/ada")
    reader.shows(message, output.removeprefix("tenon: error: "))
