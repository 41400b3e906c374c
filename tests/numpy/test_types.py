"""Promotion and casts."""

import numpy as np
import pytest
from driver import BFLOAT16
from samples import (
    COMPLEX,
    DTYPES,
    FLOATS,
    INEXACT,
    INTEGERS,
    from_bfloat16,
    ordinary,
    special,
    to_bfloat16,
    whole,
)


@pytest.mark.parametrize("left", DTYPES)
def test_two_tensors_promote_as_in_numpy(tenon, left):
    x = whole(left, 9)
    for right in DTYPES:
        y = abs(whole(right, 9, seed=1).real).astype(right)
        for expression in (
            "x + y",
            "x - y",
            "x // y",
            "x & y",
            "x << y",
            "copysign(x, y)",
            "x < y",
        ):
            tenon.check_or_error(expression, {}, x=x, y=y)
        for expression in ("x / y", "x @ y", "concatenate([x, y])", "where(x, x, y)"):
            tenon.check(expression, ulps=4, signs=False, x=x, y=y)
        tenon.check("x + y", x=x, y=np.array(1, right))  # 0-d is not weak.


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "number", ["True", "3", "-3", "200", "70000", "2**40", "2**63", "0.1", "1e300", "2j"]
)
def test_plain_numbers_are_weak(tenon, number, dtype):
    x = whole(dtype, 9)
    if (dtype, number) == ("bool", "2**63"):  # NumPy tries int64, and refuses.
        tenon.check("x + 2**63", x + np.uint64(2**63), x=x)
        return
    for expression in (
        "x + {}",
        "{} - x",
        "x | {}",
        "x == {}",
        "x < {}",
        "{} <= x",
        "copysign({}, x)",
    ):
        tenon.check_or_error(expression.format(number), {}, x=x)
    if dtype not in COMPLEX and number != "2j":
        tenon.check_or_error(f"x / {number}", {}, x=x)


@pytest.mark.parametrize(
    "expression", ["add(1, 2)", "add(True, 2.5)", "divide(1, 2)", "sqrt(4)", "where(True, 1, 2j)"]
)
def test_plain_numbers_alone_take_the_default_dtypes(tenon, expression):
    tenon.check(expression)


@pytest.mark.parametrize("symbol", ["==", "!=", "<", "<=", ">", ">="])
def test_integers_of_any_two_dtypes_compare_exactly(tenon, symbol):
    for left in INTEGERS:
        for right in INTEGERS:
            tenon.check(f"x {symbol} y", x=special(left)[:, None], y=special(right))


@pytest.mark.parametrize("dtype", DTYPES)
def test_bfloat16_promotes_as_float16_does(tenon, dtype):
    result = tenon.evaluate("x + y", x=to_bfloat16(np.ones(2)), y=np.ones(2, dtype))
    promoted = np.promote_types(np.float16, dtype)
    if dtype == "float16":
        assert result.dtype == np.float32
    else:
        assert result.dtype == (BFLOAT16 if promoted == np.float16 else promoted)


def saturated(x, dtype):
    """Where NumPy's result is undefined, Tenon's is the nearest in range, and 0 for NaN."""
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = np.nan_to_num(x.real.astype(np.float64)).tolist()
    return np.array([min(max(int(value), low), high) for value in values], dtype)


@pytest.mark.parametrize("source", DTYPES)
def test_casts(tenon, source):
    x = np.concatenate([special(source), ordinary(source, 300)])
    for target in DTYPES:
        expected = saturated(x, target) if source in INEXACT and target in INTEGERS else None
        tenon.check(f"astype(x, {target})", expected, x=x)
    rounded = from_bfloat16(to_bfloat16(x.real))
    tenon.check("astype(astype(x, bfloat16), float32)", rounded, x=x)


@pytest.mark.parametrize("source", FLOATS[1:])
def test_float16_rounds_once_at_every_tie(tenon, source):
    halves = np.arange(0x7C01, dtype=np.uint16).view(np.float16)
    tenon.check(f"astype(x, {source})", x=halves)
    steps = np.minimum(halves.astype(source), 65536)
    ties = (steps[1:] + steps[:-1]) / 2
    tenon.check(
        "astype(x, float16)", x=np.stack([np.nextafter(ties, 0), ties, -np.nextafter(ties, 1e9)])
    )
