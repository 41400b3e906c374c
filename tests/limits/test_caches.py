"""The verdicts on plugins and the tuned profile are private, and checked before use."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

WORK = ["eval", "sum(ones(20000))", "--explain"]


@pytest.fixture
def cached(bare_tenon, tenon, monkeypatch, tmp_path):
    """A command whose one plugin has memory of its own. Each trial adds a line to `trials`."""
    plugin = tenon.tree / "examples/plugins/queued.so"
    if not plugin.exists():
        pytest.skip("the examples were not built")
    shutil.copy(plugin, bare_tenon.tree / "lib/tenon/plugins")
    probe = bare_tenon.tree / "lib/tenon/tenon-probe"
    real = probe.rename(probe.with_name("real-probe"))
    probe.write_text(f'#!/bin/sh\necho >> "{tmp_path}/trials"\nexec "{real}" "$@"\n')
    probe.chmod(0o700)
    monkeypatch.setenv("TENON_CACHE_DIR", "new/cache")
    usual = os.umask(0)
    yield bare_tenon
    os.umask(usual)


def trials():
    return len(Path("trials").read_text())


def tune(tenon):
    tenon("tune", "--elements", "16", "--backend", "queued")
    return Path("new/cache/profile.json")


def uses_profile(tenon):
    process = tenon(*WORK)
    assert process.out == "20000.0\n"
    return "by the profile" in process.err


def spoil(file, how):
    content = file.read_bytes()
    if how == "owner":
        if os.geteuid() != 0:
            pytest.skip("only root can give a file away")
        os.chown(file, 12345, -1)
    elif how in ("group", "others"):
        file.chmod(0o620 if how == "group" else 0o602)
    elif how == "link":
        file.symlink_to(file.rename("elsewhere").absolute())
    elif how == "pipe":
        file.unlink()
        os.mkfifo(file)
    elif how == "huge":
        os.truncate(file, 2**32)
    else:
        file.write_bytes({"cut": content[:-9], "empty": b"", "garbled": content[::-1]}[how])


CAUSES = {
    "owner": "belongs to another user",
    "group": "other users can write to it",
    "others": "other users can write to it",
    "link": "is a symbolic link",
    "pipe": "is not a regular file",
    "huge": "is too large",
    "cut": "is damaged",
    "empty": "is damaged",
    "garbled": "is damaged",
}


def test_all_of_it_is_private_whatever_the_umask(cached):
    tune(cached)
    made = [Path("new"), *Path("new").rglob("*")]
    assert sorted(path.stat().st_mode & 0o777 for path in made) == [0o600] * 2 + [0o700] * 3


@pytest.mark.parametrize("how", CAUSES)
def test_a_doubtful_verdict_costs_another_trial(cached, how):
    cached(*WORK)
    (note,) = Path("new/cache/probed").iterdir()
    spoil(note, how)
    for _ in range(2):
        cached(*WORK)
        assert trials() == 2


@pytest.mark.parametrize("how", CAUSES)
def test_a_doubtful_profile_is_set_aside_until_the_next_tuning(cached, how):
    spoil(tune(cached), how)
    log = cached(*WORK).err
    assert CAUSES[how] in log
    assert "by the profile" not in log
    tune(cached)
    assert uses_profile(cached)


def test_nothing_is_written_through_a_link(cached):
    Path("new/cache").mkdir(parents=True)
    Path("folder").mkdir()
    Path("file").write_text("precious")
    Path("new/cache/probed").symlink_to("../../folder")
    Path("new/cache/profile.json").symlink_to("../../file")
    tune(cached)
    assert (os.listdir("folder"), Path("file").read_text()) == ([], "precious")
    assert uses_profile(cached)


def test_processes_that_share_a_cache_see_whole_entries_or_none(cached):
    tuning = ["tune", "--elements", "16", "--backend", "queued"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([cached.program, *tuning], **pipes) for _ in range(3)]
    while any(writer.poll() is None for writer in writers):
        assert "is ignored" not in cached(*WORK).err
    for writer in writers:
        assert "is ignored" not in writer.communicate()[1]
        assert writer.returncode == 0
    before = trials()
    assert uses_profile(cached)
    assert trials() == before
    assert len([path for path in Path("new").rglob("*") if path.is_file()]) == 2
