"""Errors and warnings. Where NumPy has a class for the purpose, Tenon raises that one."""

import sys
import warnings

from numpy.exceptions import AxisError as AxisError
from numpy.linalg import LinAlgError as LinAlgError


class ConfigError(RuntimeError):
    """A wrong key, value or backend name."""


class PluginError(RuntimeError):
    """A backend is unavailable, or has failed."""


class FallbackError(PluginError):
    """A call would have run elsewhere than was asked for, and `on_fallback` is `error`."""


class DeviceLostError(RuntimeError):
    """The device will not work again."""


class GradientError(RuntimeError):
    """A gradient cannot be computed."""


class ChoiceError(ValueError, TypeError):
    """A mode or method that Tenon lacks. As for any TypeError, NumPy may stand in."""


class FallbackWarning(RuntimeWarning):
    """A call ran elsewhere than was asked for. It is issued once for each op and reason."""


# Tracebacks and pickles name them as a user would.
for _public in (
    ConfigError,
    PluginError,
    FallbackError,
    DeviceLostError,
    GradientError,
    FallbackWarning,
):
    _public.__module__ = "tenon"


def warn(logged: bytes) -> None:
    """Issues a message of the runtime's log, at the line that called into the package."""
    text = logged.decode(errors="backslashreplace")
    message = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    is_fallback = " fell back to " in message or " fall back to " in message
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == "tenon":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FallbackWarning if is_fallback else RuntimeWarning, stacklevel=level)
