"""einsum, the Fourier transforms and cholesky, on any layout."""

import numpy as np
import pytest
from agreement import assert_same
from hypothesis import strategies as st
from strategies import (
    COMPLEX,
    FLOATS,
    agree,
    axes_of,
    epsilon,
    evaluate,
    for_all,
    samples,
    shapes,
)

import tenon

NORMS = (None, "forward", "ortho")


@for_all(120)
def test_einsum_takes_diagonals_and_orders_implicit_outputs(draw):
    lengths = {label: draw([2, 3, 1, 5, 0 if label == "k" else 9]) for label in "akZB"}
    terms = draw(st.lists(st.text("akZB", max_size=3), min_size=1, max_size=3))
    dtype, batch = draw([*FLOATS, "complex128", "int64"]), draw([(), (2,)])
    operands = {
        f"x{place}": draw(samples(dtype, (*batch, *[lengths[label] for label in term])))
        for place, term in enumerate(terms)
    }
    dots = "..." if batch else ""
    subscripts = ",".join(dots + term for term in terms)
    if draw(st.booleans()):
        labels = draw(st.permutations(sorted(set("".join(terms)))))
        subscripts += "->" + "".join(labels[: draw(range(len(labels) + 1))]) + dots
    agree(f"xp.einsum('{subscripts}', {', '.join(operands)})", **operands)


def assert_transforms(expression, x, **variables):
    """Rounding errors spread over all of a transform, so they are judged by its largest value."""
    __tracebackhide__ = True
    try:
        largest = abs(evaluate(np, expression, {"x": x, **variables})).max()
    except ValueError:
        largest = 0
    agree(expression, atol=32 * epsilon(x.dtype) * max(float(largest), 1), x=x, **variables)


@for_all(80)
def test_a_transform_along_one_axis_pads_crops_and_ignores_imaginary_ends(draw):
    name = draw(["irfft", "fft", "ifft", "rfft", "hfft", "ihfft"])
    dtypes = FLOATS if name in ("rfft", "ihfft") else COMPLEX + FLOATS
    x = draw(samples(dtypes, draw(shapes(largest=10_000))))
    axis = draw(axes_of(x))
    length = x.shape[axis]
    n = draw([None, length + 3, 2 * length - 1, 2 * length, length // 2 + 1])
    expression = f"xp.fft.{name}(x, n=n, axis=axis, norm=norm)"
    assert_transforms(expression, x, n=n, axis=axis, norm=draw(NORMS))


@for_all(50)
def test_a_transform_along_several_axes_takes_them_in_any_order(draw):
    name = draw(["fftn", "ifftn", "rfftn", "irfftn"])
    x = draw(samples(FLOATS if name == "rfftn" else COMPLEX, draw(shapes((2, 3, 4), 2000))))
    axes = draw(st.lists(st.integers(0, len(x.shape) - 1), min_size=1, unique=True))
    sizes = draw([None, [x.shape[axis] + draw([0, 1, 4]) for axis in axes]])
    expression = f"xp.fft.{name}(x, s=s, axes=axes, norm=norm)"
    assert_transforms(expression, x, s=sizes, axes=axes, norm=draw(NORMS))


@pytest.mark.parametrize("length", [2**21, pytest.param(2**21 + 1, marks=pytest.mark.full)])
def test_a_long_transform_keeps_its_phases(length):
    x = tenon.zeros(length, dtype="complex64")
    x[length // 3 + 2] = 1
    turns = np.arange(0, length, 1021) * (length // 3 + 2) % length / length
    expected = np.exp(-2j * np.pi * turns).astype("complex64")
    assert_same(tenon.fft.fft(x)[::1021], expected, atol=32 * epsilon("float32"))


@for_all(50)
def test_cholesky_reads_one_triangle_of_each_matrix(draw):
    size, batch = draw([3, 1, 2, 8, 17, 33, 70, 130]), draw([(), (1,), (3,), (2, 2)])
    x, upper = draw(samples(FLOATS + COMPLEX, (*batch, size, size))), draw(st.booleans())
    # The other triangle holds unrelated numbers. A heavy diagonal makes either one definite.
    steps = [
        "a = x.copy()" if draw(st.booleans()) else "a = x.mT.copy().mT",
        "i = xp.arange(size)",
        "a[..., i, i] = 5 * size",
        "xp.linalg.cholesky(a, upper=upper)",
    ]
    tolerance = 8 * epsilon(x.dtype)
    agree("; ".join(steps), rtol=tolerance, atol=tolerance, x=x, size=size, upper=upper)
