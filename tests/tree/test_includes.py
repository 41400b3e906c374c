"""Includes point one way, as docs/architecture.md says."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENON_BUILD_DIR", SOURCE / "build"))
# The stages of a backward pass are those of any other work, and primitives record themselves.
UPWARDS = {("autograd", "ops"), ("fusion", "autograd")}


def includes(folder):
    """Each file under a folder, with each path that it includes in quotes."""
    for file in sorted((SOURCE / folder).rglob("*.[ch]*")):
        if file.suffix in (".c", ".h", ".cpp", ".hpp"):
            for path in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
                yield file.relative_to(SOURCE), path


def depths():
    """The row of each stage in the manual's table."""
    section = (SOURCE / "docs/architecture.md").read_text().split("## The flow of a call")[1]
    rows = re.findall(r"^\| (`.+?`) \|", section.split("\n## ")[0], re.MULTILINE)
    return {stage: row for row, cell in enumerate(rows) for stage in re.findall(r"`(\w+)`", cell)}


def test_the_manual_places_every_folder_of_core():
    folders = {folder.name for folder in (SOURCE / "core").iterdir() if folder.is_dir()}
    assert set(depths()) == folders


def test_a_stage_includes_none_above_it():
    depth = depths()
    pairs = {(file.parts[1], path.split("/")[0]) for file, path in includes("core") if "/" in path}
    assert {(user, used) for user, used in pairs if depth[used] < depth[user]} == UPWARDS


@pytest.mark.parametrize("folder", ["core", "plugins", "sdk", "tools"])
def test_no_include_climbs_out_of_its_folder(folder):
    assert [(file, path) for file, path in includes(folder) if ".." in path or path[0] == "/"] == []


def test_plugins_and_the_sdk_are_compiled_without_the_host_in_sight():
    seen = set()
    for command in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(command["file"])
        tree = BUILD if file.is_relative_to(BUILD) else SOURCE
        if not any(file.is_relative_to(tree / folder) for folder in ("plugins", "sdk")):
            continue
        place = file.relative_to(tree).parts
        seen.add(place[0])
        allowed = (SOURCE / "sdk", SOURCE.joinpath(*place[:2]), BUILD)
        for word in shlex.split(command["command"]):
            folder = Path(word.removeprefix("-I")).resolve()
            if word.startswith("-I") and folder.is_relative_to(SOURCE):
                assert any(map(folder.is_relative_to, allowed)), f"{file} can see {folder}"
    assert "sdk" in seen
