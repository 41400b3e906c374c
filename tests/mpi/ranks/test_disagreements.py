"""The last rank goes wrong. Every rank gets an error, and the next collective works."""

import re

import numpy as np
import pytest
from mpi4py import MPI

import tenon
from tenon import mpi

RANK, SIZE = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
LAST = SIZE - 1
IS_LAST = RANK == LAST
X = np.ones((3, 4))
several = pytest.mark.skipif(SIZE == 1, reason="one rank agrees with itself")


@pytest.fixture(autouse=True)
def _goes_on():
    yield
    assert mpi.all_reduce(1) == SIZE


def parameters(x):
    return [tenon.nn.Parameter(np.ones(2)), tenon.nn.Parameter(x)]


CALLS = {
    "all_reduce": mpi.all_reduce,
    "broadcast": mpi.broadcast,
    "scatter": mpi.scatter,
    "all_gather": mpi.all_gather,
    "gather": mpi.gather,
    "mean": lambda x: mpi.mean(x, 0),
    "var": lambda x: mpi.var(x, 0),
    "average_gradients": lambda x: mpi.average_gradients(parameters(x)),
    "broadcast_parameters": lambda x: mpi.broadcast_parameters(parameters(x)),
}


@several
@pytest.mark.parametrize("name", CALLS)
def test_a_shape_or_dtype_that_differs_is_named(name):
    start, end = f"^{name}: expected the same", f"on rank {LAST}$"
    with pytest.raises(ValueError, match=rf"{start} shape.*, 4\) on rank 0 and .*, 5\) {end}"):
        CALLS[name](np.ones((3, 5)) if IS_LAST else X)
    with pytest.raises(TypeError, match=f"{start} dtype.*float64 on rank 0 and float32 {end}"):
        CALLS[name](X.astype("float32") if IS_LAST else X)


@several
@pytest.mark.parametrize("name", CALLS)
def test_a_different_collective_is_named(name):
    message = f"same collective on every rank, got {name} on rank 0 and barrier on rank {LAST}"
    with pytest.raises(ValueError, match=message):
        mpi.barrier() if IS_LAST else CALLS[name](X)


@several
@pytest.mark.parametrize(
    ("subject", "call"),
    [
        ("op", lambda odd: mpi.all_reduce(X, "max" if odd else "sum")),
        ("root", lambda odd: mpi.broadcast(X, odd)),
        ("axis", lambda odd: mpi.scatter(X, axis=odd)),
        ("axis", lambda odd: mpi.all_gather(X, odd)),
        ("axes", lambda odd: mpi.mean(X, odd)),
        ("correction", lambda odd: mpi.var(X, ddof=odd)),
        ("seed", lambda odd: mpi.spawn_rngs(odd, 4)),
        ("count", lambda odd: mpi.spawn_rngs(1, 4 + odd)),
        ("number of parameters", lambda odd: mpi.average_gradients(parameters(X)[odd:])),
        ("bucket_bytes", lambda odd: mpi.average_gradients([], bucket_bytes=8 + odd)),
    ],
)
def test_an_argument_that_differs_is_named(subject, call):
    with pytest.raises(ValueError, match=f"expected the same {subject} on every rank"):
        call(int(IS_LAST))


def fails_on_the_last(kind, message):
    if IS_LAST:
        return pytest.raises(kind, match=message)
    return pytest.raises(mpi.RankError, match=f"rank {LAST} failed: .*{message}")


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda odd: mpi.all_reduce(object() if odd else X), TypeError, "object"),
        (lambda odd: mpi.all_reduce(X, "all" if odd else "sum"), ValueError, "expected an op"),
        (lambda odd: mpi.all_gather(X, 2 * odd), np.exceptions.AxisError, "axis 2 is out of"),
        (lambda odd: mpi.mean(X, (0, 1 - odd)), np.exceptions.AxisError, "given twice"),
        (lambda odd: mpi.broadcast(X, SIZE * odd), ValueError, "expected a root"),
        (lambda odd: mpi.scatter(None, root=LAST), ValueError, "expected a tensor"),
        (lambda odd: mpi.average_gradients([], weight=-odd), ValueError, "finite weight"),
        (lambda odd: mpi.all_reduce(tenon.broadcast_to(1, 2 ** (50 * odd))), MemoryError, "all"),
    ],
)
def test_the_others_hear_why_one_rank_could_not_take_part(call, kind, message):
    with fails_on_the_last(kind, message):
        call(int(IS_LAST))


@pytest.mark.parametrize("has_collective", [False, True])
def test_a_block_that_raises_on_one_rank_raises_on_all(has_collective):
    def work():
        mpi.barrier()
        if IS_LAST:
            raise OSError("the disk is full")
        if has_collective:
            mpi.all_reduce(X)

    with fails_on_the_last(OSError, "the disk is full") as caught, mpi.together(), mpi.together():
        work()
    assert IS_LAST or caught.value.rank == LAST


def test_an_error_that_a_block_has_caught_does_not_hide_the_next():
    def work():
        with pytest.raises(ValueError, match="expected a root"):
            mpi.broadcast(X, SIZE)
        if IS_LAST:
            raise OSError("the disk is full")

    with fails_on_the_last(OSError, "the disk is full"), mpi.together():
        work()


def test_the_ranks_leave_a_block_in_step_though_some_try_again():
    def work():
        if IS_LAST:
            raise OSError("the disk is full")
        for _ in range(RANK + 1):
            with pytest.raises(mpi.RankError, match="the disk is full"), mpi.together():
                mpi.barrier()

    with fails_on_the_last(OSError, "the disk is full"), mpi.together():
        work()


@several
@pytest.mark.parametrize("subject", ["collective", "number of enclosing blocks"])
def test_the_ranks_leave_a_block_in_step_though_one_calls_more(subject):
    def work():
        if IS_LAST:
            with mpi.together():
                if subject == "collective":
                    mpi.barrier()

    with pytest.raises(ValueError, match=f"expected the same {subject}"), mpi.together():
        work()


@several
def test_a_rank_that_frees_the_communicator_early_is_named():
    comm = MPI.COMM_WORLD.Dup()
    mpi.barrier(comm)
    for _ in range(0 if IS_LAST else 2):
        with pytest.raises(mpi.RankError, match=re.escape(f"rank {LAST} has left")):
            mpi.all_reduce(X, comm=comm)
    comm.Free()


def test_a_backward_pass_through_a_collective_is_refused():
    x = tenon.ones(3).requires_grad_()
    total = mpi.all_reduce(x.sum())
    assert total == 3 * SIZE
    with pytest.raises(tenon.GradientError, match="a collective has no derivative"):
        (total + x.sum()).backward()
