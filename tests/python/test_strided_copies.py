"""Copies of short rows and of spaced elements, which cpu-tbb moves in larger pieces."""

import numpy as np
import pytest
from agreement import assert_same

import tenon


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64", "complex128"])
def test_short_rows_are_copied_and_their_neighbours_left(dtype):
    for width in [*range(2, 19), 31, 32, 33, 63, 64, 65, 127, 128]:
        source = np.random.default_rng(width).integers(1, 100, (9, 3, width + 2)).astype(dtype)
        expected = np.zeros((9, 4, width + 3), dtype)
        got = tenon.array(expected)
        expected[:, 1:, 2:-1] = source[::-1, :, 1:-1]
        got[:, 1:, 2:-1] = tenon.array(source)[::-1, :, 1:-1]
        assert_same(got, expected)
        expected[..., :width] += source[0, 0, :width]
        got[..., :width] += tenon.array(source)[0, 0, :width]
        assert_same(got, expected)


@pytest.mark.parametrize("step", [2, 3, -1, -2])
def test_spaced_elements_are_gathered(step):
    for length in range(24):
        source = np.arange(length, dtype=float)
        assert_same(tenon.array(source)[::step].copy(), source[::step])
