"""Modules that only hold others."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, overload

from tenon.nn._module import Module


class _Row(Module):
    """Children in order, which are named by their positions unless they were given names."""

    def _items(self) -> list[Module]:
        return [child for child in vars(self).values() if isinstance(child, Module)]

    def __len__(self) -> int:
        return len(self._items())

    def __iter__(self) -> Iterator[Module]:
        return iter(self._items())

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return self._items()[index]
        part = object.__new__(type(self))
        vars(part).update(self._own(Module)[index], training=self.training)
        return part

    def __setitem__(self, index: int, module: Module) -> None:
        self.add_module(self._own(Module)[index][0], module)

    def append(self, module: Module) -> Self:
        number = len(self)
        while str(number) in vars(self):
            number += 1
        self.add_module(str(number), module)
        return self

    def extend(self, modules: Iterable[Module]) -> Self:
        for module in modules:
            self.append(module)
        return self


class Sequential(_Row):
    """Applies its layers in turn. They may be given as one mapping from names."""

    def __init__(self, *layers: Module | Mapping[str, Module]) -> None:
        super().__init__()
        for layer in layers:
            if isinstance(layer, Mapping):
                for name, named in layer.items():
                    self.add_module(name, named)
            else:
                self.append(layer)

    def forward(self, input: Any) -> Any:
        for layer in self._items():
            input = layer(input)
        return input


class ModuleList(_Row):
    """A list whose items are part of the tree, which those of a plain list are not."""

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        self.extend(() if modules is None else modules)


class ModuleDict(Module):
    """The same for a dict."""

    def __init__(self, modules: Mapping[str, Module] | None = None) -> None:
        super().__init__()
        for name, module in dict(modules or {}).items():
            self[name] = module

    def __getitem__(self, name: str) -> Any:
        return dict(self._own(Module))[name]

    def __setitem__(self, name: str, module: Module) -> None:
        self.add_module(name, module)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.items())

    def items(self) -> list[tuple[str, Module]]:
        return self._own(Module)

    def keys(self) -> list[str]:
        return [name for name, _ in self.items()]

    def values(self) -> list[Module]:
        return [module for _, module in self.items()]
