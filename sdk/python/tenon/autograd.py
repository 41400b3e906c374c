"""Reverse-mode gradients, with PyTorch's names."""

import functools
import inspect
import threading
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar, cast

from tenon import _functions, _native
from tenon._errors import GradientError
from tenon._native import Tensor
from tenon.typing import ArrayLike

__all__ = ["Function", "FunctionCtx", "enable_grad", "grad", "is_grad_enabled", "no_grad"]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def is_grad_enabled() -> bool:
    """Whether this thread records ops on tensors that require gradients."""
    return _native.is_grad_enabled()


class _OuterModes(threading.local):
    def __init__(self) -> None:
        self.stack: list[bool] = []


_outer = _OuterModes()


class _GradMode:
    _is_enabled: bool

    def __new__(cls, function: Callable[..., Any] | None = None) -> Any:
        """As a decorator it needs no parentheses."""
        mode = super().__new__(cls)
        return mode if function is None else mode(function)

    def __enter__(self) -> None:
        _outer.stack.append(_native.is_grad_enabled())
        _native.set_grad_enabled(self._is_enabled)

    def __exit__(self, *error: object) -> None:
        _native.set_grad_enabled(_outer.stack.pop())

    def __call__(self, function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        @functools.wraps(function)
        def call(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
            with self:
                return function(*args, **kwargs)

        @functools.wraps(function)
        def generate(*args: Any, **kwargs: Any) -> Any:
            # The mode holds while the generator runs, and not while it waits.
            generator: Any = function(*args, **kwargs)
            sent = None
            try:
                while True:
                    with self:
                        value = generator.send(sent)
                    sent = yield value
            except StopIteration as end:
                return end.value
            finally:
                with self:
                    generator.close()

        is_generator = inspect.isgeneratorfunction(function)
        return cast("Callable[_Parameters, _Result]", generate) if is_generator else call


class no_grad(_GradMode):
    """A context manager or a decorator: this thread records nothing, and may write to leaves."""

    _is_enabled = False


class enable_grad(_GradMode):
    """Undoes an outer `no_grad`."""

    _is_enabled = True


def _several(given: Any) -> list[Any]:
    return [given] if hasattr(given, "shape") else list(given)


def grad(
    outputs: Tensor | Sequence[Tensor],
    inputs: Tensor | Sequence[Tensor],
    grad_outputs: Tensor | Sequence[ArrayLike | None] | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    allow_unused: bool = False,
) -> tuple[Any, ...]:
    """The gradient of the outputs with respect to each input. No tensor's `grad` changes.

    With `create_graph` the results can be differentiated in turn. With `allow_unused`, an input
    that no output depends on gets None instead of an error.
    """
    given = [] if grad_outputs is None else _several(grad_outputs)
    return tuple(
        _native.gradients_of(
            _several(outputs),
            _several(inputs),
            given,
            bool(retain_graph),
            bool(create_graph),
            bool(allow_unused),
        )
    )


class FunctionCtx:
    """What the two halves of a `Function` share. It also keeps any attribute that you set."""

    needs_input_grad: tuple[bool, ...] = ()
    saved_tensors: tuple[Any, ...] = ()
    _constants: tuple[Tensor, ...] = ()
    _makes_zeros = True

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        """They come back as `saved_tensors`, checked for changes, and are freed after the pass."""
        if not all(each is None or isinstance(each, Tensor) for each in tensors):
            raise TypeError("save_for_backward: expected tensors; keep other values as attributes")
        self.saved_tensors = tensors

    def mark_non_differentiable(self, *outputs: Tensor) -> None:
        """These outputs will require no gradients."""
        self._constants = outputs

    def set_materialize_grads(self, value: bool) -> None:
        """Whether an output that was not used has zeros for a gradient, as by default, or None."""
        self._makes_zeros = value


class _Call:
    """One call of a `Function`. Once its forward half is over, it holds no tensors."""

    def __init__(self, function: "type[Function]") -> None:
        self.function = function
        self.ctx = FunctionCtx()
        self.returns_tuple = False
        self.forms: list[tuple[tuple[int, ...], Any] | None] = []

    def forward(self, args: tuple[Any, ...], rest: list[Any], needs: tuple[bool, ...]) -> Any:
        """The outputs that join the graph, and what to save. The other outputs go to `rest`."""
        ctx, function = self.ctx, self.function
        ctx.needs_input_grad = needs
        if function.setup_context is Function.setup_context:
            result = function.forward(ctx, *args)
        else:
            result = function.forward(*args)
            function.setup_context(ctx, args, result)
        self.returns_tuple = isinstance(result, tuple)
        outputs = []
        for each in result if self.returns_tuple else (result,):
            is_tensor = isinstance(each, Tensor)
            joins = is_tensor and not any(each is constant for constant in ctx._constants)
            self.forms.append((each.shape, each.dtype) if is_tensor else None)
            outputs.append(each if joins else None)
            rest.append(None if joins else each.detach() if is_tensor else each)
        saved, ctx.saved_tensors, ctx._constants = ctx.saved_tensors, (), ()
        return outputs, saved

    def backward(self, needs: tuple[bool, ...], saved: list[Any], gradients: list[Any]) -> Any:
        ctx = self.ctx
        for k, form in enumerate(self.forms):
            if gradients[k] is None and form is not None and ctx._makes_zeros:
                gradients[k] = _functions.zeros(form[0], dtype=form[1])
        ctx.needs_input_grad, ctx.saved_tensors = needs, tuple(saved)
        try:
            result = self.function.backward(ctx, *gradients)
        finally:
            ctx.saved_tensors = ()
        given = result if isinstance(result, (tuple, list)) else (result,)
        # Arguments that were left to their defaults still get their None.
        return given[: len(needs)] if all(each is None for each in given[len(needs) :]) else given


class Function:
    """A function with a derivative of your own.

    Subclass it with the static methods `forward(ctx, *args)` and `backward(ctx, *gradients)`, and
    call `apply`. `forward` is not recorded, so it may use NumPy. `backward` gets a gradient for
    each output, and returns one, or None, for each argument.
    """

    forward: Callable[..., Any]

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        """If a subclass has this, it fills in `ctx`, which `forward` then does not take."""

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        raise GradientError("backward: this Function has no backward method")

    @classmethod
    def apply(cls, *args: Any) -> Any:
        call = _Call(cls)
        rest: list[Any] = []
        outputs = _native.apply_function(
            cls.__name__,
            [each if isinstance(each, Tensor) else None for each in args],
            functools.partial(call.forward, args, rest),
            call.backward,
        )
        results = [other if own is None else own for own, other in zip(outputs, rest, strict=True)]
        return tuple(results) if call.returns_tuple else results[0]
