"""Evaluates one expression with both NumPy and Tenon, and compares the results."""

import math
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pytest
from driver import Array, Driver, TenonError
from numpy.typing import ArrayLike


def from_math(function: Callable[[float], float]) -> Callable[[Array], Array]:
    """One of Python's real functions that NumPy lacks, with the dtypes of `np.cbrt`."""

    def element(x: float) -> float:
        try:
            return function(float(x))
        except (ValueError, OverflowError):  # Only lgamma raises, where it is infinite.
            return math.inf

    return lambda x: np.vectorize(element, [float])(x).astype(np.cbrt(x).dtype)


NAMES = {
    **{name: getattr(np, name) for name in np.__all__},
    **{name: getattr(np.fft, name) for name in np.fft.__all__},
    **{name: getattr(np.linalg, name) for name in ("cholesky", "solve", "inv", "det")},
    **{name: from_math(getattr(math, name)) for name in ("erf", "erfc", "lgamma")},
    "real_part": np.real,
    "imag_part": np.imag,
}


def numpy_value(expression: str, variables: Mapping[str, Array]) -> Array:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return np.asarray(eval(expression, NAMES, dict(variables)))


def widened(x: Array) -> Array:
    """Floats in extended precision, where NumPy's own rounding errors do not count."""
    return x.astype(np.promote_types(x.dtype, np.longdouble)) if x.dtype.kind in "fc" else x


def differs(actual: Array, expected: Array, ulps: float, scale: ArrayLike, signs: bool) -> Array:
    """Where the two are further apart than `ulps` at the greater of `scale` and the value."""
    if expected.dtype.kind not in "fc":
        return np.asarray(actual != expected)
    parts = [np.nan_to_num(widened(x), posinf=0, neginf=0) for x in (expected.real, expected.imag)]
    magnitude = np.maximum(np.hypot(*parts), np.nan_to_num(np.asarray(scale), posinf=0))
    limits = np.finfo(expected.dtype)
    exponent = np.frexp(np.maximum(magnitude, limits.smallest_normal))[1]
    allowed = ulps * np.ldexp(np.longdouble(limits.eps), exponent - 1)
    wrong = np.zeros(expected.shape, bool)
    for a, b in ((actual.real, expected.real), (actual.imag, expected.imag)):
        equal = (np.signbit(a) == np.signbit(b)) | (not signs)
        near = (abs(widened(a) - b) <= allowed) | (np.isnan(a) & np.isnan(b))
        wrong |= ~np.where(a == b, equal, near)
    return wrong


class Tenon:
    """One backend. Keyword arguments that are not named below are the expression's variables."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def run(self, action: str, *expressions: str, **variables: ArrayLike) -> Array:
        arrays = {name: np.asarray(value) for name, value in variables.items()}
        return self._driver.run(action, expressions, arrays)

    def evaluate(self, expression: str, **variables: ArrayLike) -> Array:
        return self.run("evaluate", expression, **variables)

    def check(
        self,
        expression: str,
        expected: ArrayLike | None = None,
        *,
        ulps: float = 0,
        scale: ArrayLike = 0,
        signs: bool = True,
        **variables: Array,
    ) -> None:
        """The dtype, shape and values are as expected, by default NumPy's.

        `signs` tells -0 from 0. With a tolerance, NumPy's values come from widened variables.
        """
        if expected is None:
            expected = numpy_value(expression, variables)
            if ulps > 0:
                wide = {name: widened(value) for name, value in variables.items()}
                expected = numpy_value(expression, wide).astype(expected.dtype)
        expected = np.asarray(expected)
        actual = self.evaluate(expression, **variables)
        case = expression + "".join(f", {k}: {v.dtype}{v.shape}" for k, v in variables.items())
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), case
        wrong = differs(actual, expected, ulps, scale, signs)
        if wrong.any():
            shown = {"actual": actual, "expected": expected, **variables}
            lines = [
                f"{k}: {v[wrong][:6].tolist()}" for k, v in shown.items() if v.shape == wrong.shape
            ]
            pytest.fail("\n".join([f"{case}: {wrong.sum()} elements differ", *lines]))

    def check_error(self, kind: str, expression: str, **variables: Array) -> None:
        """NumPy refuses the expression, and Tenon does with this kind of error."""
        with pytest.raises((TypeError, ValueError, IndexError, OverflowError, ZeroDivisionError)):
            numpy_value(expression, variables)
        with pytest.raises(TenonError, match=f"^{kind} error"):
            self.evaluate(expression, **variables)

    def check_or_error(self, expression: str, options: Mapping[str, Any], **variables: Any) -> None:
        """As `check`, unless NumPy refuses the types or the values."""
        try:
            numpy_value(expression, variables)
        except TypeError:
            self.check_error("dtype", expression, **variables)
        except (ValueError, OverflowError):
            self.check_error("value", expression, **variables)
        else:
            self.check(expression, **options, **variables)
