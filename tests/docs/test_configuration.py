"""The YAML files."""

from pathlib import Path

import pytest
from blocks import runs
from reader import need_built, run

NAME, PARAMS = "plugins.backend.name", "plugins.backend.params"
PAGE = "docs/configuration.md"


@pytest.mark.parametrize(
    "expected",
    [
        pytest.param({NAME: "cpu-tbb"}, marks=runs(PAGE, "backend: numpy")),
        pytest.param({NAME: "cpu-tbb"}, marks=runs(PAGE, "name: numba")),
        pytest.param({NAME: "cuda"}, marks=runs(PAGE, "torch:")),
    ],
)
def test_a_qphase_file_names_a_backend(reader, blocks, expected):
    assert expected.items() <= reader.configure(*blocks).items()


@runs(PAGE, "threads: 4", "'wran'")
def test_the_first_file_and_a_mistake_in_it(reader, blocks):
    file, message = blocks
    settings = reader.configure(file)
    assert (settings[NAME], settings["routing.on_fallback"]) == ("cpu-tbb", "error")
    assert settings[f"{PARAMS}.threads"] == "4"
    Path("global.yaml").write_text(file.text.replace("error", "wran"))
    output = run("tenon config", status=1).replace(str(Path.cwd()), "/home/ada")
    reader.shows(message, output.removeprefix("tenon: "))


@runs("docs/vulkan-compute.md", "memory_limit")
def test_the_file_for_vulkan_computes_there(reader, blocks):
    need_built("lib/tenon/plugins/vulkan-compute.so")
    reader.configure(*blocks)
    assert '"backend":"vulkan-compute"' in "".join(run("tenon eval 'ones(3)' --json").split())


@runs("docs/cuda.md", "memory_limit")
def test_the_file_for_cuda_computes_on_the_double(reader, blocks, cuda_double):
    reader.configure(*blocks)
    assert '"backend":"cuda"' in "".join(run("tenon eval 'ones(3)' --json").split())
