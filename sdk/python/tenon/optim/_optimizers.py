"""The optimisers. Their settings and state live in C++."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar

from tenon._native import Tensor
from tenon.autograd import enable_grad
from tenon.nn._backend import native
from tenon.nn._module import clear_gradients
from tenon.typing import ArrayLike

Parameters = Iterable[Tensor] | Iterable[Mapping[str, Any]]


def _native_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    renamed = dict(settings)
    if "betas" in renamed:
        renamed["beta1"], renamed["beta2"] = renamed.pop("betas")
    return renamed


def _tensors(given: Tensor | Iterable[Tensor]) -> list[Tensor]:
    if isinstance(given, set | frozenset):
        raise TypeError("expected parameters in an order, got a set")
    tensors = [given] if isinstance(given, Tensor) else list(given)
    for each in tensors:
        if not isinstance(each, Tensor):
            raise TypeError(f"expected tensors as parameters, got {type(each).__name__}")
    return tensors


class ParamGroup(Mapping[str, Any]):
    """One group's "params", its "name" if it was given one, and its settings, which may be set."""

    def __init__(self, optimizer: Any, place: int, fixed: dict[str, Any]) -> None:
        self._native, self._place, self._fixed = optimizer, place, fixed

    def _now(self) -> dict[str, Any]:
        settings = self._native.settings(self._place)
        if "beta1" in settings:
            settings["betas"] = (settings.pop("beta1"), settings.pop("beta2"))
        return {**self._fixed, **settings}

    def __getitem__(self, key: str) -> Any:
        return self._now()[key]

    def __setitem__(self, key: str, value: Any) -> None:
        if key in self._fixed:
            raise ValueError(f"a group's {key!r} cannot be changed; use add_param_group")
        self._native.set(self._place, _native_settings({key: value}))

    def __iter__(self) -> Iterator[str]:
        return iter(self._now())

    def __len__(self) -> int:
        return len(self._now())

    def __repr__(self) -> str:
        return repr({key: value for key, value in self.items() if key != "params"})


class Optimizer:
    """Takes parameters, or dicts that each have "params" and settings of their own."""

    _name: ClassVar[str] = ""
    """That of the rule in C++."""

    def __init__(self, params: Parameters, defaults: dict[str, Any]) -> None:
        if not self._name:
            raise TypeError(
                f"{type(self).__name__}: expected SGD, Adam, AdamW or a subclass of one; for a "
                "rule of your own, update the parameters under no_grad"
            )
        if isinstance(params, Tensor):
            raise TypeError(f"{self._name}: expected an iterable of tensors or dicts, got a tensor")
        given: Any = params if isinstance(params, set | frozenset) else list(params)
        self.defaults = defaults
        self.param_groups: list[ParamGroup] = []
        has_groups = any(isinstance(each, Mapping) for each in given)
        for group in given if has_groups else [{"params": given}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: Mapping[str, Any]) -> None:
        if "params" not in param_group:
            raise ValueError(f"{self._name}: expected 'params' in a group, got {list(param_group)}")
        settings = _native_settings({**self.defaults, **param_group})
        fixed: dict[str, Any] = {k: settings.pop(k) for k in ("params", "name") if k in settings}
        fixed["params"] = _tensors(fixed["params"])
        if self.param_groups:
            self._native.add_group(fixed["params"], settings)
        else:
            self._native: Any = native.optimizer(self._name, fixed["params"])
            self._native.set(0, settings)
        fixed["params"] = tuple(fixed["params"])  # A change to a list would change nothing.
        self.param_groups.append(ParamGroup(self._native, len(self.param_groups), fixed))

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Updates each parameter that has a gradient. It first calls `closure`, for the result."""
        loss = None if closure is None else enable_grad()(closure)()
        self._native.step()
        return loss

    def zero_grad(self, set_to_none: bool = True) -> None:
        if set_to_none:
            self._native.zero_grad()
        else:
            for group in self.param_groups:
                clear_gradients(group["params"], False)

    def backward_step(self, loss: Tensor) -> None:
        """`zero_grad`, `loss.backward` and `step`."""
        self.zero_grad()
        loss.backward()
        self.step()

    def state_dict(self) -> dict[str, Tensor]:
        """Settings and state as one flat dict of tensors, of which the large ones are shared."""
        return dict(self._native.state_dict())

    def load_state_dict(self, state_dict: Mapping[str, ArrayLike]) -> None:
        """Takes copies. An error lists names and shapes, and changes nothing."""
        self._native.load_state_dict(dict(state_dict))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.param_groups})"


class SGD(Optimizer):
    """Gradient descent, perhaps with momentum."""

    _name = "SGD"

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
    ) -> None:
        defaults = {"lr": lr, "momentum": momentum, "dampening": dampening, "nesterov": nesterov}
        super().__init__(params, {**defaults, "weight_decay": weight_decay})


class Adam(Optimizer):
    """With bias correction. Weight decay is added to the gradient."""

    _name = "Adam"

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        defaults = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, defaults)


class AdamW(Adam):
    """Adam, but weight decay shrinks the parameter itself, before the step."""

    _name = "AdamW"

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay)
