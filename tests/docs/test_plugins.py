"""The guide to plugins, and the README of a new one."""

import re
from pathlib import Path

import numpy as np
import pytest
from blocks import FENCED, runs
from reader import run

TEMPLATE = "sdk/template/README.md"


@runs(
    "docs/plugins.md",
    *("tenon_plugin_init", "prefix=", "new-plugin", "cmake", "running.cpp", "TENON_PLUGIN_PATH"),
)
def test_the_guide(reader, blocks):
    code, *commands = blocks
    Path("running.cpp").write_text(reader.take(code, "cpp"))
    output = reader.shell(*commands)
    for line in (
        r"mine: ready",
        r"by kernel: abs [1-9]\d*\n(.+\n)*\nPASSED",
        r"by kernel: scan [1-9]\d*\n(.+\n)*\nPASSED",
        r"abs .* mine \(cpu\)",
        r"sum .* cpu-tbb \(cpu\)",
        r"cumsum .* running \(cpu\)",
        r"running .*it only adds",
        re.escape(str(np.cumprod(np.cumsum([1.0, 2, 3, 4])))),
        r"matmul .* eigen \(cpu\)",
        r"sqrt, sum .* queued \(queued:0\)",
    ):
        assert re.search(line, output), output


@pytest.mark.parametrize(
    "way",
    [pytest.param(way, marks=runs(TEMPLATE, "prefix=", way, "--explain")) for way in ("cc ", "-B")],
)
def test_each_way_in_the_template_installs_it(reader, blocks, way, monkeypatch):
    tree = Path("build").rename("moved tree").resolve()
    run("'moved tree/bin/tenon' new-plugin install 'a project'")
    monkeypatch.chdir("a project")
    # It runs the blocks as `new-plugin` has filled them in.
    written = [match[3] for match in FENCED.finditer(Path("README.md").read_text())]
    patterns = [re.sub(r"@[A-Z]+@", ".+", re.escape(reader.take(each, "sh"))) for each in blocks]
    script = [next(text for text in written if re.fullmatch(each, text)) for each in patterns]
    output = run("".join(script))
    assert "install: ready" in output
    assert re.search(r"abs +float64 \(5,\) +install \(cpu\)", output)
    assert (tree / "lib/tenon/plugins/install.so").is_file()
