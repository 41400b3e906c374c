"""Tensors across the ranks of an MPI job. docs/scaling.md is the guide.

`comm` is an mpi4py communicator. Without one, a call is for all ranks of the job, needs no mpi4py,
and starts MPI if nothing else has.

From `init` on, the functions are collective: every rank calls them, in the same order. If the calls
differ, all ranks raise the same ValueError, or TypeError for a dtype. If one rank fails, it raises
its own error and the others `RankError`.
"""

import contextlib
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, SupportsIndex, TypeAlias

from tenon._functions import asarray
from tenon._native import Generator, Tensor
from tenon._ranks import Comm, Watch, described, native, place_in, ranks_of
from tenon.nn import Module
from tenon.typing import ArrayLike

__all__ = [
    "RankError",
    "all_gather",
    "all_reduce",
    "average_gradients",
    "barrier",
    "broadcast",
    "broadcast_parameters",
    "gather",
    "init",
    "is_available",
    "local_rank",
    "local_size",
    "mean",
    "rank",
    "scatter",
    "shard",
    "size",
    "spawn_rngs",
    "std",
    "together",
    "var",
]

_Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
_OPS = ("sum", "prod", "min", "max", "mean")  # In the order of mpi::Op.


class RankError(RuntimeError):
    """Another rank has failed or left, so this one's collective cannot be done."""

    def __init__(self, message: str, rank: int = 0) -> None:
        super().__init__(message)
        self.rank = rank


def _whole(name: str, given: SupportsIndex, allowed: range = range(-(2**31), 2**31)) -> int:
    number = operator.index(given)
    if number not in allowed:
        raise ValueError(f"expected {name} from {allowed[0]} to {allowed[-1]}, got {number}")
    return number


def _axes(axis: _Axes) -> list[int] | None:
    if axis is None:
        return None
    return [_whole("an axis", each) for each in (axis if isinstance(axis, Sequence) else [axis])]


def _tensors(op: str, given: Iterable[Tensor]) -> list[Tensor]:
    tensors = [given] if isinstance(given, Tensor) else list(given)
    for each in tensors:
        if not isinstance(each, Tensor):
            raise TypeError(f"{op}: expected a module or tensors, got {type(each).__name__}")
    return tensors


def is_available() -> bool:
    """Whether Tenon was built with MPI, and finds it. If not, the other functions say why."""
    try:
        native()
    except ImportError:
        return False
    return True


def rank(comm: Comm | None = None) -> int:
    """This process's number, from 0."""
    return place_in(comm)[0]


def size(comm: Comm | None = None) -> int:
    """The number of ranks."""
    return place_in(comm)[1]


def local_rank(comm: Comm | None = None) -> int:
    """As `rank`, among the ranks on this machine. As the first call on `comm`, it is collective."""
    return ranks_of(comm).local_rank()


def local_size(comm: Comm | None = None) -> int:
    """The number of ranks on this machine. As the first call on `comm`, it is collective."""
    return ranks_of(comm).local_size()


def shard(count: SupportsIndex, *, comm: Comm | None = None) -> slice:
    """This rank's part of `count` items. As in `array_split`, the first parts are longer by 1."""
    mine: slice = native().shard(_whole("a count", count, range(2**63)), *place_in(comm))
    return mine


def init(comm: Comm | None = None) -> None:
    """Takes this rank's GPU and its share of the cores, unless `device` and `threads` are set.

    That starts a new runtime, so call it before making a tensor. A second call changes nothing.
    Without it, a collective warns once if the ranks compete for cores or for a GPU.
    """
    ranks_of(comm).init()


def barrier(comm: Comm | None = None) -> None:
    """Waits for every rank."""
    ranks_of(comm).barrier()


@contextlib.contextmanager
def together(comm: Comm | None = None) -> Iterator[None]:
    """A `with` block that raises on every rank if it raises on any. It may hold collectives."""
    ranks = ranks_of(comm)
    ranks.enter_block()
    try:
        yield
    except BaseException as error:
        ranks.leave_block(described(error))
        raise
    ranks.leave_block(None)


def spawn_rngs(
    seed: SupportsIndex, count: SupportsIndex, *, comm: Comm | None = None
) -> list[Generator]:
    """`tenon.spawn_rngs(seed, count)[shard(count)]`, without making the other ranks' generators."""
    with Watch(comm) as ranks:
        numbers = _whole("a seed", seed, range(2**64)), _whole("a count", count, range(2**32))
    return ranks.spawn_rngs(*numbers)


