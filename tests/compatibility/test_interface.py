"""Symbols, layouts and numbers are those that each release recorded."""

import hashlib
import os
import re
from pathlib import Path

import interface
import pytest

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*.[0-9]*"))
# Of every file in a release's folder. Whoever would change one has broken a promise.
DIGESTS = {"1.0": "1f864fad496e445129a5c9ff89bca1d7ade57aa0a0707bcd28c5fa7d96c6e151"}


def minor_version():
    text = (interface.HEADERS / "tenon/version.h").read_text()
    return ".".join(re.findall(r"#define TENON_VERSION_(?:MAJOR|MINOR) (\d+)", text))


@pytest.mark.parametrize("part", interface.PARTS)
def test_nothing_changes_and_only_a_new_minor_version_adds(part):
    if "mpi" in part and not (interface.BUILD / "lib/libtenon_mpi.so").exists():
        assert os.environ.get("CI") != "true", "libtenon_mpi was not built"
        pytest.skip("libtenon_mpi was not built, for want of MPI")
    present = interface.PARTS[part]()
    for release in RELEASES:
        promised = set((release / f"{part}.txt").read_text().splitlines())
        assert sorted(promised - present) == [], f"these of {release.name} are gone or changed"
        if release.name == minor_version():
            assert sorted(present - promised) == [], "to add these, raise the minor version"


@pytest.mark.parametrize("name", sorted({*DIGESTS, *(release.name for release in RELEASES)}))
def test_what_a_release_left_here_is_untouched(name):
    folder = Path(__file__).parent / name
    digest = hashlib.sha256()
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        digest.update(bytes(file.relative_to(folder)) + file.read_bytes())
    assert digest.hexdigest() == DIGESTS.get(name)
