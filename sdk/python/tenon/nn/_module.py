"""The tree of modules. Whatever is assigned to an attribute is part of it."""

import os
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self, TypeVar

from tenon import _dtypes
from tenon._functions import array
from tenon._native import Tensor
from tenon.nn._backend import native
from tenon.typing import ArrayLike, DTypeLike

T = TypeVar("T")


class Parameter(Tensor):
    """A tensor that its module trains. It shares the storage of a tensor, and copies an array."""

    def __new__(cls, data: ArrayLike, requires_grad: bool = True) -> Self:
        own = data.detach() if isinstance(data, Tensor) else array(data)
        made = super().__new__(cls, own)
        made.requires_grad_(requires_grad)
        return made

    def __init__(self, data: ArrayLike, requires_grad: bool = True) -> None:
        pass

    @property
    def data(self) -> Tensor:
        """The same as `detach()`. Setting it copies values of the same shape in."""
        return self.detach()

    @data.setter
    def data(self, values: ArrayLike) -> None:
        native.load_state_dict({"data": self.detach()}, {"data": values}, True)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (self.detach(), self.requires_grad)

    def __deepcopy__(self, memo: object) -> Self:
        return type(self)(self.detach().copy(), self.requires_grad)


class Unmatched(NamedTuple):
    """The names that a load which was not strict passed over."""

    missing_keys: list[str]
    unexpected_keys: list[str]


def clear_gradients(parameters: Iterable[Tensor], set_to_none: bool) -> None:
    for parameter in parameters:
        if set_to_none:
            parameter.grad = None
        elif parameter.grad is not None:
            parameter.grad[...] = 0


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _once(named: Iterable[tuple[str, T]]) -> Iterator[tuple[str, T]]:
    seen: set[int] = set()
    for name, item in named:
        if id(item) not in seen:
            seen.add(id(item))
            yield name, item


