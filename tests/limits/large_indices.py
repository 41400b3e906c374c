"""The limits that take files of 100 MB to reach."""

import itertools

import pytest
from forge import deflated_zeros, entry, npy, stored, write_npz, write_safetensors

MOST = 1_000_000
LARGEST = 100_000_000
ONE = b'"a":{"dtype":"U8","shape":[],"data_offsets":[0,1]}'


def check(capped, file, count, what):
    if count == MOST:
        assert capped("eval", "x", f"x={file}:a").out == "7\n"
    else:
        assert f"at most {MOST} {what}" in capped.error("eval", "x", f"x={file}:a")


@pytest.mark.parametrize("count", [MOST, MOST + 1])
def test_tensors(capped, count):
    write_safetensors({"a": entry()} | dict.fromkeys(range(count - 1), entry([0], (0, 0))))
    check(capped, "x.safetensors", count, "tensors")


@pytest.mark.parametrize("count", [MOST, MOST + 1, 7 * MOST])
def test_metadata(capped, count):
    keys = b",".join(b'"%d":""' % n for n in range(count))
    write_safetensors(b'{%s,"__metadata__":{%s}}' % (ONE, keys))
    check(capped, "x.safetensors", count, "keys of metadata")


@pytest.mark.parametrize("count", [MOST, MOST + 1])
def test_members(capped, count):
    others = (stored(b"%d" % n, b"") for n in range(count - 1))
    write_npz(itertools.chain([stored(b"a", npy())], others))
    check(capped, "x.npz", count, "members")


def test_the_largest_header(capped):
    start = b'{%s,"__metadata__":{"note":"' % ONE
    write_safetensors(start.ljust(LARGEST - 3, b"x") + b'"}}')
    assert capped("eval", "x", "x=x.safetensors").out == "7\n"


@pytest.mark.parametrize(
    ("start", "filler"), [(b"{", b"\n"), (b'{"', b"x"), (b'{"a":{"b":', b"["), (b'{"a":', b"1")]
)
def test_the_largest_header_that_is_not_json(capped, start, filler):
    write_safetensors(start.ljust(LARGEST, filler))
    error = capped.error("eval", "x", "x=x.safetensors")
    assert "the header is malformed" in error
    assert len(error) < 400


def test_a_large_file_may_unpack_to_a_hundred_times_its_size(capped):
    members = [stored(b"a", npy()), deflated_zeros(b"b", 17 * 2**30)]
    write_npz([*members, stored(b"c", bytes(170 * 10**6))])
    assert capped("eval", "x", "x=x.npz:a").out == "7\n"
    write_npz([*members, stored(b"c", bytes(160 * 10**6))])
    assert "100 times its size" in capped.error("eval", "x", "x=x.npz:a")
