"""The generator that initialises layers and serves dropout."""

from tenon._functions import rng
from tenon._native import Generator

_default = rng()


def default_generator() -> Generator:
    """It starts from entropy. A checkpoint holds its state."""
    return _default


def manual_seed(seed: int) -> Generator:
    """Restarts the default generator, so that the same models and dropout masks follow."""
    _default.state = rng(seed).state
    return _default