class Module:
    """As PyTorch's: subclass it, assign layers and parameters to it, and define `forward`."""

    training: bool = True
    _is_saved: Mapping[str, bool] = {}
    """By the names of the buffers."""

    def __init__(self) -> None:
        self.training = True

    def _no_forward(self, *inputs: Any, **options: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define forward")

    forward: Callable[..., Any] = _no_forward

    def __call__(self, *inputs: Any, **options: Any) -> Any:
        return self.forward(*inputs, **options)

    def __setattr__(self, name: str, value: object) -> None:
        # Anything else in its place would leave the tree unnoticed.
        kind: type = Tensor if name in self._is_saved else object
        for member in (Parameter, Module):
            kind = member if isinstance(vars(self).get(name), member) else kind
        if value is not None and not isinstance(value, kind):
            raise TypeError(
                f"{type(self).__name__}: expected a {kind.__name__} or None for '{name}', "
                f"got {type(value).__name__}"
            )
        super().__setattr__(name, value)

    def _register(self, name: str, value: object, kind: type) -> None:
        if not name or "." in name:
            raise KeyError(f"expected a name that is not empty and has no dot, got {name!r}")
        if hasattr(type(self), name):
            raise KeyError(f"{type(self).__name__} has an attribute '{name}' already")
        if value is not None and not isinstance(value, kind):
            raise TypeError(f"expected a {kind.__name__} for '{name}', got {type(value).__name__}")
        setattr(self, name, value)

    def add_module(self, name: str, module: "Module | None") -> None:
        self._register(name, module, Module)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        self._register(name, param, Parameter)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """State that is not trained. It is in the `state_dict` if it is `persistent`."""
        self._register(name, tensor, Tensor)
        self._is_saved = {**self._is_saved, name: persistent}

    def _own(self, kind: type[T]) -> list[tuple[str, T]]:
        return [(name, item) for name, item in vars(self).items() if isinstance(item, kind)]

    def _own_parameters(self) -> list[tuple[str, Parameter]]:
        return [each for each in self._own(Parameter) if each[0] not in self._is_saved]

    def _own_buffers(self) -> list[tuple[str, Tensor]]:
        return [each for each in self._own(Tensor) if each[0] in self._is_saved]

    def _walk(self, prefix: str, above: tuple[int, ...] = ()) -> Iterator[tuple[str, "Module"]]:
        """A shared module comes once for each of its names, and one that holds its parent ends."""
        if id(self) not in above:
            yield prefix, self
            for name, child in self._own(Module):
                yield from child._walk(_joined(prefix, name), (*above, id(self)))

    def _gather(
        self, own: Callable[["Module"], list[tuple[str, T]]], prefix: str, recurse: bool
    ) -> Iterator[tuple[str, T]]:
        modules = self._walk(prefix) if recurse else [(prefix, self)]
        return ((_joined(path, name), item) for path, each in modules for name, item in own(each))

    def named_modules(self, *, prefix: str = "") -> Iterator[tuple[str, "Module"]]:
        return _once(self._walk(prefix))

    def named_children(self) -> Iterator[tuple[str, "Module"]]:
        return _once(self._own(Module))

    def named_parameters(
        self, prefix: str = "", recurse: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        return _once(self._gather(Module._own_parameters, prefix, recurse))

    def named_buffers(self, prefix: str = "", recurse: bool = True) -> Iterator[tuple[str, Tensor]]:
        return _once(self._gather(Module._own_buffers, prefix, recurse))

    def modules(self) -> Iterator["Module"]:
        return (module for _, module in self.named_modules())

    def children(self) -> Iterator["Module"]:
        return (module for _, module in self.named_children())

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def _own_state(self) -> list[tuple[str, Tensor]]:
        saved = [each for each in self._own_buffers() if self._is_saved[each[0]]]
        return [*self._own_parameters(), *saved]

    def state_dict(self) -> dict[str, Tensor]:
        """Parameters and buffers. The tensors share their storage, and require no gradients."""
        return {name: each.detach() for name, each in self._gather(Module._own_state, "", True)}

    def load_state_dict(
        self, state_dict: Mapping[str, ArrayLike], strict: bool = True
    ) -> Unmatched:
        """Copies the values in. An error lists names and shapes, and changes nothing."""
        return Unmatched(*native.load_state_dict(self.state_dict(), dict(state_dict), bool(strict)))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the `state_dict` as .safetensors."""
        native.save_state(self.state_dict(), os.fspath(file))

    def load(self, file: str | os.PathLike[str], strict: bool = True) -> Unmatched:
        """`load_state_dict` from a .safetensors or .npz file."""
        return Unmatched(*native.load_state(self.state_dict(), os.fspath(file), bool(strict)))

    def train(self, mode: bool = True) -> Self:
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def apply(self, fn: Callable[["Module"], object]) -> Self:
        """Calls `fn` on every module of the tree, children first."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        clear_gradients(self.parameters(), set_to_none)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for parameter in self.parameters():
            parameter.requires_grad_(requires_grad)
        return self

    def to(self, device: DTypeLike | None = None, dtype: DTypeLike | None = None) -> Self:
        """Ties every variable to a backend, or converts those that are not integers, in place."""
        if not isinstance(device, str | None) or device in _dtypes.BY_NAME:
            if dtype is not None:
                raise TypeError(f"to: expected a device and then a dtype, got {device!r} first")
            device, dtype = None, device
        for variable in (*self.parameters(), *self.buffers()):
            if device is not None:
                native.tie(variable, str(device))
            if dtype is not None:
                native.convert(variable, _dtypes.dtype(dtype))
        return self

    def cpu(self) -> Self:
        return self.to("cpu")

    def cuda(self, device: int = 0) -> Self:
        return self.to(f"cuda:{device}")

    def half(self) -> Self:
        return self.to(_dtypes.float16)

    def float(self) -> Self:
        return self.to(_dtypes.float32)

    def double(self) -> Self:
        return self.to(_dtypes.float64)

    def extra_repr(self) -> str:
        """The options that `repr` shows."""
        options = (each for each in vars(self).items() if isinstance(each[1], _PLAIN))
        return ", ".join(f"{k}={v!r}" for k, v in options if k != "training" and k[0] != "_")

    def __repr__(self) -> str:
        lines = [f"({name}): {child!r}" for name, child in self._own(Module)]
        if not lines:
            return f"{type(self).__name__}({self.extra_repr()})"
        body = "\n".join(filter(None, [self.extra_repr(), *lines]))
        return f"{type(self).__name__}(\n{textwrap.indent(body, '  ')}\n)"


_PLAIN = (int, float, str, tuple)
