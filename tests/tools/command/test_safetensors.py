""".safetensors files, both ways with the format's own package, and those that lie."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from test_npy import DTYPES

if os.environ.get("CI") != "true":
    pytest.importorskip("safetensors", reason="tools/test installs safetensors and ml_dtypes")

from ml_dtypes import bfloat16
from safetensors import deserialize, safe_open
from safetensors.numpy import load_file, save_file


def handmade(header, data=b"", length=None):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return (len(text) if length is None else length).to_bytes(8, "little") + text + data


def entry(dtype="U8", shape=(2,), offsets=(0, 2), **more):
    return {"dtype": dtype, "shape": shape, "data_offsets": offsets, **more}


def one(data=b"\1\2", **fields):
    return handmade({"a": entry(**fields)}, data)


def test_every_type_and_shape_crosses_both_ways_aligned_and_with_metadata(tenon):
    random = np.random.default_rng(0)
    arrays = {"0-d": np.array(2.5), "empty": np.zeros((3, 0)), 'größe "\\\n': np.arange(3)}
    for dtype in [*DTYPES[:-1], bfloat16]:
        for shape in [(3,), (257, 257)]:  # One is read, and one is mapped.
            arrays[f"{np.dtype(dtype)} {shape}"] = random.uniform(0, 99, shape).astype(dtype)
    metadata = {"format": "pt", "заметка": 'a "b"\0\n', "": ""}
    save_file(arrays, "x.safetensors", metadata)
    tenon("eval", "int8(x)", "x=x.safetensors:0-d", "-o", "x.safetensors:new")
    save_file(arrays | {"new": np.array(2, np.int8)}, "expected.safetensors")

    content = Path("x.safetensors").read_bytes()
    assert dict(deserialize(content)) == dict(
        deserialize(Path("expected.safetensors").read_bytes())
    )
    assert safe_open("x.safetensors", "numpy").metadata() == metadata
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    assert start % 8 == 0
    assert all(header[name]["data_offsets"][0] % x.itemsize == 0 for name, x in arrays.items())


@pytest.mark.parametrize("dtype", [*DTYPES[:-1], bfloat16])
def test_each_type_has_the_values_that_the_package_wrote(tenon, dtype):
    array = np.array([0, 1.5, -2, 100]).astype(np.float32)
    array = (abs(array) if np.dtype(dtype).kind == "u" else array).astype(dtype)
    save_file({"a": array}, "x.safetensors")
    found = tenon.evaluate("complex128(a)", "a=x.safetensors:a")
    np.testing.assert_array_equal(found, array.astype(complex))


@pytest.mark.parametrize("view", ["x.T", "x[::-1, ::2]", "x[1:]", "x.reshape(2, -1)[:, ::-1]"])
@pytest.mark.parametrize("shape", [(2, 3), (1100, 1002)])
def test_a_view_is_saved_in_logical_order(tenon, view, shape):
    x = np.arange(np.prod(shape)).reshape(shape)
    tenon("eval", view, *tenon.inputs(x=x), "-o", "y.safetensors")
    np.testing.assert_array_equal(load_file("y.safetensors")["result"], eval(view), strict=True)


@pytest.mark.parametrize("padding", range(4))
@pytest.mark.parametrize("pairs", [1, 20_000])
def test_unaligned_data_loads_exactly_on_every_backend(tenon, padding, pairs):
    floats = np.tile(np.float32([1.5, -2]), pairs)
    header = {
        "a": entry("U8", [3], [0, 3]),
        "b": entry("F32", floats.shape, [3, 3 + floats.nbytes]),
    }
    text = json.dumps(header).encode() + b" " * padding
    Path("x.safetensors").write_bytes(handmade(text, b"\1\2\3" + floats.tobytes()))
    Path("global.yaml").write_text("routing: {on_fallback: error}")
    assert tenon("eval", "a", "a=x.safetensors:a").out == "[1 2 3]\n"
    for plugin in tenon.json("info")["plugins"]:
        if plugin["status"] == "ready":
            found = tenon.json("eval", "sum(b)", "b=x.safetensors:b", "--backend", plugin["name"])
            assert (found["value"], found["backend"]) == (-0.5 * pairs, plugin["name"])


def test_unknown_types_and_fields_spoil_no_other_tensor(tenon):
    header = {
        "__metadata__": None,
        "a": entry(offsets=[2, 4], more={"shape": [[None, -1.5]]}),
        "b": entry("F8_E4M3"),
    }
    Path("x.safetensors").write_bytes(handmade(header, b"\0\0\1\2"))
    assert tenon("eval", "a", "a=x.safetensors:a").out == "[1 2]\n"
    assert "no type for 'F8_E4M3'" in tenon.error("eval", "b", "b=x.safetensors:b")


ENTRY = json.dumps(entry()).encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (one()[:20], "truncated within its header"),
        (one()[:-1], "truncated: expected 2 bytes of data, got 1"),
        (one() + b"\0", "longer than its header says"),
        (handmade({}, length=2**64 - 1), "header of at most 100000000 bytes"),
        (handmade({}, length=int.from_bytes(b"PK\3\4", "little")), "within its header"),
        (handmade({}), "the file has none"),
        (handmade([]), "expected an object, got a list"),
        (handmade(b'{"a"'), "stops being JSON"),
        (handmade(b"{} x"), "stops being JSON"),
        (handmade(b'{"\xff": 1}'), "UTF-8"),
        (handmade(b"{}\0x"), "NUL"),
        (handmade(b'{"a": {"more": ' + b"[" * 10**6), "stops being JSON"),
        (handmade(b'{"a": %s, "a": %s}' % (ENTRY, ENTRY), b"12"), "two tensors are named 'a'"),
        (handmade(b'{"a": {"dtype": "U8", "dtype": "I8"}}'), "'dtype' is there twice"),
        (handmade(b'{"__metadata__": {}, "__metadata__": {}}'), "it is there twice"),
        (handmade({"__metadata__": {"epoch": 3}}), "expected a string for 'epoch', got 3"),
        (handmade({"\033[2J": 1}), "at '\\x1b[2J': expected an object"),
        (handmade({"a": {"dtype": "U8", "shape": []}}), "lacks the key 'data_offsets'"),
        (handmade({"a": entry(), "b": entry(offsets=[1, 3])}, b"123"), "'b': it overlaps"),
        (one(b"123", offsets=[1, 3]), "leaves a gap"),
        (one(offsets=[2, 0]), "a begin and an end"),
        (one(offsets=[0]), "a begin and an end"),
        (one(offsets=[2**64 - 2, 2**64]), "from 0 to 2^63 - 1 in 'data_offsets'"),
        (one(shape=[2**62], offsets=[0, 2**62]), "truncated"),
        (one(shape=[3]), "expected 3 bytes for uint8 (3,), but its offsets span 2"),
        (one(b"", shape=[2**32, 2**32], offsets=[0, 0]), "overflows"),
        (one(shape=[-2]), "got -2"),
        (one(shape=[2.0]), "got '2.0'"),
        (one(shape=[[2]]), "got a list"),
        (one(shape=2), "expected a list for 'shape'"),
        (one(shape=[1] * 32 + [2]), "at most 32"),
        (one(dtype="BOOL"), "bools of 0 or 1, got 2 at element 1"),
        (one(bytes(99_999) + b"\7", dtype="BOOL", shape=[10**5], offsets=[0, 10**5]), "got 7"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tenon, content, message):
    Path("in.safetensors").write_bytes(content)
    error = tenon.error("eval", "a", "a=in.safetensors:a")
    assert "load: 'in.safetensors'" in error
    assert message in error
