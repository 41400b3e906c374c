"""The functions that are written in C++, from the table that `tenon eval` reads too."""

import ast
import collections
import functools
import inspect
from typing import Any

from tenon import _dtypes, _native

ROWS = _native.describe_rows()
PLACES = {name: place for place, (names, *_) in enumerate(ROWS) for name in names}
RESULT_TYPES = {
    result: collections.namedtuple(result, fields, module="tenon._functions")
    for _, _, result, fields in ROWS
    if fields
}
_WANTED_METHODS = {
    "Tensor": """
        all any argmax argmin argpartition argsort astype clip conj conjugate copy cumprod cumsum
        diagonal dot flatten max mean min nonzero prod ptp put ravel repeat reshape round
        searchsorted squeeze std sum swapaxes take to_backend trace transpose var view
    """,
    "Generator": "choice exponential normal permutation poisson rand randint randn uniform",
}
METHODS = {
    owner: [name for name in names.split() if name in PLACES]
    for owner, names in _WANTED_METHODS.items()
}
GATHERING = ("reshape", "transpose")


def make(name: str, *, gathers: bool = False) -> _native.Function:
    """By its full name, such as "linalg.eigh". `gathers` makes `f(x, 2, 3)` `f(x, (2, 3))`."""
    place = PLACES[name]
    _, summary, result, _ = ROWS[place]
    function = _native.make_function(place, RESULT_TYPES.get(result), gathers)
    module, _, bare = f"tenon.{name}".rpartition(".")
    # Where a pickle finds it.
    module = "tenon.nn._functions" if module == "tenon.nn" else module
    function.__name__ = function.__qualname__ = bare
    function.__module__, function.__doc__, function._place = module, summary, place
    return function


FUNCTIONS = {name: make(name) for name in PLACES}


def export(prefix: str, namespace: dict[str, Any]) -> list[str]:
    """Adds the functions of one module ("linalg", or "" for the top) and returns their names."""
    names = [name for name in FUNCTIONS if name.rpartition(".")[0] == prefix]
    namespace.update({name.rpartition(".")[2]: FUNCTIONS[name] for name in names})
    return [name.rpartition(".")[2] for name in names]


@functools.cache
def keywords_of(function: _native.Function) -> frozenset[str]:
    formals = _native.describe_formals(function._place)
    return frozenset(spelling for spellings, *_ in formals for spelling in spellings)


@functools.cache
def signature_of(function: _native.Function) -> inspect.Signature:
    parameters = []
    for spellings, _, text, is_keyword, is_variadic in _native.describe_formals(function._place):
        kind: Any = inspect.Parameter.POSITIONAL_OR_KEYWORD
        if is_keyword or is_variadic:
            kind = (
                inspect.Parameter.KEYWORD_ONLY if is_keyword else inspect.Parameter.VAR_POSITIONAL
            )
        default: object = inspect.Parameter.empty
        if text:
            default = _dtypes.BY_NAME.get(text) or _literal(text)
        parameters.append(inspect.Parameter(spellings[0], kind, default=default))
    return inspect.Signature(parameters)


def _literal(text: str) -> object:
    return float(text) if text.lstrip("-") in ("inf", "nan") else ast.literal_eval(text)


for _name, _member in {
    "__signature__": property(signature_of),
    "__reduce__": lambda function: function.__name__,
    "__repr__": lambda function: f"<function {function.__module__}.{function.__name__}>",
}.items():
    setattr(_native.Function, _name, _member)
