"""Promotion and the edges of arithmetic, at every place in a vector and in a work group."""

import numpy as np
import pytest
from agreement import assert_same
from hypothesis import assume
from hypothesis import strategies as st
from strategies import (
    COMPLEX,
    DTYPES,
    FLOATS,
    INTEGERS,
    agree,
    edges,
    epsilon,
    evaluate,
    for_all,
    samples,
    shapes,
    spread,
)

import tenon

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def draw_pair(draw, left, right, values):
    shape = draw(shapes((1, 2), 10_000))
    other = draw([shape, shape, shape[-1:], ()])
    return {"x": draw(samples(left, shape, values)), "y": draw(samples(right, other, values))}


@for_all(120)
def test_two_dtypes_promote_as_in_numpy_even_with_no_axes(draw):
    shape = draw(shapes((0, 1), 10_000))
    x, y = draw(samples(DTYPES, shape)), draw(samples(DTYPES, draw([(), shape])))
    forms = ["x + y", "y - x", "x * y", "x == y", "x | y", "xp.maximum(x, y)", "x += y; x"]
    forms += ["xp.where(x == 1, x, y)", "xp.concat([x.ravel(), y.ravel()])"]
    agree("x = x.copy(); " + draw(forms), x=x, y=y)


@for_all(80)
def test_a_python_number_counts_by_its_kind_alone(draw):
    x = draw(samples(DTYPES, draw(shapes((0, 1), 10_000))))
    number = draw([True, 2, -3, 200, 1000, -(2**31) - 1, 2**40, 0.5, 1e30, 2 - 1j])
    assume(x.dtype not in ("float16", *COMPLEX) or abs(number) < 1e4)
    agree(draw(["x + n", "n - x", "x * n", "x & n", "xp.minimum(x, n)"]), x=x, n=number)


@for_all(80)
def test_integers_compare_exactly_across_dtypes(draw):
    pair = draw_pair(draw, [*INTEGERS, "uint64", "uint64"], [*INTEGERS, "int64", "int64"], edges)
    operator = draw(COMPARISONS)
    agree(f"x {operator} y, y {operator} x, x {operator} x.astype(y.dtype)", **pair)


@for_all(80)
def test_integers_compare_exactly_with_a_number_that_they_cannot_hold(draw):
    x, operator = draw(samples(INTEGERS, draw(shapes((1,), 10_000)), edges)), draw(COMPARISONS)
    number = draw([1, -1]) * 2 ** draw([0, 7, 8, 15, 16, 31, 32, 63, 64, 70]) + draw([0, -1, 44])
    agree(f"x {operator} n, n {operator} x", x=x, n=number)


@pytest.mark.every_backend
@for_all(120)
def test_integer_arithmetic_is_exact_and_wraps(draw):
    dtype = draw(INTEGERS)
    forms = [f"x {operator} y" for operator in ("//", "%", "<<", ">>", "*", "+", "-", "^")]
    forms += ["x ** (y & 63)", "x ** 3", "xp.fmod(x, y)", "abs(x), -x, xp.sign(x)", "x / y"]
    forms += [f"x {operator} {n}" for operator in ("//", "%") for n in (-1, 0, 4, 7)]
    forms += ["x << 64, x >> 65", f"x.astype('{draw(DTYPES)}')"]
    agree(draw(forms), **draw_pair(draw, dtype, dtype, edges))


@pytest.mark.every_backend
@for_all(50)
def test_float_remainders_are_exact_and_have_numpys_sign(draw):
    dtype = draw([*FLOATS, "float16"])
    form = draw(["x % y", "xp.fmod(x, y)", "x % 0.1875", "x % -2.5"])
    pair = draw_pair(draw, dtype, dtype, edges)
    agree(f"r = {form}; r, xp.signbit(r) & (r == r)", **pair)


@for_all(30)
def test_float_floor_division_rounds_down(draw):
    dtype = draw(FLOATS)
    # NumPy rounds twice, so its own quotients are off by one where floats are about one apart.
    pair = draw_pair(draw, dtype, dtype, edges)
    agree(draw(["x // y", "x // 2.5"]), rtol=2 * epsilon(dtype), **pair)


@for_all(50)
def test_nan_spreads_through_comparing_functions(draw):
    dtype = draw([*FLOATS, "float16"])
    forms = ["xp.maximum(x, y)", "xp.minimum(x, y)", "xp.clip(x, y, 2.5)", "xp.clip(x, -1, 1)"]
    forms += ["xp.fmax(x, y)", "xp.sign(x)", "x.astype(bool)", *[f"x {c} y" for c in COMPARISONS]]
    agree(draw(forms), **draw_pair(draw, dtype, dtype, edges))


def assert_rounded(expression, variables, dtype, ulps):
    """Within some units in the last place of NumPy's value in extended precision."""
    __tracebackhide__ = True
    arrays = {name: sample.make(np) for name, sample in variables.items()}
    wide = {name: x.astype(np.promote_types(x.dtype, np.longdouble)) for name, x in arrays.items()}
    with np.errstate(all="ignore"):
        expected = np.asarray(evaluate(np, expression, wide)).astype(dtype)
    # Below the least normal number, precision is absolute.
    tolerances = {"rtol": ulps * epsilon(dtype), "atol": float(np.finfo(dtype).tiny)}
    assert_same(evaluate(tenon, expression, variables), expected, **tolerances)


@for_all(120)
def test_real_functions_do_not_overflow_on_the_way(draw):
    dtype = draw(FLOATS)
    names = "tanh atan asinh acosh atanh sinh cosh exp expm1 log log1p log2 sqrt cbrt sin cos tan"
    forms = [f"xp.{name}(x)" for name in names.split()]
    forms += ["xp.hypot(x, y)", "xp.atan2(x, y)", "xp.logaddexp(abs(x), y)", "abs(x) ** y"]
    assert_rounded(draw(forms), draw_pair(draw, dtype, dtype, edges), dtype, ulps=4)


def scaled(random, size, dtype):
    """Complex numbers whose squares overflow or underflow, though their quotients do not."""
    exponent = random.choice([-1, 0, 1]) * (np.finfo(dtype).maxexp - 28)
    return np.exp(2j * np.pi * random.random(size)) * random.uniform(1, 9, size) * 2.0**exponent


@for_all(40)
def test_complex_division_survives_tiny_and_huge_operands(draw):
    dtype = draw(COMPLEX)
    x = draw(samples(dtype, draw(shapes((1, 2), 10_000)), scaled))
    form = draw(["x / xp.flip(x)", "x / abs(x)", "x.real / x", "1 / x", "x / (3 - 4j)"])
    assert_rounded(form, {"x": x}, dtype, ulps=4)


@for_all(50)
def test_complex_functions_survive_tiny_and_huge_parts(draw):
    dtype = draw(COMPLEX)
    x = draw(samples(dtype, draw(shapes((1, 2), 2000)), draw([spread, scaled])))
    name = draw(["abs", "angle", "sqrt", "log", "sign", "asinh", "acosh", "atan", "tanh"])
    result = np.finfo(dtype).dtype if name in ("abs", "angle") else dtype
    assert_rounded(f"xp.{name}(x)", {"x": x}, result, ulps=8)


@for_all(20)
def test_a_negative_integer_exponent_raises_wherever_it_is(draw):
    exponents = np.ones(draw(shapes((1,))), draw(INTEGERS[:4]))
    exponents[draw(st.integers(0, exponents.size - 1))] = -1
    agree("2 ** y", y=exponents)
