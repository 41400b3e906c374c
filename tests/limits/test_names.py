"""A name from a file never becomes a path, and stays text wherever it is shown."""

import json
import os
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from forge import entry, npy, stored, write_npz, write_safetensors

# Each with its spelling in a message.
NAMES = {
    "\x1b]0;title\x07\x1b[2J": r"\x1b]0;title\x07\x1b[2J",
    "\x9b2J\x7f": r"\xc2\x9b2J\x7f",
    "a\r\ntenon: done": r"a\x0d\x0atenon: done",
    "\u202efdp.exe\u2028": r"\xe2\x80\xaefdp.exe\xe2\x80\xa8",
    '"}, {"a\\': '"}, {"a\\',
    "{} {0} %s %n $(touch made)": "{} {0} %s %n $(touch made)",
    "größe 大": "größe 大",
}
each_name = pytest.mark.parametrize("name", NAMES, ids=ascii)


def assert_text(*outputs):
    for output in outputs:
        kinds = {unicodedata.category(c) for c in output.decode().replace("\n", "")}
        assert not kinds & {"Cc", "Cf", "Zl", "Zp"}, output


def message_of(tenon, *arguments):
    """It is the same in JSON and on the terminal."""
    process = tenon(*arguments, "--json", status=1)
    assert_text(process.stdout, process.stderr)
    message = json.loads(process.out)["error"]["message"]
    assert process.err == f"tenon: error: {message}\n"
    return message


def write_both(name):
    write_npz([stored(name.encode() + b".npy", npy())])
    write_safetensors({name: entry()})
    return ["x.npz", "x.safetensors"]


@each_name
def test_a_name_is_escaped_in_errors(tenon, name):
    for file in write_both(name):
        assert message_of(tenon, "eval", "x", f"x={file}:b").endswith(f"has '{NAMES[name]}'")
    write_npz([stored(name.encode(), npy((2,)))])
    assert f"tensor '{NAMES[name]}': " in message_of(tenon, "eval", "x", "x=x.npz")
    write_safetensors({"a": entry() | {"dtype": name}})
    assert f"no type for '{NAMES[name]}'" in message_of(tenon, "eval", "x", "x=x.safetensors")
    assert f"'{NAMES[name]}': No such file" in message_of(tenon, "eval", "x", f"x={name}")


@each_name
def test_a_name_is_kept_in_files_and_stays_text_in_json_and_traces(tenon, name):
    for file, load in zip(write_both(name), (np.load, safetensors.numpy.load_file), strict=True):
        flags = ["-o", f"{file}:{name}", "--trace", "t.json", "--explain", "--json"]
        process = tenon("eval", "x + 1", f"x={file}:{name}", *flags)
        assert dict(load(file)) == {name: 8}
        assert_text(process.stdout, process.stderr, Path("t.json").read_bytes())
        assert json.loads(process.out)["output"] == f"{file}:{name}"
        assert json.loads(Path("t.json").read_text())["traceEvents"][-1]["name"] == "add"
    assert sorted(os.listdir()) == ["t.json", "x.npz", "x.safetensors"]


@pytest.mark.parametrize("name", [b"\xff", b"a\xc2", b"\xc0\xaf", b"\xed\xa0\x80", b"\x9b2J"])
def test_a_name_that_is_not_utf8_is_refused(tenon, name):
    write_npz([stored(name, npy())])
    spelled = name.decode("ascii", "backslashreplace")
    assert message_of(tenon, "eval", "x", "x=x.npz").endswith(f"in UTF-8, got '{spelled}'")
    write_safetensors(b'{"%s": %s}' % (name, json.dumps(entry()).encode()))
    assert "JSON in UTF-8" in message_of(tenon, "eval", "x", "x=x.safetensors")


def test_a_long_name_is_cut_between_characters(tenon):
    for file in write_both("a" + "大" * 20_000):
        assert message_of(tenon, "eval", "x", f"x={file}:b").endswith("'a" + "大" * 40 + "...'")


@pytest.mark.parametrize("name", ["../outside", "{}/outside", "..\\outside", "a/../../outside"])
def test_a_name_reaches_no_other_file(tenon, tmp_path, monkeypatch, name):
    name = name.format(tmp_path)
    np.save("outside.npy", 1)
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    files = write_both(name)
    before = sorted(tmp_path.rglob("*"))
    for file in files:
        assert tenon("eval", "x", f"x={file}:{name}").out == "7\n"
    tenon("eval", "2", "-o", "x.safetensors:b")
    assert safetensors.numpy.load_file("x.safetensors") == {name: 7, "b": 2}
    assert sorted(tmp_path.rglob("*")) == before
    assert np.load(tmp_path / "outside.npy") == 1


@each_name
def test_a_found_configuration_cannot_drive_the_terminal(bare_tenon, name):
    def configure(key, value):
        params = json.dumps({key: value})
        Path("global.yaml").write_text(f"backend: {{name: cuda, params: {params}}}")

    configure("key", [name])
    process = bare_tenon("config", "--json")
    assert_text(process.stdout, bare_tenon("config").stdout)
    assert [name] in [setting["value"] for setting in json.loads(process.out)["settings"]]
    configure("threads", name)
    assert f"'{NAMES[name]}'" in message_of(bare_tenon, "config")
    if NAMES[name] != name:
        configure(name, 1)
        assert f"key of plain text, got '{NAMES[name]}'" in message_of(bare_tenon, "config")


def test_what_a_parser_quotes_stays_text(tenon):
    for text in (
        "einsum('\x1b\x9b', 1)",
        "zeros(1, '\x1b\x9b')",
        b"'\xff'+" + "'大'".encode() * 30,
    ):
        assert "^ column" in message_of(tenon, "eval", text)
    Path("global.yaml").write_bytes(b'backend: "\\\x1b"')
    assert r"\x1b" in message_of(tenon, "config")


def test_a_plugins_file_name_cannot_drive_the_terminal(bare_tenon):
    Path("folder").mkdir()
    Path("folder/a\x1b[2Jb\nfake: ready.so").write_text("junk")
    Path("named.yaml").write_text("plugins: {paths: [folder]}")
    process = bare_tenon("info", "--config", "named.yaml")
    assert r"a\x1b[2jb\x0afake: ready: rejected" in process.out
    assert "\x1b" not in process.out
    assert "\nfake" not in process.out
