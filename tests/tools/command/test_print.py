"""Printing, against NumPy's `str`."""

import numpy as np
import pytest

NAN, INF = np.nan, np.inf
FLOATS = [
    [0.0, -0.0],
    [1.5, -20.25, 3.0],
    [0.1, 1 / 3, 0.999999999],
    [1.0, 1000.0],
    [1.0, 1001.0],
    [1e-4, 2e-4],
    [9e-5, 0.0],
    [999.0, 500.0],
    [65504.0, 0.3, 2.0**-24],
    [NAN, INF],
    [NAN, -INF, 1.0],
    [-NAN, INF, 1e-7, -0.25],
]
WIDE_FLOATS = [[999999.0], [1e6], [99999999.0], [1e8], [1e-300, 1e5], [5e-324, 1.7e308]]
LONE = [0.0, -0.0, 1.0, 0.1, 1e-4, 9e-5, 999.0, 1e3, 1e6, 1e15, 1e16, -1.5e20, NAN, -INF]


def check(tenon, array):
    assert tenon("eval", "x", *tenon.inputs(x=array)).out == str(array) + "\n"


def converted(values, dtype):
    with np.errstate(over="ignore"):
        return np.array(values).astype(dtype)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_floats_share_a_notation_and_line_up(tenon, dtype):
    for values in FLOATS + WIDE_FLOATS:
        check(tenon, converted(values, dtype))


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_parts_line_up_separately(tenon, dtype):
    for real, imaginary in zip(FLOATS, FLOATS[1:] + FLOATS[:1], strict=True):
        check(tenon, converted([complex(a, b) for a in real for b in imaginary], dtype))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_a_lone_float_has_its_shortest_digits(tenon, dtype):
    for value in [*LONE, 2.0**-6, 2.0**-14]:
        check(tenon, converted(value, dtype))


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_a_lone_complex_number_prints_as_in_python(tenon, dtype):
    for parts in [*zip(LONE, LONE[::-1], strict=True), (0, 0), (0, -2), (0, NAN), (1, -0.0)]:
        check(tenon, converted(complex(*parts), dtype))


@pytest.mark.parametrize(
    "values",
    [True, [True], [[True, False]], -5, [-100, 7], [2**64 - 1, 2**63], [-(2**63)], [[], []]],
)
def test_bools_and_integers_are_padded(tenon, values):
    check(tenon, np.array(values))


@pytest.mark.parametrize("dtype", ["?", "i2", "f2", "f4", "f8", "c16"])
def test_lines_wrap_and_long_tensors_are_cut_short(tenon, dtype):
    generator = np.random.default_rng(0)
    for shape in [(1000,), (1001,), (3, 40), (2, 2, 2, 30), (7, 6, 50), (200, 6), (1,) * 31 + (5,)]:
        values = generator.standard_normal(shape) * 10.0 ** generator.integers(-2, 3)
        check(tenon, np.asfortranarray(values.round(generator.integers(1, 12)).astype(dtype)))
