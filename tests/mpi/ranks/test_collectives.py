import functools

import ml_dtypes
import numpy as np
import pytest
from agreement import assert_same
from mpi4py import MPI

import tenon
from tenon import mpi

RANK, SIZE = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
DTYPES = [np.dtype(code) for code in "?bhilBHILefdFD"] + [np.dtype(ml_dtypes.bfloat16)]
LAYOUTS = [
    lambda x: x,
    lambda x: x.T,
    lambda x: x[::-2, 1::3],
    lambda x: x[:0],
    lambda x: x[:2, :0],
    lambda x: x[1:2, :],
]
OPS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}


def values(rank, dtype, shape=(37, 31)):
    """Integers that overflow, and floats whose sums and products are exact in any order."""
    rng = np.random.default_rng(rank)
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    real, imaginary = rng.integers(-3, 4, (2, *shape))
    if dtype.kind == "b":
        return real > 0
    return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_and_layout_arrives_as_numpy_would_have_it(backend, dtype):
    last = SIZE - 1
    for layout in LAYOUTS:
        parts = [layout(values(rank, dtype)) for rank in range(SIZE)]
        x = layout(tenon.array(values(RANK, dtype)))
        for name, ufunc in OPS.items():
            assert_same(mpi.all_reduce(x, name), functools.reduce(ufunc, parts))
        assert_same(mpi.broadcast(x, last), parts[last])
        assert_same(mpi.broadcast(x if RANK == 0 else None), parts[0])
        for axis in (0, -1):
            assert_same(mpi.all_gather(x, axis), np.concatenate(parts, axis))
            shards = np.array_split(parts[last], SIZE, axis)
            assert_same(
                mpi.scatter(x if last == RANK else None, axis=axis, root=last), shards[RANK]
            )
        assert_same(x, parts[RANK])


@pytest.mark.parametrize("backend", ["cpu", "mixed", "vulkan"], indirect=True)
def test_a_result_is_on_its_inputs_backend_and_can_be_computed_with(backend):
    with tenon.use("cpu-tbb"):
        x = tenon.arange(600.0).reshape(20, 30).to_backend(backend).T * 2
        expected = np.arange(600.0).reshape(20, 30).T * 2
        for result, wanted in [
            (mpi.all_reduce(x), expected * SIZE),
            (mpi.broadcast(x), expected),
            (mpi.all_gather(x[: 30 * RANK]), np.tile(expected, (SIZE - 1, 1))),
            (mpi.scatter(x), expected[mpi.shard(30)]),
            (mpi.mean(x, 0), expected.mean(0)),
        ]:
            assert result.device == x.device
            assert result.size == 0 or (result + 1).backend_type == backend
            assert_same(result + 1, wanted + 1, rtol=1e-15)


@pytest.mark.parametrize("count", [0, 1, 2, 7, 400])
def test_uneven_and_empty_shards_go_out_and_come_back(backend, count):
    whole = np.arange(count * 6).reshape(2, count, 3)
    mine = mpi.scatter(whole, axis=1)
    assert_same(mine, np.array_split(whole, SIZE, 1)[RANK])
    assert_same(mine, whole[:, mpi.shard(count)])
    assert_same(mpi.all_gather(mine, 1), whole)
    gathered = mpi.gather(mine, axis=1, root=SIZE - 1)
    if RANK == SIZE - 1:
        assert_same(gathered, whole)
    else:
        assert gathered is None


def test_numbers_broadcast_views_and_numpys_arrays_are_taken(backend):
    assert_same(mpi.all_reduce(RANK), np.int64(sum(range(SIZE))))
    assert_same(mpi.all_gather(RANK), np.arange(SIZE))
    assert_same(mpi.all_reduce(tenon.broadcast_to(1.0, (3, 2))), np.full((3, 2), float(SIZE)))
    array = np.ones(3)
    mpi.broadcast(array)[:] = 5
    mpi.all_reduce(array)[:] = 5
    assert (array == 1).all()


@pytest.mark.parametrize("op", ["min", "max"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "complex128"])
def test_a_nan_on_any_rank_wins(op, dtype):
    x = np.where(np.arange(SIZE + 1) == RANK, np.nan, 1).astype(dtype)
    assert_same(mpi.all_reduce(x, op), np.array([np.nan] * SIZE + [1], dtype))


