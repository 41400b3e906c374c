"""Reductions and running totals."""

import numpy as np
import pytest
from comparison import numpy_value
from samples import COMPLEX, DTYPES, FLOATS, INEXACT, ordinary, special, whole

AXES = ["", ", axis=0", ", axis=-1", ", axis=1, keepdims=True", ", keepdims=True"]
SEVERAL_AXES = [", axis=(0, 2)", ", axis=(2, 1), keepdims=True", ", axis=()"]
VIEWS = ["x", "x.T", "x[::-1, 1:, ::2]", "broadcast_to(x[:, :1], (3, 2, 7))"]
EXTREMES = ["min", "max", "argmin", "argmax"]
TOTALS = ["sum", "prod", "any", "all", "mean", "var", "std"]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", EXTREMES + TOTALS)
def test_reduction_over_any_axes_of_any_view(tenon, name, dtype):
    x = whole(dtype, 3, 4, 7) if name in (*EXTREMES, "any", "all") else ordinary(dtype, 3, 4, 7)
    if name == "prod" and dtype in INEXACT:
        x = x / abs(x) * 1.01
    for i, axes in enumerate(AXES if name.startswith("arg") else AXES + SEVERAL_AXES):
        expression = f"{name}({VIEWS[i % len(VIEWS)]}{axes})"
        if name in ("sum", "mean"):
            scale = numpy_value(expression, {"x": abs(x.astype(complex))})
            tenon.check(expression, ulps=1 if dtype == "float16" else 4, scale=scale, x=x)
        else:
            tenon.check(expression, ulps={"prod": 32, "var": 8, "std": 8}.get(name, 0), x=x)


@pytest.mark.parametrize("dtype", FLOATS + COMPLEX)
@pytest.mark.parametrize("name", [*EXTREMES, "sum", "any", "all"])
def test_special_values_in_pairs(tenon, name, dtype):
    x = np.stack(np.meshgrid(special(dtype), special(dtype)))
    tenon.check(f"{name}(x, axis=0)", signs=name == "sum", x=x)


@pytest.mark.parametrize("name", EXTREMES)
def test_the_first_nan_wins_anywhere_in_a_long_row(tenon, name):
    x = ordinary("float32", 70, 131)
    x[np.arange(66), np.arange(66) * 2] = np.nan
    x[:60, -2] = np.nan
    tenon.check(f"{name}(x, axis=1)", x=x)
    tenon.check(f"{name}(x, axis=0)", x=x)


@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_position_over_several_axes_is_row_major_among_them(tenon, name):
    x = whole("int8", 3, 4, 5)
    expected = getattr(np, name)(x.transpose(1, 0, 2).reshape(4, 15), axis=1)
    tenon.check(f"{name}(x, axis=(0, 2))", expected, x=x)


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "complex128"])
@pytest.mark.parametrize("name", EXTREMES + TOTALS)
def test_empty_and_0d_tensors(tenon, name, dtype):
    x = np.ones((2, 0, 3), dtype)
    tenon.check(f"{name}(x, axis=2)", x=x)
    tenon.check(f"{name}(x)", x=np.ones((), dtype))
    for expression in (f"{name}(x)", f"{name}(x, axis=1)"):
        if name in EXTREMES:
            tenon.check_error("shape", expression, x=x)
        else:
            tenon.check(expression, x=x)


@pytest.mark.parametrize(
    "expression", ["sum(x, 2)", "max(x, -3)", "mean(x, (0, -2))", "cumsum(x, 2)"]
)
def test_a_wrong_axis_is_refused(tenon, expression):
    tenon.check_error("index", expression, x=np.ones((2, 3)))


@pytest.mark.parametrize("name", ["sum", "prod", "cumsum", "cumprod"])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float64", "complex64"])
def test_totals_in_a_given_dtype(tenon, name, dtype):
    tenon.check(f"{name}(x, 1, {dtype})", signs=False, x=whole("int32", 5, 9) * 2)


@pytest.mark.parametrize("correction", [1, 0.5, 5, 6])
def test_variance_with_a_correction(tenon, correction):
    for name in ("var", "std"):
        tenon.check(f"{name}(x, 0, ddof={correction})", ulps=8, x=ordinary("float64", 5, 3))


def test_variance_far_from_zero(tenon):
    x = (np.array([[0], [3000], [40_000]]) + np.arange(64) / 8).astype(np.float32)
    tenon.check("var(x, axis=1)", ulps=8, x=x)


@pytest.mark.parametrize("axis", [0, None])
def test_long_float32_sums_do_not_drift(tenon, axis):
    x = np.full((500_000, 2), 0.1, np.float32)
    tenon.check(f"sum(x, {axis})", ulps=8, x=x)


def test_float16_accumulates_in_a_wider_type(tenon):
    x = np.full(70_000, 0.75, np.float16)
    for expression in (
        "sum(x)",
        "mean(x * 100)",
        "cumsum(x)",
        "var(x * (arange(70000) % 2 == 0) * 8)",
    ):
        tenon.check(expression, ulps=1, x=x)


def test_counts_go_past_the_last_exact_float32(tenon):
    tenon.check("sum(broadcast_to(x, (2**24 + 3,)))", x=np.array(True))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_running_totals(tenon, name, dtype):
    x = whole(dtype, 3, 4, 7)
    for view, axis in zip(VIEWS, [0, -1, 1, 2], strict=True):
        tenon.check(f"{name}({view}, {axis})", signs=False, x=x)
    tenon.check(f"{name}(x[0].T[:2])", signs=False, x=x)
    tenon.check(f"{name}(x[:, :0], 1)", x=x)
    tenon.check(f"{name}(x[0, 0, 0])", x=x)


def test_running_count_of_bools_does_not_wrap(tenon):
    tenon.check("cumsum(x)", x=ordinary("bool", 1500))
