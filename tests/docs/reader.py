"""Does with a code block what a reader of the manual would."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from blocks import SOURCE
from commands import script_of

BUILD = Path(os.environ.get("TENON_BUILD_DIR", SOURCE / "build"))


def need(present, what):
    """Only outside CI may a component be missing."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"it needs {what}")


def need_built(file):
    need((BUILD / file).exists(), f"{file} in the build")


def run(script, status=0):
    """What a shell script prints, on both streams."""
    process = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=3600,
    )
    assert process.returncode == status, f"{script}\n{process.stdout}"
    return process.stdout


def assert_shown(shown, output):
    """In what the manual shows, `...` stands for a part of a line, or alone for any lines."""
    lines = [
        r"(.*\n)*" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
        for line in shown.splitlines(keepends=True)
    ]
    assert re.fullmatch("".join(lines), output), f"the manual shows\n{shown}\nbut got\n{output}"


class Reader:
    def __init__(self):
        self.used = set()

    def take(self, block, language):
        assert block.language == language, block.place
        self.used.add(block)
        return block.text

    def shell(self, *blocks):
        """Runs `sh` blocks in one shell, which stops at the first failure."""
        for block in blocks:
            self.take(block, "sh")
        return run("".join(map(script_of, blocks)))

    def console(self, block):
        """Runs each command after a `$`, and compares its output with the lines that follow."""
        before, *steps = re.split(r"^\$ ", self.take(block, "console"), flags=re.MULTILINE)
        assert not before, block.place
        for step in steps:
            command, shown = step.split("\n", 1)
            assert_shown(shown, run(command))

    def shows(self, block, output):
        assert_shown(self.take(block, "text"), output)

    def python(self, *parts, ranks=None):
        """Runs `python` blocks as one program, with the test's own strings between them."""
        texts = [part if isinstance(part, str) else self.take(part, "python") for part in parts]
        Path("program.py").write_text("\n".join(texts))
        launcher = f"mpirun -n {ranks} " if ranks else ""
        return run(f"{launcher}{shlex.quote(sys.executable)} program.py")

    def configure(self, block):
        """Makes a `yaml` block the reader's global.yaml, and gives the settings that result."""
        Path("global.yaml").write_text(self.take(block, "yaml"))
        settings = json.loads(run("tenon config --json"))["settings"]
        return {setting["key"]: setting["value"] for setting in settings}
