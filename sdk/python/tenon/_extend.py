"""Adding methods to the native module's types. The build finds them here for the stubs."""

from collections.abc import Callable
from typing import Any, TypeVar

_Method = TypeVar("_Method", bound=Callable[..., Any])


def method_of(owner: type) -> Callable[[_Method], _Method]:
    def add(function: _Method) -> _Method:
        function.__qualname__ = f"{owner.__name__}.{function.__name__}"
        setattr(owner, function.__name__, function)
        return function

    return add
