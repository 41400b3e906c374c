"""A bad .dll is skipped with its reason, and all else works."""

import re
import shutil
import struct
from pathlib import Path

import pytest
from conftest import SOURCE


def drop_in(tenon, *options):
    file = tenon.plugins / "odd.dll"
    tenon.compile("-shared", "-s", SOURCE / "tests/windows/bad_plugin.c", *options, "-o", file)
    return file


def library(tenon, name, code, *others):
    Path("library.c").write_text(code)
    tenon.compile("-shared", "library.c", *others, "-o", name)
    return name


def assert_rejected(tenon, reason):
    listing = tenon.listing()
    assert listing["odd.dll"]["status"] == "rejected"
    assert re.search(reason, listing["odd.dll"]["reason"]), listing["odd.dll"]["reason"]
    assert listing["cpu-tbb.dll"]["status"] == "ready"


def patched(image, offset, value):
    """With a 16-bit field of the PE header changed."""
    start = struct.unpack_from("<I", image, 0x3C)[0] + offset
    return image[:start] + struct.pack("<H", value) + image[start + 2 :]


DAMAGE = {
    "empty": (lambda image: b"", "the file is empty"),
    "text": (lambda image: b"not a library\n" * 50, "no PE header"),
    "linux": (lambda image: Path("/bin/sh").read_bytes(), "no PE header"),
    "cut in the headers": (lambda image: image[:200], "truncated.* 200 bytes"),
    "cut in the code": (lambda image: image[:3000], "truncated.* 3000 bytes"),
    "32-bit": (lambda image: patched(image, 4, 0x14C), "expected 64-bit x86, got 32-bit x86"),
    "arm": (lambda image: patched(image, 4, 0xAA64), "expected 64-bit x86, got 64-bit Arm"),
    "program": (lambda image: patched(image, 22, 0x22), "link it with -shared"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_file_is_skipped(tenon, kind):
    damage, reason = DAMAGE[kind]
    file = drop_in(tenon)
    file.write_bytes(damage(file.read_bytes()))
    assert_rejected(tenon, reason)


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        ("-DAT_LOAD=crash()", r"it crashed \(access violation\) while loading"),
        ("-DAT_INIT=crash()", r"it crashed \(access violation\) while loading"),
        ("-DAT_INIT=exit(7)", "it exited with status 7 while loading"),
        ('-DAT_INIT=puts("passed");exit(0)', "it exited with status 0 while loading"),
        ("-DAT_LOAD=Sleep(INFINITE)", "it hung for 10 seconds while loading"),
        ("-DAT_INIT=return (void*)64", "wild pointer"),
        ("-Dtenon_plugin_init=another_name", "does not export tenon_plugin_init"),
    ],
)
def test_a_plugin_that_misbehaves_is_skipped(tenon, option, reason):
    drop_in(tenon, option)
    assert_rejected(tenon, reason)


def test_a_missing_library_is_named_and_is_never_taken_from_the_working_directory(tenon):
    inner = library(tenon, "inner.dll", "int deep(void) { return 1; }")
    outer = library(
        tenon, "outer.dll", "int deep(void); int helper(void) { return deep(); }", inner
    )
    drop_in(tenon, "-DAT_INIT=helper()", outer)
    assert_rejected(tenon, "it needs outer.dll, which was not found")
    shutil.copy(outer, tenon.plugins)
    assert_rejected(tenon, "it needs inner.dll, which was not found")
    shutil.copy(inner, tenon.plugins)
    assert tenon.listing()["odd.dll"]["status"] == "ready"


def test_a_plugin_that_passed_is_not_tried_again(tenon):
    drop_in(tenon, '-DAT_LOAD=FILE* log = fopen("loads", "a"); fputc(120, log); fclose(log)')
    assert tenon("eval", "1 + ones(1)").stderr == ""
    assert Path("loads").read_text() == "xx"
    tenon("eval", "1 + ones(1)")
    assert Path("loads").read_text() == "xxx"
    assert len(list(Path("cache 缓存/probed").iterdir())) == 2


def test_more_folders_are_separated_by_semicolons(tenon, monkeypatch):
    for name in ("один", "два"):
        Path(name).mkdir()
    drop_in(tenon).rename("два/odd.dll")
    monkeypatch.setenv("TENON_PLUGIN_PATH", "один;два")
    row = tenon.listing()["odd.dll"]
    assert row["status"] == "ready"
    assert row["path"].endswith("работа 📈\\два\\odd.dll")
