"""Every elementwise function on every dtype."""

import re
from pathlib import Path

import numpy as np
import pytest
from comparison import differs, numpy_value, widened
from driver import BFLOAT16, TenonError
from samples import (
    COMPLEX,
    DTYPES,
    FLOATS,
    INEXACT,
    INTEGERS,
    SIGNED,
    from_bfloat16,
    lines,
    ordinary,
    pair,
    special,
    to_bfloat16,
)

HEADER = (Path(__file__).parents[2] / "sdk/include/tenon/plugin.h").read_text()
TABLE = {name: int(n) for name, n in re.findall(r"X\(\w+, (\w+), \d+, (\d), ", HEADER)}
ARITY = {
    **TABLE,
    **dict.fromkeys(["positive", "square", "reciprocal", "logical_not"], 1),
    **dict.fromkeys(["logical_and", "logical_or", "logical_xor", "greater", "greater_equal"], 2),
}
del ARITY["make_complex"]  # NumPy has none.

ROUNDED = re.compile(r"a?(sin|cos|tan)h?|exp.*|log(\d.*|addexp)?|atan2|hypot|pow|cbrt|erf")
ROUNDED_IF_COMPLEX = re.compile(r"multiply|divide|square|reciprocal|abs|sign|sqrt")


def call(name):
    return f"{name}(x, y)" if ARITY[name] == 2 else f"{name}(x)"


def operands(name, dtype):
    """Each special value or pair of them, and then ordinary ones."""
    columns = np.meshgrid(*[special(dtype)] * ARITY[name])
    return {
        variable: np.concatenate([column.ravel(), ordinary(dtype, 200, seed=ord(variable))])
        for variable, column in zip("xy", columns, strict=False)
    }


def tolerance(name, dtype, x, y=None):
    if name in ("maximum", "minimum"):
        return {"signs": False}  # NumPy's choice between 0 and -0 depends on the CPU.
    if name == "logaddexp" and dtype in FLOATS:
        gap = np.minimum(abs(widened(x) - y), 1e3)  # Its rounding error is magnified by itself.
        return {"ulps": 4, "scale": abs(np.maximum(x, y)) + (1 + gap) * np.log1p(np.exp(-gap))}
    if name == "pow" and dtype in COMPLEX:
        condition = 1 + abs(y) * (1 + abs(np.log(x)))
        return {"ulps": 8, "scale": abs(x**y) * condition, "signs": False}
    if dtype in COMPLEX and (ROUNDED.fullmatch(name) or ROUNDED_IF_COMPLEX.fullmatch(name)):
        return {"ulps": 8}
    if name == "erfc":
        return {"ulps": 8}
    if name == "lgamma":  # Python's own has an absolute error, of about 10 epsilons.
        return {"ulps": 16, "scale": 1}
    if name == "floor_divide":
        return {"ulps": 2}  # Exact, unless the quotient is too large to have a fraction.
    return {"ulps": 3} if ROUNDED.fullmatch(name) else {}


def deliberate_difference(name, dtype, x, y=None):
    """Tenon's values where they are not NumPy's, and otherwise None."""
    wide = widened(x)
    if name in ("conj", "round") and dtype == "bool":
        return x  # NumPy changes the dtype.
    if name == "nextafter" and dtype == "float16":
        return np.where(x == y, y, np.nextafter(x, y))  # As in C, and in NumPy's other floats.
    if name == "reciprocal" and dtype in INTEGERS:
        return np.where(x == 0, x, np.reciprocal(x))  # NumPy leaves 1 / 0 undefined.
    if name == "reciprocal" and dtype in COMPLEX:
        return (1 / wide).astype(dtype)  # NumPy's own differs from this at zeros.
    if name == "exp2" and dtype in COMPLEX:
        return np.exp2(x)  # Not widened, since x * log(2) is rounded to the dtype.
    if name == "expm1" and dtype in COMPLEX:
        # The array API standard's special values, where NumPy has only NaN.
        return np.where(np.isfinite(x.real), np.expm1(wide), np.exp(wide) - 1).astype(dtype)
    if name == "pow" and dtype in COMPLEX:
        # NumPy multiplies an infinity by 1 + 0j first, which makes it NaN.
        inverted = np.isinf(x) & (y == -1)
        return np.where(inverted, 1 / wide, np.pow(wide, y)).astype(dtype)
    return None


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ARITY)
def test_function_has_numpys_dtype_and_values(tenon, name, dtype):
    variables = operands(name, dtype)
    if name == "pow" and dtype in SIGNED:
        variables["y"] &= np.iinfo(dtype).max
    options = tolerance(name, dtype, **variables)
    options["expected"] = deliberate_difference(name, dtype, **variables)
    tenon.check_or_error(call(name), options, **variables)


