""".npy files that NumPy wrote, files that are wrong, and how output reaches the disk."""

import io
import os
import resource
from pathlib import Path

import numpy as np
import pytest

DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
COPY = ["eval", "x", "x=in.npy", "-o", "out.npy"]


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asarray(array), version)
    return stream.getvalue()


def handmade(dictionary, data=b""):
    return b"\x93NUMPY\x01\x00" + len(dictionary).to_bytes(2, "little") + dictionary.encode() + data


def claiming(shape):
    return handmade(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}", bytes(8))


def copied(tenon, content):
    Path("in.npy").write_bytes(content)
    tenon(*COPY)
    return Path("out.npy").read_bytes()


def listing():
    return sorted(os.listdir())


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_order_loads_and_saves_as_numpy_would(tenon, dtype):
    array = np.arange(24).reshape(2, 3, 4).astype(dtype)
    if array.dtype.kind == "c":
        array *= 1 - 2j
    swapped = np.asfortranarray(array.astype(array.dtype.newbyteorder()))
    assert copied(tenon, npy(array)) == npy(array)
    assert copied(tenon, npy(swapped)) == npy(array)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,) * 32, (123456,)])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version_and_edge_shape_loads(tenon, shape, version):
    array = np.random.default_rng(0).standard_normal(shape)
    assert copied(tenon, npy(array, version)) == npy(array)


def test_other_writers_headers_and_bools_load(tenon):
    content = handmade('{"shape":(3L,),"fortran_order":False,"descr":"b1"}', b"\x00\x02\xff")
    assert copied(tenon, content) == npy([False, True, True])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"1.0, 2.0\n", "does not begin with"),
        (b"PK\x03\x04 and so on", ".npz"),
        (b"\x93NU", "truncated"),
        (npy([1.0])[:40], "truncated within its header"),
        (npy([1.0, 2.0])[:-1], "expected 16 bytes of data for float64 (2,), got 15"),
        (npy([1.0]) + b"\0", "longer than its header says"),
        (b"\x93NUMPY\x04\x00", "got 4.0"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "header of at most"),
        (npy([None]), "Python objects"),
        (npy(["a"]), "strings"),
        (npy(np.zeros(1, "M8[s]")), "dates"),
        (npy(np.zeros(1, "i4,f8")), "structured"),
        (claiming((2**50,)), "truncated"),
        (claiming((2**32, 2**32)), "overflows"),
        (claiming((2**64,)), "a length"),
        (claiming((-1,)), "a length"),
        (claiming((1,) * 33), "at most 32 axes"),
        (claiming("(1,), 'shape': (1,)"), "repeated key"),
        (handmade("{'descr': '<f8', 'shape': ()}"), "lacks the key 'fortran_order'"),
        (handmade("{'descr"), "malformed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tenon, content, message):
    Path("in.npy").write_bytes(content)
    error = tenon.error(*COPY)
    assert "load: 'in.npy'" in error
    assert message in error
    assert listing() == ["in.npy"]


def test_what_is_not_a_file_is_named_as_such(tenon):
    assert "No such file" in tenon.error("eval", "x", "x=absent.npy")
    assert "directory" in tenon.error("eval", "x", "x=.")
    assert "directory" in tenon.error("eval", "1", "-o", ".")
    assert "save: 'absent/out.npy': No such file" in tenon.error(
        "eval", "1", "-o", "absent/out.npy"
    )


def test_pipes_carry_tensors_in_and_out(tenon):
    array = np.arange(300_000.0)
    arguments = ["eval", "x", "x=/dev/stdin", "-o", "/dev/stdout"]
    assert tenon(*arguments, input=npy(array)).stdout == npy(array)
    assert "truncated" in tenon.error(*arguments, input=claiming((2**50,)))


def test_bfloat16_is_refused_with_advice(tenon):
    assert "float32" in tenon.error("eval", "ones(2, bfloat16)", "-o", "out.npy")
    assert listing() == []


def test_a_write_that_fails_midway_leaves_only_the_older_file(tenon):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    Path("old.npy").write_bytes(b"older")
    for name in ("old.npy", "new.npy"):
        error = tenon.error("eval", "ones(9999)", "-o", name, preexec_fn=limit_file_size)
        assert f"save: '{name}': File too large" in error
    assert listing() == ["old.npy"]
    assert Path("old.npy").read_bytes() == b"older"


def test_an_input_may_be_the_output(tenon):
    tenon("eval", "x[::-1]", *tenon.inputs(x=np.arange(5)), "-o", "x.npy")
    assert Path("x.npy").read_bytes() == npy([4, 3, 2, 1, 0])


def test_saving_keeps_links_and_permissions(tenon):
    target = Path("folder/target.npy")
    target.parent.mkdir()
    Path("folder/link.npy").symlink_to("target.npy")
    tenon("eval", "1", "-o", "folder/link.npy", umask=0o027)
    assert target.stat().st_mode & 0o777 == 0o640
    target.chmod(0o604)
    tenon("eval", "2", "-o", "folder/link.npy")
    assert target.stat().st_mode & 0o777 == 0o604
    assert Path("folder/link.npy").is_symlink()
    assert np.load(target) == 2

    Path("loop.npy").symlink_to("loop.npy")
    assert "symbolic links" in tenon.error("eval", "1", "-o", "loop.npy")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
def test_a_read_only_file_is_not_replaced(tenon):
    Path("out.npy").touch(0o444)
    assert "Permission denied" in tenon.error("eval", "1", "-o", "out.npy")
