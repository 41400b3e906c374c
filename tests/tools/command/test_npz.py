""".npz files, both ways with NumPy, and those that are damaged or lie."""

import io
import os
import resource
import struct
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest
from test_npy import DTYPES, claiming, handmade, listing, npy

STORED, DEFLATED = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
# Where each field lies in a directory entry.
FIELDS = {"flags": 8, "crc": 16, "packed": 20, "size": 24, "offset": 42}


def zipped(*members, method=STORED, comment=b""):
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(stream, "w", method) as file:
        file.comment = comment
        for name, content in members:
            file.writestr(name, content)
    return stream.getvalue()


def one(content=None, method=STORED):
    return zipped(("a.npy", content or npy(np.arange(100))), method=method)


def patched(content, at, value):
    return content[:at] + value + content[at:][len(value) :]


def lying(content, **fields):
    """With other values in the last entry of the directory."""
    for field, value in fields.items():
        packed = struct.pack("<H" if field == "flags" else "<I", value)
        content = patched(content, content.rindex(b"PK\1\2") + FIELDS[field], packed)
    return content


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name, array in expected.items():
        native = np.array(array, array.dtype.newbyteorder("="), order="C")
        np.testing.assert_array_equal(found[name], native, strict=True)


@pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("flags", [[], ["--compress"]])
def test_every_type_order_and_shape_crosses_both_ways(tenon, savez, flags):
    random = np.random.default_rng(0)
    arrays = {"large": random.normal(size=(700, 800)), "zeros": np.zeros(1 << 20)}
    for dtype in DTYPES:
        array = random.integers(0, 100, (2, 3, 4)).astype(dtype)
        arrays[dtype] = array
        arrays[f"swapped {dtype}"] = np.asfortranarray(array, array.dtype.newbyteorder())
    arrays |= {
        "0-d": np.array(2.5),
        "empty": np.zeros((3, 0)),
        "größe/a:b": np.arange(3),
        "": array,
    }
    savez("x.npz", **arrays)
    tenon("eval", "-x", "x=x.npz:größe/a:b", "-o", "x.npz:new", *flags)
    assert_same(np.load("x.npz"), arrays | {"new": -np.arange(3)})
    methods = {member.compress_type for member in zipfile.ZipFile("x.npz").infolist()}
    assert methods == {DEFLATED if flags else STORED}


@pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
def test_a_member_is_found_behind_others_that_are_not_read(tenon, savez):
    savez("x.npz", a=np.zeros(10000), objects=[None], b=[7, 8])
    assert tenon("eval", "b", "b=x.npz:b").out == "[7 8]\n"


def test_zip64_directories_load(tenon, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 16)
    np.savez("x.npz", a=[1, 2], b=[3, 4, 5])
    assert b"PK\6\6" in Path("x.npz").read_bytes()
    assert tenon("eval", "b", "b=x.npz:b").out == "[3 4 5]\n"


def test_other_writers_comments_folders_and_bare_names_load(tenon):
    content = zipped(("d/", b""), ("d/a", npy([1])), comment=b"PK\5\6" + b"x" * 99)
    Path("x.npz").write_bytes(content)
    assert tenon("eval", "a", "a=x.npz").out == "[1]\n"


@pytest.mark.parametrize("flags", [[], ["--compress"]])
def test_a_pipe_gets_the_sizes_after_the_data_and_a_file_before(tenon, flags):
    os.symlink("/dev/stdout", "pipe.npz")
    content = tenon("eval", "arange(5)", "-o", "pipe.npz", *flags).stdout
    assert_same(np.load(io.BytesIO(content)), {"result": np.arange(5)})
    Path("piped.npz").write_bytes(content)
    tenon("eval", "x", "x=piped.npz", "-o", "x.npz", *flags)
    member = zipfile.ZipFile("x.npz").getinfo("result.npy")
    facts = (member.CRC, member.compress_size, member.file_size)
    assert b"PK\7\10" + struct.pack("<IQQ", *facts) in content
    assert struct.unpack_from("<14xI26xQQ", Path("x.npz").read_bytes()) == (facts[0], *facts[:0:-1])


def test_a_key_replaces_one_tensor_and_no_key_the_file(tenon):
    np.savez("x.npz", a=[1], b=[2], c=[3])
    assert "a name to pick one; the file has 'a', 'b', 'c'" in tenon.error("eval", "x", "x=x.npz")
    assert "no tensor is named 'd'; the file has 'a'" in tenon.error("eval", "x", "x=x.npz:d")
    tenon("eval", "b * 10", "b=x.npz:b", "-o", "x.npz:b")
    assert_same(np.load("x.npz"), {"a": np.array([1]), "b": np.array([20]), "c": np.array([3])})
    tenon("eval", "b", "b=x.npz:b", "-o", "x.npz")
    assert_same(np.load("x.npz"), {"result": np.array([20])})


