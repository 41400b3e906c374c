"""NumPy's functions on tensors: by Tenon's of the same name, or else by NumPy, as a fallback."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from tenon import _dtypes, _files, _functions, _introspection, _native, _table
from tenon._errors import GradientError
from tenon._native import Tensor

_MODULES = {"numpy": "", "numpy.linalg": "linalg.", "numpy.fft": "fft."}
_METHODS = {
    ("add", "reduce"): "sum",
    ("multiply", "reduce"): "prod",
    ("maximum", "reduce"): "max",
    ("minimum", "reduce"): "min",
    ("logical_and", "reduce"): "all",
    ("logical_or", "reduce"): "any",
    ("add", "accumulate"): "cumsum",
    ("multiply", "accumulate"): "cumprod",
}
# NumPy writes the files that hold objects or text. It computes nothing, so that is no fallback.
_WRITERS = {"save", "savez", "savez_compressed"}
_FROM_SCIPY = ("erf", "erfc")


def _pinv(a: Any, rcond: Any = None, hermitian: bool = False, **options: Any) -> Any:
    """NumPy's default cutoff is not the standard's."""
    if rcond is not None or "rtol" not in options:
        options["rcond"] = 1e-15 if rcond is None else rcond
    return _table.FUNCTIONS["linalg.pinv"](a, hermitian=hermitian, **options)


_native.forwards.update(
    {
        np.shape: _introspection.shape,
        np.ndim: _introspection.ndim,
        np.size: _introspection.size,
        np.iscomplexobj: _introspection.iscomplexobj,
        np.isrealobj: _introspection.isrealobj,
        np.can_cast: lambda from_, to, casting="safe": _introspection.can_cast(from_, to, casting),
        np.result_type: lambda *given: _introspection.result_type(*given).dtype,
        np.linalg.pinv: _pinv,
        np.save: _files.save_as_numpy,
        np.savez: _files.savez,
        np.savez_compressed: _files.savez_compressed,
    }
)


def to_np(x: object) -> np.ndarray[Any, Any]:
    """A NumPy array with x's values, from any device. For a tensor it is a copy."""
    if not isinstance(x, Tensor):
        is_on_device = hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray)
        return to_np(Tensor(x)) if is_on_device else np.asarray(x)  # type: ignore[arg-type]
    array = np.empty(x.shape, x.dtype)
    _native.copy_into(x, x.dtype, array.reshape(-1).view(np.uint8))
    return array


class _Fallback:
    """One call by NumPy. It sees the tensors' own memory, so what it writes there takes effect."""

    def __init__(self, name: str, reason: str) -> None:
        self.complaint = f"{name}: {reason}, and NumPy records no gradients; use detach()"
        self.lent: list[tuple[np.ndarray[Any, Any], object]] = []
        self.device = "cpu"

    def lend(self, given: Any) -> Any:
        if isinstance(given, Tensor):
            if given.requires_grad and _native.is_grad_enabled():
                raise GradientError(self.complaint)
            self.device = given.device if self.device == "cpu" else self.device
            self.lent.append((given.__array__(), given))
            return self.lent[-1][0]
        if type(given) in (list, tuple):
            return type(given)(map(self.lend, given))
        return given

    def take(self, result: Any) -> Any:
        if isinstance(result, (list, tuple)):
            return getattr(result, "_make", type(result))([self.take(each) for each in result])
        for array, original in self.lent:
            if result is array:
                return original
        is_array = type(result) is np.ndarray or isinstance(result, np.generic)
        if not is_array or result.dtype.name not in _dtypes.BY_NAME:
            return result
        # Work on memory of NumPy's is never fused, so only a view stays there.
        is_view = any(np.may_share_memory(result, array) for array, _ in self.lent)
        tensor = _functions.asarray(result, copy=None if is_view else True)
        tensor = tensor[()] if isinstance(result, np.generic) else tensor
        return tensor if self.device == "cpu" else tensor.to_backend(self.device)


def _fall_back(
    name: str, reason: str, function: Callable[..., Any], args: Any, kwargs: dict[str, Any]
) -> Any:
    counts = name not in _WRITERS
    if counts and _native.forbids_fallbacks():
        _native.report_fallback(name, reason)
    call = _Fallback(name, reason)
    out = kwargs.get("out")
    outs = out if isinstance(out, tuple) else (out,)
    call.lent += [(each, each) for each in outs if isinstance(each, np.ndarray)]
    lent = {keyword: call.lend(value) for keyword, value in kwargs.items()}
    result = function(*call.lend(args), **lent)
    # Only now, since a call that NumPy refuses too was merely wrong.
    if counts:
        _native.report_fallback(name, reason)
    return call.take(result)


