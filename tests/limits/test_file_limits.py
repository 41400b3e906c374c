"""What docs/limits.md says of files: at a limit they load, and past it they are refused."""

import os
import struct
from pathlib import Path

import numpy as np
from forge import deflated_zeros, entry, npy, stored, write_npz, write_safetensors

GIB = 2**30


def test_npy_header(capped):
    Path("x.npy").write_bytes(npy(header_bytes=65_535))
    assert capped("eval", "x", "x=x.npy").out == "7\n"
    Path("x.npy").write_bytes(npy(header_bytes=65_536))
    assert "header of at most 65535 bytes, got 65536" in capped.error("eval", "x", "x=x.npy")
    write_npz([stored(b"a", b"\x93NUMPY\2\0\xff\xff\xff\xff")])
    assert "at most 65535 bytes, got 4294967295" in capped.error("eval", "x", "x=x.npz")


def test_rank(capped):
    for rank in (32, 33, 20_000):
        Path("x.npy").write_bytes(npy((1,) * rank))
        write_npz([stored(b"a", npy((1,) * rank))])
        write_safetensors({"a": entry((1,) * rank)})
        for file in ("x.npy", "x.npz", "x.safetensors"):
            if rank == 32:
                assert capped("eval", "x.ndim", f"x={file}").out == "32\n"
            else:
                assert "expected at most 32" in capped.error("eval", "x", f"x={file}")


def test_index_size(capped):
    size = 100_000_001
    Path("x.safetensors").write_bytes(struct.pack("<Q", size) + b"{")
    os.truncate("x.safetensors", 8 + size)
    with open("x.npz", "wb") as file:
        file.write(b"PK")
        file.seek(size)
        file.write(b"PK\5\6" + struct.pack("<8xII2x", size, 0))
    for file in ("x.npz", "x.safetensors"):
        assert f"at most 100000000 bytes, got {size}" in capped.error("eval", "x", f"x={file}")


def test_a_size_is_believed_only_as_far_as_the_file_bears_it_out(capped):
    lie = npy((2**40,))
    Path("x.npy").write_bytes(lie)
    write_npz([stored(b"a", lie)])
    write_safetensors({"a": entry((2**40,), (0, 2**40))})
    for file in ("x.npy", "x.npz", "x.safetensors", "/dev/stdin"):
        assert "truncated" in capped.error("eval", "x", f"x={file}", input=lie)


def test_unpacked_size(capped):
    small = stored(b"small", npy())
    halves = [deflated_zeros(b"a", 8 * GIB), deflated_zeros(b"b", 8 * GIB - len(npy()))]
    write_npz([small, *halves])
    assert capped("eval", "x", "x=x.npz:small").out == "7\n"
    error = capped.json("eval", "x", "x=x.npz:a", status=1)["error"]
    assert error["kind"] == "out_of_memory"
    assert f"load: 'x.npz': tensor 'a': allocating {8 * GIB - 128} bytes" in error["message"]

    write_npz([small, *halves, stored(b"more", b"1")])
    message = f"at most 16 GiB or 100 times its size, got {16 * GIB + 1} bytes"
    assert message in capped.error("eval", "x", "x=x.npz:small")


def test_what_deflates_best_still_loads(capped):
    np.savez_compressed("x.npz", a=np.zeros(2**25, "u1"))
    assert Path("x.npz").stat().st_size < 2**25 / 1000
    assert capped("eval", "x.size + x[-1].astype(int)", "x=x.npz").out == f"{2**25}\n"


def test_nesting_in_a_field_that_is_ignored_takes_no_stack(capped):
    nest = b"[" * 10**6 + b"]" * 10**6
    write_safetensors(
        b'{"a": {"dtype": "U8", "shape": [], "data_offsets": [0, 1], "b": %s}}' % nest
    )
    assert capped("eval", "x", "x=x.safetensors").out == "7\n"