def test_paths_may_hold_colons_and_have_any_ending(tenon):
    Path("12:00.data").write_bytes(zipped(("a:b.npy", npy([1]))))
    Path("x.npz:a").write_bytes(npy([2]))
    assert tenon("eval", "a + b", "a=12:00.data:a:b", "b=x.npz:a").out == "[3]\n"
    assert "'absent.npz': No such file" in tenon.error("eval", "a", "a=absent.npz:a")
    assert "got an .npy file" in tenon.error("eval", "a", "a=x.npz:a:a")
    os.mkfifo("pipe.npz")
    assert "a pipe" in tenon.error("eval", "a", "a=pipe.npz:a")


def test_a_name_never_becomes_a_path(tenon):
    Path("x.npz").write_bytes(zipped(("../up.npy", npy([1]))))
    assert tenon("eval", "a", "a=x.npz:../up").out == "[1]\n"
    for name in ("../up", "a/../../up", "..\\up"):
        assert "'../'" in tenon.error("eval", "1", "-o", f"y.npz:{name}")
    assert listing() == ["x.npz"]


TWO = zipped(("b.npy", npy([1])), ("a.npy", npy([2])))
LONGER = claiming((1000,))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "an empty file"),
        (b"1.0, 2.0, 3.0\n", "begins with '1.0, 2.0, 3.0\\x0a'"),
        (zipped(), "the file has none"),
        (one()[:-1], "truncated"),
        (one()[:500], "truncated"),
        (one()[:50] + one()[51:], "not where the end of the file says"),
        (patched(one(), -18, b"\1"), "split"),
        (patched(one(), -12, b"\2"), "expected 2 members, got 1"),
        (patched(one(), 300, b"\xff"), "expected CRC"),
        (patched(one(), 30, b"b"), "disagrees with the directory"),
        (patched(one(), 28, b"\1"), "disagrees with the directory"),
        (patched(one(method=DEFLATED), 35, b"\xff"), "deflated data is damaged"),
        (lying(one(method=DEFLATED), crc=1), "expected CRC 00000001"),
        (lying(one(method=DEFLATED), packed=150), "ends too soon"),
        (lying(one(method=DEFLATED), size=2**31), "cannot unpack to the declared"),
        (lying(one(LONGER, DEFLATED), size=len(LONGER) + 7992), f"unpacks to {len(LONGER)} bytes"),
        (lying(one(npy([1]) + bytes(10**6), DEFLATED), size=136), "more than the declared 136"),
        (lying(one(), size=5), "cannot unpack to the declared 5"),
        (lying(one(), size=2**32 - 2, packed=2**32 - 2), "overlaps"),
        (lying(one(), flags=1), "encrypted"),
        (lying(TWO, offset=0), "overlaps"),
        (lying(TWO, offset=2**32 - 1), "overlaps"),
        (one(method=zipfile.ZIP_BZIP2), "zip method 12"),
        (zipped(("a.npy", npy([1])), ("a.npy", npy([2]))), "two tensors are named 'a'"),
        (zipped(("a.npy", npy([1])), ("a", npy([2]))), "two tensors are named 'a'"),
        (one().replace(b"a.npy", b"\xff.npy"), "UTF-8, got '\\xff.npy'"),
        (one(b"some text"), "does not begin with"),
        (one(npy([None])), "Python objects"),
        (one(claiming((2**50,))), "truncated"),
        (one(npy([1]) + b"\0"), "longer than its header says"),
        (
            one(handmade("{'descr': '|b1', 'fortran_order': False, 'shape': (2,)}", b"\1\2")),
            "tensor 'a': expected bools of 0 or 1, got 2 at element 1",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tenon, content, message):
    Path("in.npz").write_bytes(content)
    error = tenon.error("eval", "a", "a=in.npz:a")
    assert "load: 'in.npz'" in error
    assert message in error


@pytest.mark.parametrize("name", ["x.npz", "x.safetensors"])
def test_a_save_that_fails_leaves_the_older_file(tenon, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    Path(name).write_bytes(b"older")
    assert "too large" in tenon.error("eval", "ones(9999)", "-o", name, preexec_fn=limit_file_size)
    assert "begins with 'older'" in tenon.error("eval", "1", "-o", f"{name}:a")
    lacking = "bfloat16" if name == "x.npz" else "complex128"
    assert f"has no {lacking}" in tenon.error("eval", f"ones(2, {lacking})", "-o", name)
    assert listing() == [name]
    assert Path(name).read_bytes() == b"older"