def _forward(
    name: str,
    ours: Callable[..., Any] | None,
    theirs: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    reason = "Tenon has no such function"
    if ours is not None:
        try:
            return ours(*args, **kwargs)
        except TypeError as error:
            reason = str(error).removeprefix(f"{name.rpartition('.')[2]}: ")
    return _fall_back(name, reason, theirs, args, kwargs)


def _as_in_scipy(ours: Callable[..., Any], theirs: Any) -> Callable[..., Any]:
    # SciPy takes its first loop that fits, which is float32's from version 1.18.
    for_narrow = "float32" if theirs.types[0] == "f->f" else "float64"

    def call(x: Any, *args: Any, **kwargs: Any) -> Any:
        x = Tensor(x)
        keeps_dtype = x.dtype.kind == "c" or x.dtype is _dtypes.float32
        dtype = for_narrow if x.dtype.itemsize <= 2 else "float64"
        return ours(x if keeps_dtype else x.astype(dtype, copy=False), *args, **kwargs)

    return call


def _look_up(function: Any) -> Callable[..., Any] | None:
    name = function.__name__
    special = sys.modules.get("scipy.special._ufuncs")
    if name in _FROM_SCIPY and getattr(special, name, None) is function:
        return _as_in_scipy(_table.FUNCTIONS[name], function)
    prefix = _MODULES.get(getattr(function, "__module__", ""))
    return None if prefix is None else _table.FUNCTIONS.get(prefix + name)


def _counterpart(function: Any) -> Callable[..., Any] | None:
    if function not in _native.forwards:
        ours = _look_up(function)
        if ours is None:
            return None
        _native.forwards[function] = ours
    return _native.forwards[function]


def _is_foreign(kind: type, protocol: str) -> bool:
    theirs = getattr(kind, protocol, getattr(np.ndarray, protocol))
    return not issubclass(kind, Tensor) and theirs is not getattr(np.ndarray, protocol)


def _has_own_meaning(kind: type) -> bool:
    return issubclass(kind, (np.ma.MaskedArray, np.matrix))


def array_function(
    function: Any, types: tuple[type, ...], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if any(_is_foreign(kind, "__array_function__") for kind in types):
        return NotImplemented
    name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
    ours = None if any(map(_has_own_meaning, types)) else _counterpart(function)
    # Past the dispatch, which a tensor in some unusual container would bring back here.
    return _forward(name, ours, getattr(function, "__wrapped__", function), args, kwargs)


def _add_at(x: Any, key: Any, values: Any) -> None:
    # NumPy rounds each sum, and `add_at` each term.
    if Tensor(x).dtype.kind in "iub" and Tensor(values).dtype.kind in "fc":
        raise TypeError("expected integers to add to integers")
    _functions.add_at(x, *(key if isinstance(key, tuple) else (key,)), values=values)


@functools.lru_cache(maxsize=256)
def _ufunc_method(ufunc: np.ufunc, method: str) -> Callable[..., Any] | None:
    plain = _counterpart(ufunc)
    if plain is None or method == "__call__":
        return plain

    def outer(x: Any, y: Any, **kwargs: Any) -> Any:
        return plain(Tensor(x)[(..., *[None] * Tensor(y).ndim)], Tensor(y), **kwargs)

    def along(x: Any, axis: Any = 0, **kwargs: Any) -> Any:
        if method == "accumulate" and (axis is None or Tensor(x).ndim == 0):
            raise TypeError("expected one axis")
        is_0d = (x if type(x) is Tensor else Tensor(x)).ndim == 0
        return row(x, None if is_0d and axis == 0 else axis, **kwargs)

    if ufunc is np.add and method == "at":
        return _add_at
    if method == "outer":
        return outer
    if (name := _METHODS.get((ufunc.__name__, method))) not in _table.FUNCTIONS:
        return None
    row = _table.FUNCTIONS[name]
    return along


def array_ufunc(ufunc: np.ufunc, method: str, *args: Any, **kwargs: Any) -> Any:
    others = [type(each) for each in (*args, *kwargs.get("out", ())) if type(each) is not Tensor]
    if others and any(_is_foreign(kind, "__array_ufunc__") for kind in others):
        return NotImplemented
    name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    ours = None if others and any(map(_has_own_meaning, others)) else _ufunc_method(ufunc, method)
    return _forward(name, ours, getattr(ufunc, method), args, kwargs)
