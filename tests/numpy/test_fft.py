"""Fourier transforms."""

import numpy as np
import pytest
from comparison import numpy_value
from samples import COMPLEX, DTYPES, ordinary, whole


def check(tenon, expression, x):
    scale = abs(numpy_value(expression, {"x": x})).max(initial=0)
    tenon.check(expression, ulps=16, scale=scale, signs=False, x=x)


@pytest.mark.parametrize("dtype", COMPLEX)
@pytest.mark.parametrize("n", [*range(1, 20), 31, 49, 64, 100, 127, 309, 1024, 1155, 4099, 16384])
def test_every_kind_of_length(tenon, n, dtype):
    x = ordinary(dtype, 2, n)
    # irfft must ignore the imaginary parts of its first and last bins, which these have.
    for expression in ("fft(x)", "ifft(x)", "rfft(real(x))", f"irfft(x, {n})"):
        check(tenon, expression, x)


@pytest.mark.parametrize("options", [
    "", ", 4", ", 11", ", 1", ", axis=0", ", 9, 1", ", norm='ortho'",
    ", 8, -2, 'forward'", ", norm='backward'",
])  # fmt: skip
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
def test_lengths_axes_and_norms(tenon, name, options):
    x = ordinary("float64" if name == "rfft" else "complex128", 5, 6, 7)
    for view in ("x", "x.T[::-1]"):
        check(tenon, f"{name}({view}{options})", x)


@pytest.mark.parametrize("options", [
    "", ", axes=(1, 2)", ", axes=(2, 0)", ", axes=(-2,)", ", (4, 9), (0, 2)",
    ", (-1, 3), (1, 0)", ", (8, 5)", ", norm='ortho'", ", (3, 8), (2, 1), 'forward'",
])  # fmt: skip
@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
def test_several_axes(tenon, name, options):
    x = ordinary("float32" if name == "rfftn" else "complex128", 5, 6, 7)
    for view in ("x", "x.T"):
        check(tenon, f"{name}({view}{options})", x)


@pytest.mark.parametrize("dtype", DTYPES)
def test_precision_follows_the_input(tenon, dtype):
    x = whole(dtype, 12)
    for name in ("fft", "ifft", "irfft") if dtype in COMPLEX else ("fft", "ifft", "rfft", "irfft"):
        # NumPy's irfft alone would give float16.
        expected = numpy_value(
            f"{name}(x)", {"x": x.astype("float32") if dtype == "float16" else x}
        )
        tenon.check(f"{name}(x)", expected, ulps=16, scale=abs(expected).max(), signs=False, x=x)


def test_an_empty_batch_and_padding_from_nothing(tenon):
    for expression in ("fft(x, axis=1)", "rfft(x)", "fft(x, 3, 0)"):
        check(tenon, expression, np.ones((0, 4)))


def test_two_million_points(tenon):
    n = 2**21
    bins = np.arange(0, n, 4999)
    expected = np.exp(-2j * np.pi * (bins * 54321 % n) / n).astype(np.complex64)
    impulse = f"astype(arange({n}) == 54321, complex64)"
    tenon.check(f"fft({impulse})[::4999]", expected, ulps=16, scale=1, signs=False)


def test_into_an_overlapping_output(tenon):
    x = ordinary("complex128", 6, 6)
    np.testing.assert_allclose(
        tenon.run("fft", "x", "x", "x.T", x=x), np.fft.fft(x).T, atol=1e-13, rtol=0
    )


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
@pytest.mark.parametrize("arguments", ["1", "2", "7", "8", "9, 0.1", "10, -3"])
def test_frequencies(tenon, name, arguments):
    tenon.check(f"{name}({arguments})", ulps=1)


@pytest.mark.parametrize(("kind", "expression"), [
    ("shape", "fft(x, 0)"), ("shape", "fft(x[:, :0])"), ("shape", "irfft(x[:, :1])"),
    ("index", "fft(x, axis=2)"), ("index", "fftn(x, axes=(0, 2))"),
    ("dtype", "rfft(x)"), ("dtype", "rfftn(x)"), ("value", "fft(x, norm='none')"),
])  # fmt: skip
def test_what_numpy_refuses_is_a_typed_error(tenon, kind, expression):
    tenon.check_error(kind, expression, x=ordinary("complex64", 3, 4))