def all_reduce(
    x: ArrayLike,
    op: Literal["sum", "prod", "min", "max", "mean"] = "sum",
    *,
    comm: Comm | None = None,
) -> Tensor:
    """The ranks' tensors, combined element by element. Only the mean changes an integer dtype."""
    with Watch(comm) as ranks:
        if op not in _OPS:
            raise ValueError(f"all_reduce: expected an op among {_OPS}, got {op!r}")
        x = asarray(x)
    return ranks.all_reduce(x, _OPS.index(op))


def broadcast(x: ArrayLike | None, root: int = 0, *, comm: Comm | None = None) -> Tensor:
    """The root's tensor. The other ranks pass None, or a tensor of its shape and dtype."""
    with Watch(comm) as ranks:
        x, root = None if x is None else asarray(x), _whole("a root", root)
    return ranks.broadcast(x, root)


def scatter(
    x: ArrayLike | None, *, axis: int = 0, root: int = 0, comm: Comm | None = None
) -> Tensor:
    """This rank's `shard` of the root's tensor. The other ranks pass what `broadcast` takes."""
    with Watch(comm) as ranks:
        x = None if x is None else asarray(x)
        axis, root = _whole("an axis", axis), _whole("a root", root)
    return ranks.scatter(x, axis, root)


def all_gather(x: ArrayLike, axis: int = 0, *, comm: Comm | None = None) -> Tensor:
    """The ranks' tensors, concatenated along an axis whose lengths may differ. A scalar has 1."""
    with Watch(comm) as ranks:
        x, axis = asarray(x), _whole("an axis", axis)
    return ranks.all_gather(x, axis)


def gather(
    x: ArrayLike, *, axis: int = 0, root: int = 0, comm: Comm | None = None
) -> Tensor | None:
    """As `all_gather`, for the root alone. The other ranks get None."""
    with Watch(comm) as ranks:
        x, axis, root = asarray(x), _whole("an axis", axis), _whole("a root", root)
    return ranks.gather(x, axis, root)


def mean(
    x: ArrayLike, axis: _Axes = None, *, keepdims: bool = False, comm: Comm | None = None
) -> Tensor:
    """As `tenon.mean`, of a tensor that is sharded along one of the reduced axes."""
    with Watch(comm) as ranks:
        arguments = asarray(x), _axes(axis), bool(keepdims)
    return ranks.mean(*arguments)


def var(
    x: ArrayLike,
    axis: _Axes = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    comm: Comm | None = None,
) -> Tensor:
    """As `tenon.var`, of a tensor that is sharded along one of the reduced axes."""
    with Watch(comm) as ranks:
        arguments = asarray(x), _axes(axis), bool(keepdims), float(ddof)
    return ranks.var(*arguments)


def std(
    x: ArrayLike,
    axis: _Axes = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    comm: Comm | None = None,
) -> Tensor:
    """The square root of `var`."""
    with Watch(comm) as ranks:
        arguments = asarray(x), _axes(axis), bool(keepdims), float(ddof)
    return ranks.std(*arguments)


def broadcast_parameters(
    model: Module | Iterable[Tensor], root: int = 0, *, comm: Comm | None = None
) -> None:
    """Writes the root's parameters and buffers into every rank's model, or into those tensors."""
    with Watch(comm) as ranks:
        given = [*model.parameters(), *model.buffers()] if isinstance(model, Module) else model
        tensors, root = _tensors("broadcast_parameters", given), _whole("a root", root)
    ranks.broadcast_parameters(tensors, root)


def average_gradients(
    model: Module | Iterable[Tensor],
    *,
    weight: float = 1,
    bucket_bytes: int = 25 << 20,
    comm: Comm | None = None,
) -> None:
    """Sets each parameter's gradient to the mean of the ranks', in messages of `bucket_bytes`.

    `weight` is the number of rows behind this rank's mean loss; with 0 it adds nothing. A missing
    gradient counts as zero, and one that is missing on every rank stays so.
    """
    with Watch(comm) as ranks:
        given = model.parameters() if isinstance(model, Module) else model
        tensors = _tensors("average_gradients", given)
        options = float(weight), _whole("bucket_bytes", bucket_bytes, range(1, 2**63))
    ranks.average_gradients(tensors, *options)
