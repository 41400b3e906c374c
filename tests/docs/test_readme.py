"""The three uses. `tools/run` itself is in test_building.py."""

from pathlib import Path

import numpy as np
from blocks import SOURCE, runs
from reader import need_built

SUNSPOTS = np.load(SOURCE / "sdk/examples/data/sunspots.npy")
CYCLES = np.argmax(abs(np.fft.rfft(SUNSPOTS - SUNSPOTS.mean())))


@runs("README.md", "new-plugin")
def test_a_backend_is_dropped_in(reader, blocks):
    reader.console(*blocks)


@runs("README.md", "on_fallback", "import tenon")
def test_yaml_moves_a_program_to_another_backend(reader, blocks):
    need_built("lib/tenon/plugins/vulkan-compute.so")
    settings, program = blocks
    assert reader.python(program) == f"{CYCLES} cycles, by cpu-tbb\n"
    assert reader.configure(settings)["routing.on_fallback"] == "error"
    output = reader.python(program)
    assert output == f"{CYCLES} cycles, by vulkan-compute\n"
    assert f"# {output}" in program.text


@runs("README.md", "int main", "./a.out")
def test_a_program_embeds_the_library(reader, blocks):
    program, session = blocks
    Path("sunspots.cpp").write_text(reader.take(program, "cpp"))
    reader.console(session)