@pytest.mark.parametrize("name", sorted(set(ARITY) - {"nextafter"}))
def test_bfloat16_is_float32_rounded(tenon, name):
    narrow = {key: to_bfloat16(value) for key, value in operands(name, "float32").items()}
    single = {key: from_bfloat16(value) for key, value in narrow.items()}
    if name.startswith("bitwise"):
        with pytest.raises(TenonError, match=r"^dtype"):
            tenon.evaluate(call(name), **narrow)
        return
    actual = tenon.evaluate(call(name), **narrow)
    expected = numpy_value(call(name), {key: widened(value) for key, value in single.items()})
    if expected.dtype == bool:
        np.testing.assert_array_equal(actual, expected, strict=True)
        return
    assert actual.dtype == BFLOAT16
    options = tolerance(name, "float32", **single)
    ulps = 2**16 if "ulps" in options else 0
    rounded = from_bfloat16(to_bfloat16(expected))
    assert not differs(from_bfloat16(actual), rounded, ulps, 0, options.get("signs", True)).any()


def test_bfloat16_nextafter_steps_by_one_bit(tenon):
    x = np.array([0x0000, 0x0001, 0x8001, 0x3F80, 0xBF80, 0x7F7F, 0xFF80], np.uint16)
    up = tenon.evaluate("nextafter(x, inf)", x=x.view(BFLOAT16))
    assert up["bits"].tolist() == [0x0001, 0x0002, 0x8000, 0x3F81, 0xBF7F, 0x7F80, 0xFF7F]


@pytest.mark.parametrize("dtype", COMPLEX)
def test_make_complex_keeps_both_parts_as_they_are(tenon, dtype):
    parts = special(np.finfo(dtype).dtype.name)
    tenon.check("make_complex(x[:, None], x)", pair(parts[:, None], parts, dtype), x=parts)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_expm1_and_log1p_are_accurate_near_zero(tenon, dtype):
    x = ordinary(dtype, 50) * 1e-10
    series = widened(x) ** 2 / 2
    tenon.check("expm1(x)", (x + series).astype(dtype), ulps=8, x=x)
    tenon.check("log1p(x)", (x - series).astype(dtype), ulps=8, x=x)


@pytest.mark.parametrize("dtype", COMPLEX)
@pytest.mark.parametrize(
    "expression", ["x / y", "abs(x)", "sign(x)", "sqrt(x)", "log(x)", "asinh(x)"]
)
def test_complex_functions_do_not_square_tiny_or_huge_parts(tenon, expression, dtype):
    info = np.finfo(dtype)
    sizes = [info.smallest_normal * 1e3, 1, info.max / 1e3, info.max / 4]
    if expression != "x / y":  # Smith's method, which NumPy uses too, loses digits on denormals.
        sizes.append(info.smallest_normal / 1e3)
    x, y = np.array(sizes, info.dtype)[:, None] * ordinary(dtype, 2, 1, 21)
    tenon.check(expression, ulps=8, x=x, y=y)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_erf_and_erfc_keep_their_digits_up_to_underflow(tenon, dtype):
    x = np.linspace(-6, 28, 20_001, dtype=dtype)
    tenon.check("erf(x)", ulps=2, x=x)
    tenon.check("erfc(x)", ulps=8, x=x)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_lgamma_is_accurate_beside_its_zeros(tenon, dtype):
    t = np.finfo(dtype).eps.astype(np.longdouble) * np.arange(-8, 9, 2)
    slope, curvature = -np.euler_gamma, np.pi**2 / 6
    for zero in (1, 2):
        expected = (slope * t + curvature * t**2 / 2).astype(dtype)
        tenon.check("lgamma(x)", expected, ulps=4, x=(zero + t).astype(dtype))
        slope, curvature = slope + 1, curvature - 1


@pytest.mark.parametrize("dtype", SIGNED)
def test_negative_integer_power_is_refused(tenon, dtype):
    tenon.check_error("value", "x ** -1", x=np.array([2], dtype))
    tenon.check_error("value", "2 ** x", x=np.array([3, -2], dtype))


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("exponent", ["0", "1", "2", "3", "-1", "-2", "0.5", "2.5"])
def test_power_by_a_plain_number(tenon, exponent, dtype):
    tenon.check(f"pow(x, {exponent})", ulps=16 if dtype in COMPLEX else 3, x=ordinary(dtype, 67))


@pytest.mark.parametrize("dtype", DTYPES)
def test_where_and_clip(tenon, dtype):
    x = special(dtype)
    tenon.check("where(x, y, x[::-1])", x=x, y=ordinary(dtype, 3, len(x)))
    x = x if dtype not in COMPLEX else ordinary(dtype, 20)
    for bounds in ("x[:, None], x[:, None, None]", "x[:, None], None", "None, x[:, None]"):
        tenon.check(f"clip(x, {bounds})", signs=False, x=x)


@pytest.mark.parametrize(
    "symbol", lines("+; -; *; /; //; %; &; |; ^; <<; >>; ==; !=; <; <=; >; >=")
)
def test_operators_broadcast(tenon, symbol):
    x, y = ordinary("int16", 4, 1, 5), ordinary("int16", 3, 1) % 7
    tenon.check(f"-x {symbol} ~+y", x=x, y=y)
    tenon.check(f"x[:0] {symbol} y", x=x, y=y)
    tenon.check_error("shape", f"x.T {symbol} x[0]", x=x)


def test_a_long_expression_rounds_after_every_step(tenon):
    x, y = ordinary("float32", 2, 70_001)
    tenon.check(
        "where(x < y, (x * 3 + y) / (y - x), sqrt(abs(x * y))) - astype(x, float16)", x=x, y=y
    )
