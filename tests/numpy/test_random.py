"""Generators: NumPy's SeedSequence for the keys, and plugin.h's definition for the streams."""

import numpy as np
import pytest
from numpy.random import SeedSequence
from numpy.testing import assert_array_equal
from philox import WORD, blocks, philox, uniforms

SEEDS = [0, 1, 42, 2**32 - 1, 2**32, 0x0123_4567_89AB_CDEF, 2**64 - 1]

# The published test vectors of Philox4x32-10: counter, key, result.
KNOWN_ANSWERS = [
    ([0, 0, 0, 0], [0, 0], [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    ([WORD - 1] * 4, [WORD - 1] * 2, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    (
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        [0xA4093822, 0x299F31D0],
        [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ),
]


def normals(words, dtype):
    u, v = uniforms(words, dtype).astype(np.longdouble).reshape(-1, 2).T
    radius, angle = np.sqrt(-2 * np.log1p(-u)), 2 * np.arccos(np.longdouble(-1)) * v
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1).ravel().astype(dtype)


@pytest.mark.parametrize(("counter", "key", "words"), KNOWN_ANSWERS)
def test_philox_gives_its_known_answers(tenon, counter, key, words):
    assert philox(counter, key) == words
    state = np.array([*key, *counter[2:], counter[0] + WORD * counter[1]], np.uint64)
    for dtype in ("float32", "float64"):
        expected = uniforms(np.array(words, np.uint32), dtype)
        assert_array_equal(tenon.run("two_draws", "s", "x", s=state, x=expected)[0], expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_keys_are_those_of_seed_sequence(tenon, seed):
    assert_array_equal(tenon.run("rng", str(seed)), SeedSequence(seed).generate_state(4))
    children = [child.generate_state(4) for child in SeedSequence(seed).spawn(5)]
    assert_array_equal(tenon.run("spawn_rngs", str(seed), "5"), children)


@pytest.mark.parametrize("start", [0, WORD - 2, 2**64 - 2])
def test_a_draw_starts_at_the_block_after_the_last(tenon, start):
    state = np.array([*SeedSequence(7).generate_state(4).tolist(), start], np.uint64)
    expected = uniforms(blocks(SeedSequence(7), 8, start), "float32").reshape(2, 16)[:, :13]
    assert_array_equal(tenon.run("two_draws", "s", "x", s=state, x=expected[0]), expected)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_uniforms_and_normals_follow_the_stream(tenon, dtype):
    words = blocks(SeedSequence(3), 200)
    tenon.check(f"rand(rng(3), (7, 43), {dtype})", uniforms(words, dtype)[:301].reshape(7, 43))
    tenon.check(f"randn(rng(3), 301, {dtype})", normals(words, dtype)[:301], ulps=8, scale=4)


@pytest.mark.parametrize(("dtype", "part"), [("complex64", "float32"), ("complex128", "float64")])
def test_complex_normals_have_variance_one_in_all(tenon, dtype, part):
    expected = (normals(blocks(SeedSequence(3), 20), part) * 0.5**0.5).view(dtype)[:19]
    tenon.check(f"randn(rng(3), 19, {dtype})", expected, ulps=8, scale=4)


def test_each_row_comes_from_its_own_generator(tenon):
    rows = [normals(blocks(child, 3), "float64")[:5] for child in SeedSequence(9).spawn(11)]
    tenon.check("randn(spawn_rngs(9, 11), (11, 5))", np.array(rows), ulps=8, scale=4)


@pytest.mark.parametrize(("low", "high", "dtype"), [
    (0, 1, "int64"), (-3, 4, "int8"), (0, 256, "uint8"),
    (10**9, 3 * 10**9, "uint32"), (-(2**63), 2**63, "int64"), (5, 2**64 - 1, "uint64"),
])  # fmt: skip
def test_integers_scale_a_whole_block(tenon, low, high, dtype):
    numbers = [int.from_bytes(block.tobytes(), "little") for block in blocks(SeedSequence(5), 99)]
    expected = np.array([low + (number * (high - low) >> 128) for number in numbers], dtype)
    tenon.check(f"randint(rng(5), {low}, {high}, 99, {dtype})", expected)
