import numpy as np
import pytest
from agreement import assert_same
from mpi4py import MPI

import tenon
from tenon import mpi, nn

RANK, SIZE = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size


@pytest.mark.parametrize("backend", ["cpu", "mixed", "vulkan"], indirect=True)
@pytest.mark.parametrize(("rows", "bucket_bytes"), [(2, 1), (7, 1 << 20)])
def test_training_on_shards_follows_the_gradient_of_the_whole_batch(backend, rows, bucket_bytes):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((rows, 50)), rng.standard_normal((rows, 4))
    nn.manual_seed(RANK)
    with tenon.use("cpu-tbb"):
        model = nn.Linear(50, 4).to("float64").to(backend)
    mpi.broadcast_parameters(model)
    weight, bias = MPI.COMM_WORLD.bcast(
        [tenon.to_np(p.detach()).copy() for p in model.parameters()]
    )
    optimizer = tenon.optim.SGD(model.parameters(), lr=0.01)
    own_x, own_y = (tenon.array(each[mpi.shard(rows)]) for each in (x, y))
    for _ in range(3):
        optimizer.zero_grad()
        ((model(own_x) - own_y) ** 2).mean().backward()
        mpi.average_gradients(model, weight=len(own_x), bucket_bytes=bucket_bytes)
        optimizer.step()
        slope = 2 * (x @ weight.T + bias - y) / y.size
        weight, bias = weight - 0.01 * slope.T @ x, bias - 0.01 * slope.sum(0)
    assert model.weight.backend_type == backend
    assert_same([p.detach() for p in model.parameters()], [weight, bias], atol=1e-14)


@pytest.mark.parametrize("bucket_bytes", [1, 40, 1 << 20])
def test_gradients_of_several_dtypes_share_buckets_and_may_be_missing(backend, bucket_bytes):
    dtypes = ["float32", "complex128", "float16", "float64", "float32", "float32"]
    parameters = [nn.Parameter(tenon.zeros((2, k), dtype)) for k, dtype in enumerate(dtypes)]
    *everywhere, on_first, nowhere = parameters
    for each in everywhere:
        each.grad = tenon.full(each.shape[::-1], 6 * RANK, each.dtype).T
    everywhere[-1].requires_grad_(False)  # It keeps its gradient, which an optimiser would use.
    if RANK == 0:
        on_first.grad = tenon.full(on_first.shape, 6, "float32")
    mpi.average_gradients(parameters, bucket_bytes=bucket_bytes)
    for each in everywhere:
        assert_same(each.grad, np.full(each.shape, 3 * (SIZE - 1), each.dtype.name), rtol=2e-7)
    assert_same(on_first.grad, np.full(on_first.shape, 6 / SIZE, "float32"), rtol=2e-7)
    assert nowhere.grad is None


def test_a_rank_of_no_weight_adds_nothing_and_some_rank_needs_one():
    parameter = nn.Parameter(tenon.zeros(2))
    parameter.grad = tenon.full(2, 1.0 if RANK == 0 else np.nan)
    mpi.average_gradients([parameter], weight=RANK == 0)
    assert_same(parameter.grad, np.ones(2))
    with pytest.raises(ValueError, match="got 0 on all"):
        mpi.average_gradients([parameter], weight=0)


def test_buffers_are_broadcast_too():
    norm = nn.BatchNorm1d(2)
    norm.running_mean[:] = RANK
    mpi.broadcast_parameters(norm, root=SIZE - 1)
    assert_same(norm.running_mean, np.full(2, SIZE - 1, "float32"))