def test_every_rank_gets_the_same_bits():
    x = np.random.default_rng(RANK).standard_normal(5000)
    x[:2] = [0.0, -0.0] if RANK % 2 else [-0.0, 0.0]
    for op in ("sum", "prod", "min", "max", "mean"):
        assert len(set(MPI.COMM_WORLD.allgather(np.asarray(mpi.all_reduce(x, op)).tobytes()))) == 1


def test_a_mean_neither_wraps_nor_overflows(backend):
    assert_same(mpi.all_reduce(np.int8(100 + RANK), "mean"), np.mean(100 + np.arange(SIZE)))
    assert_same(mpi.all_reduce(np.float16(60000), "mean"), np.float16(60000))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("count", [2, 41])
def test_moments_over_a_sharded_axis_are_those_of_the_whole(backend, dtype, count):
    whole = values(0, dtype, (3, count, 5))
    exact = whole.astype(np.clongdouble if dtype.kind == "c" else np.longdouble)
    mine = tenon.array(whole[:, mpi.shard(count)])
    for axis, keepdims in [(1, False), ((-2, 0), True), (None, False)]:
        for name, options in [("mean", {}), ("var", {"ddof": 1}), ("std", {})]:
            result = getattr(mpi, name)(mine, axis, keepdims=keepdims, **options)
            assert result.dtype == getattr(tenon, name)(tenon.array(whole)).dtype
            expected = getattr(np, name)(exact, axis, keepdims=keepdims, **options)
            expected = expected.astype(complex if expected.dtype.kind == "c" else float)
            scale = np.abs(expected if name != "mean" else exact).max()
            tolerance = 8 * tenon.finfo(result.dtype).eps * scale
            assert_same(result.astype(expected.dtype), expected, atol=float(tolerance))


def test_a_variance_survives_a_large_mean():
    whole = 1e9 + np.arange(10.0)
    assert_same(mpi.var(whole[mpi.shard(10)]), np.float64(8.25))


def test_a_communicator_of_the_programs_is_used_and_may_be_freed():
    for _ in range(3):
        half = MPI.COMM_WORLD.Split(RANK % 2)
        assert_same(mpi.all_gather(RANK, comm=half), np.arange(RANK % 2, SIZE, 2))
        assert (mpi.rank(half), mpi.size(half)) == (half.rank, half.size)
        assert (mpi.local_rank(half), mpi.local_size(half)) == (half.rank, half.size)
        half.Free()
    with pytest.raises(ValueError, match="COMM_NULL"):
        mpi.barrier(half)
    with pytest.raises(TypeError, match="expected an mpi4py communicator"):
        mpi.all_reduce(1, comm=0)


def test_the_duplicates_of_freed_communicators_are_freed():
    handles = []
    for _ in range(20):
        comm = MPI.COMM_WORLD.Dup()
        handles.append(comm.py2f())
        mpi.barrier(comm)
        comm.Free()
    # A new one takes the first free handle. Each leak would use up two.
    held = [MPI.COMM_WORLD.Dup() for _ in range(10)]
    assert held[-1].py2f() - min(handles) < 30
    for comm in held:
        comm.Free()


@pytest.mark.parametrize("backend", ["cpu", "mixed", "vulkan"], indirect=True)
@pytest.mark.parametrize("count", [0, 2, 7])
def test_a_trajectory_has_the_numbers_that_it_has_in_one_process(backend, count):
    alone, mine = tenon.spawn_rngs(5, count), mpi.spawn_rngs(5, count)
    for dtype in ("float64", "complex64"):
        expected = tenon.randn(alone, (count, 19), dtype)[mpi.shard(count)]
        drawn = tenon.randn(mine, (len(mine), 19), dtype)
        assert not mine or drawn.backend_type == backend
        assert_same(drawn, expected)


@pytest.mark.parametrize("backend", ["cpu", "vulkan"], indirect=True)
def test_uniforms_have_the_same_bits_whichever_rank_and_backend_draws_them(backend):
    drawn = tenon.stack([each.random(9) for each in mpi.spawn_rngs(5, 7)])
    assert drawn.backend_type == backend
    with tenon.use("reference"):
        expected = tenon.stack([each.random(9) for each in tenon.spawn_rngs(5, 7)])
    assert_same(mpi.all_gather(drawn), expected)


def test_the_keys_are_those_of_numpys_children():
    children = np.random.SeedSequence(9).spawn(5)[mpi.shard(5)]
    keys = [each.state[:16] for each in mpi.spawn_rngs(9, 5)]
    assert keys == [each.generate_state(4).tobytes() for each in children]
