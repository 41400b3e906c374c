"""Gradients: conventions where there is no derivative, errors, and the Python interface."""

import copy
import gc
import operator
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from agreement import assert_same

import tenon
from tenon import GradientError
from tenon.autograd import Function, grad


def leaf(values, dtype="float64"):
    return tenon.array(values, dtype=dtype, requires_grad=True)


def gradient_of(function, values, dtype="float64"):
    x = leaf(values, dtype)
    function(x).sum().backward()
    return x.grad


@pytest.mark.every_backend
@pytest.mark.parametrize(
    ("function", "values", "expected"),
    [
        (lambda x: x[[2, 0, 2, 2]] * [1, 2, 4, 8], [0, 0, 0], [2, 0, 13]),
        (tenon.max, [4, 1, 4, 4], [1 / 3, 0, 1 / 3, 1 / 3]),
        (tenon.abs, [-3, 0, 5], [-1, 0, 1]),
        (lambda x: tenon.linalg.norm(x, axis=1), [[0, 0], [3, 4]], [[0, 0], [0.6, 0.8]]),
        (tenon.sqrt, [0], [np.inf]),
        (lambda x: tenon.where(x > 0, tenon.sqrt(x), 0), [-1, 4], [np.nan, 0.25]),
        (lambda x: tenon.where(x > 0, tenon.sqrt(tenon.where(x > 0, x, 1)), 0), [-1, 4], [0, 0.25]),
    ],
)
def test_faults_of_other_libraries(function, values, expected):
    assert_same(gradient_of(function, values), np.array(expected, float), rtol=1e-15)


@pytest.mark.parametrize(
    ("function", "values", "expected"),
    [
        (tenon.min, [1, np.nan, 0], [0, 1, 0]),
        (lambda x: tenon.maximum(x, 0), [-1, 0, 1], [0, 0.5, 1]),
        (lambda x: tenon.clip(x, 0, 1), [-1, 0, 1, 2], [0, 1, 1, 0]),
        (lambda x: tenon.linalg.vector_norm(x, ord=3), [0, 0], [0, 0]),
        (tenon.std, [2, 2], [0, 0]),
        (lambda x: x**0, [0], [0]),
        (lambda x: 0**x, [2], [0]),
        (lambda x: tenon.hypot(x, 0), [0], [0]),
    ],
)
def test_conventions_where_there_is_no_derivative(function, values, expected):
    assert_same(gradient_of(function, values), np.array(expected, float))


@pytest.mark.every_backend
def test_both_operands_of_an_add_are_broadcast():
    a, b = leaf([[1], [2]]), leaf([[10, 20, 30]])
    ((a + b) ** 2).sum().backward()
    assert_same([a.grad, b.grad], [np.array([[126.0], [132]]), np.array([[46.0, 86, 126]])])


@pytest.mark.every_backend
def test_ties_are_counted_in_a_wide_type():
    x = leaf(np.ones(131072), "float16")
    x.max().backward(np.float16(1024))
    assert_same(x.grad, np.full(131072, 1 / 128, np.float16))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "complex64"])
def test_a_gradient_has_its_leafs_dtype(dtype):
    gradient = gradient_of(lambda x: tenon.real(x * x * np.array([1.0, 2.0])), [3, 4], dtype)
    assert gradient.dtype == tenon.dtype(dtype)
    assert gradient.tolist() == [6, 16]


def test_a_transposed_result_may_be_written_to_and_flattened():
    values = np.linspace(-1, 1, 120 * 90).reshape(120, 90)
    weights = np.arange(values.size, dtype=float)
    x = leaf(values)
    y = x.T * 2
    assert not y.is_contiguous
    y[1:3] *= 5
    (y.ravel("K") * tenon.array(weights)).sum().backward()
    expected = 2 * weights.reshape(values.shape)
    expected[:, 1:3] *= 5
    np.testing.assert_array_equal(np.asarray(x.grad), expected)


def test_large_tensors_fuse_in_both_directions(backend):
    if backend == "reference":
        pytest.skip("the count of kernels is that of a plugin")
    values = np.linspace(-1, 1, 50_000)
    x = leaf(values)
    tenon.reset_stats()
    tenon.tanh(x * 2 + 1).sum().backward()
    # One each for the sum, its seed, the saved tanh and the gradient.
    assert tenon.stats()["backends"][backend]["calls"] <= 4
    assert_same(x.grad, 2 / np.cosh(values * 2 + 1) ** 2, rtol=1e-12)


def test_gradients_accumulate_in_memory_of_their_own():
    x, y, seed = leaf([1, 2]), leaf([3, 4]), tenon.array([1.0, 10.0])
    for _ in range(2):
        (x + y).backward(seed)
    x.grad[0] = 7
    assert [x.grad.tolist(), y.grad.tolist(), seed.tolist()] == [[7, 20], [2, 20], [1, 10]]
    x.grad = None
    assert x.grad is None
    with pytest.raises(GradientError, match=r"float64 of shape \(2,\), got float64 of shape \(3,"):
        x.grad = np.zeros(3)


def test_a_saved_tensor_that_was_changed_is_an_error():
    h = leaf([2, 3]) + 0
    y = (h * h).sum()
    h += 10
    with pytest.raises(GradientError, match="changed in place after multiply had saved it"):
        y.backward()


def test_a_change_through_numpy_is_an_error_and_a_look_is_not():
    x = leaf([2, 3])
    y = (x * x).sum()
    assert np.asarray(x.detach())[0] == 2
    y.backward(retain_graph=True)
    np.asarray(x.detach())[0] = 5
    with pytest.raises(GradientError, match="changed in place"):
        y.backward()


def test_numpys_memory_is_saved_as_it_was():
    x, factors = leaf([1, 1]), np.array([2.0, 3.0])
    y = (x * tenon.asarray(factors, copy=False)).sum()
    factors[:] = 0
    y.backward()
    assert x.grad.tolist() == [2, 3]


def test_only_what_a_wanted_gradient_uses_is_saved():
    x, factors = leaf([1, 1]), tenon.array([2.0, 3.0])
    h = x + 0
    y = (h * factors).sum()
    h += 1
    y.backward()
    assert x.grad.tolist() == [2, 3]


def test_a_leaf_is_written_to_only_under_no_grad():
    x = leaf([1, 2])
    with pytest.raises(GradientError, match="add: cannot write to a leaf"):
        x += 1
    with pytest.raises(GradientError, match="a view of a leaf"):
        x[:1] = 0
    with tenon.no_grad():
        x += 1
        view = x[:1]
    with pytest.raises(GradientError, match="made under no_grad"):
        view[...] = 0
    assert (x.tolist(), x.is_leaf, x.requires_grad) == ([2, 3], True, True)


def test_leaves_may_be_views_of_one_storage():
    flat = tenon.arange(6.0)
    first, second = flat[:2].requires_grad_(), flat[2:].reshape(2, 2).T.requires_grad_()
    (first * second[0]).sum().backward()
    assert [first.grad.tolist(), second.grad.tolist()] == [[2, 4], [[0, 1], [0, 0]]]
    assert not flat.requires_grad


def test_a_second_pass_needs_retain_graph():
    x = leaf([3])
    y = (x * x).sum()
    y.backward(retain_graph=True)
    y.backward()
    assert x.grad.tolist() == [12]
    with pytest.raises(GradientError, match="retain_graph"):
        y.backward()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: leaf([1, 2]).backward(), r"one real number.*\(2,\)"),
        (lambda: leaf(1j, "complex128").backward(), "one real number.*complex128"),
        (lambda: leaf([1, 2]).backward([1.0]), r"gradient of shape \(2,\), got \(1,\)"),
        (lambda: tenon.ones(1).backward(), "require gradients"),
        (lambda: tenon.arange(3).requires_grad_(), "float or complex tensor, got int64"),
        (lambda: (leaf(1) * 2).requires_grad_(False), "use detach"),
        (lambda: grad(leaf(1) * 2, leaf(1)), "no output depends on input 0"),
        (lambda: leaf([1]).view("float32").sum().backward(), "another dtype has no derivative"),
        (lambda: tenon.linspace(leaf(0), 1, 3), "plain number.*detach"),
        (lambda: np.asarray(leaf([1])), "detach"),
        (lambda: memoryview(leaf([1])), "detach"),
        (lambda: np.from_dlpack(leaf([1])), "detach"),
        (lambda: np.polyfit(leaf([1, 2]), [1, 2], 1), "polyfit.*detach"),
    ],
)
def test_misuse_is_a_clear_error(call, message):
    with pytest.raises(GradientError, match=message):
        call()


@pytest.mark.parametrize(
    "write",
    [
        operator.iadd,
        np.copyto,
        lambda array, x: np.cumsum(x, out=array),
        lambda array, x: tenon.put(array, [0, 1], [x[0], 5]),
        lambda array, x: np.add.at(array, [0, 1], x),
    ],
)
def test_a_write_to_numpys_array_never_drops_a_gradient(write):
    array, x = np.zeros(2), leaf([1, 2])
    with pytest.raises(GradientError, match="NumPy array cannot hold gradients"):
        write(array, x)
    assert not array.any()
    with tenon.no_grad():
        write(array, x)
    assert array[0] == 1


def test_a_long_list_of_numbers_may_hold_a_leaf():
    assert gradient_of(lambda x: tenon.array([1.0] * 100 + [x]) * 3, 2).item() == 3


def test_random_draws_may_be_leaves():
    x = tenon.randn(tenon.rng(1), 3, requires_grad=True)
    x.backward(x.detach())
    assert_same(x.grad, tenon.to_np(tenon.randn(tenon.rng(1), 3)))
    assert grad(x * 2, x, np.arange(3.0))[0].tolist() == [0, 2, 4]


def test_a_frozen_leaf_keeps_its_gradient_and_gains_none():
    x, other = leaf([1, 2]), leaf(2)
    y = (x * other).sum()
    y.backward(retain_graph=True)
    x.requires_grad_(False)
    y.backward(retain_graph=True)
    assert (x.grad.tolist(), other.grad.item()) == ([2, 2], 6)
    assert not (x * 2).requires_grad
    x.requires_grad_()
    y.backward()
    assert x.grad.tolist() == [4, 4]
    x.requires_grad_(False).grad = None
    assert x.requires_grad_().grad is None


def test_one_number_may_be_read_out_as_a_constant():
    array, x = np.zeros(2), leaf([1, 2])
    array[0] = x[1]
    assert (array[0], float(x[0]), x[1].item()) == (2, 1, 2)
    with pytest.raises(GradientError, match="detach"):
        array[:] = x
    with pytest.raises(GradientError, match="detach"):
        np.array([x[0], x[1]])


@pytest.mark.may_fall_back("svd")
def test_arbitrary_singular_vectors_have_no_gradient():
    with pytest.raises(GradientError, match="complete the basis of svd"):
        tenon.linalg.svd(leaf([[1, 2, 3]]))[2].sum().backward()


def test_grad_reaches_results_and_views_and_fills_in_no_leaf():
    x = leaf([1, 2, 3, 4])
    square = (x * x).reshape(2, 2)
    for_square, for_x, unused = grad(
        square[0].sum() + square.sum(), [square, x, leaf(0)], allow_unused=True
    )
    assert [for_square.tolist(), for_x.tolist()] == [[[2, 2], [1, 1]], [4, 8, 6, 8]]
    assert (unused, x.grad) == (None, None)


def test_modes_nest_decorate_and_stay_on_their_thread():
    x = leaf(1)

    @tenon.no_grad()
    def doubles():
        yield x * 2

    with tenon.no_grad(), ThreadPoolExecutor(1) as other:
        assert not (x * 2).requires_grad
        assert tenon.enable_grad()(lambda: x * 2)().requires_grad
        assert tenon.enable_grad(lambda: x * 2)().requires_grad
        assert other.submit(tenon.is_grad_enabled).result()
    for doubled in doubles():
        assert (doubled.requires_grad, tenon.is_grad_enabled()) == (False, True)


def test_threads_share_a_leaf():
    x = leaf(np.ones(10))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda k: (x * k).sum().backward(), range(200)))
    assert x.grad.tolist() == [sum(range(200))] * 10


def test_copies_of_a_leaf_are_leaves():
    x = leaf([1, 2])
    for twin in (copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
        twin.sum().backward()
        assert (twin.is_leaf, twin.grad.tolist(), x.grad) == (True, [1, 1], None)
    assert "requires_grad=True" in repr(x)
    tenon.testing.assert_allclose(x, [1, 2])


class Sincos(Function):
    @staticmethod
    def forward(ctx, x, scale):
        ctx.scale = scale
        sine, cosine = (tenon.array(f(np.asarray(x) * scale)) for f in (np.sin, np.cos))
        ctx.save_for_backward(sine, cosine)
        return sine, cosine, "a label"

    @staticmethod
    def backward(ctx, for_sine, for_cosine, _label):
        sine, cosine = ctx.saved_tensors
        return ctx.scale * (for_sine * cosine - for_cosine * sine), None


def test_a_custom_function_may_mark_constants_and_take_none_for_zeros():
    class Parts(Function):
        @staticmethod
        def forward(ctx, x):
            whole = tenon.floor(x)
            ctx.mark_non_differentiable(whole)
            ctx.set_materialize_grads(False)
            return whole, x - whole, x * 5

        @staticmethod
        def backward(ctx, for_whole, for_fraction, for_unused):
            assert (for_whole, for_unused) == (None, None)
            return for_fraction

    x = leaf([1.5, 2.25])
    whole, fraction, _ = Parts.apply(x)
    (fraction * whole).sum().backward()
    assert (whole.requires_grad, x.grad.tolist()) == (False, [1, 2])


def test_a_custom_function_has_first_and_second_derivatives():
    x = leaf([0.5, 1])
    sine, _, label = Sincos.apply(x, 3)
    (first,) = grad(sine.sum(), x, create_graph=True)
    (second,) = grad(first.sum(), x)
    assert label == "a label"
    assert_same([first, second], [3 * np.cos([1.5, 3]), -9 * np.sin([1.5, 3])], rtol=1e-14)


def identity_with(backward):
    forward = staticmethod(lambda ctx, x: x)
    return type("Mine", (Function,), {"forward": forward, "backward": staticmethod(backward)}).apply


@pytest.mark.parametrize("backward", [lambda ctx, g: -g, lambda ctx, g: (-g, None)])
def test_a_custom_function_may_return_its_input_and_spare_nones(backward):
    assert gradient_of(identity_with(backward), [1, 2]).tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("backward", "error", "message"),
    [
        (lambda ctx, g: (g, g), GradientError, "Mine to give a gradient for each of 1 inputs"),
        (lambda ctx, g: g[:1], GradientError, r"Mine to give a gradient of shape \(2,\)"),
        (lambda ctx, g: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_faulty_backward_method_is_an_error(backward, error, message):
    with pytest.raises(error, match=message):
        gradient_of(identity_with(backward), [1, 2])
    assert tenon.is_grad_enabled()


def test_a_context_is_freed_with_its_graph_without_the_collector():
    contexts = []

    class Keeping(Function):
        @staticmethod
        def forward(ctx, x):
            contexts.append(weakref.ref(ctx))
            ctx.result = x * 2
            return ctx.result

    gc.disable()
    try:
        y = Keeping.apply(leaf(1))
        assert contexts[0]() is not None
        del y
        assert contexts[0]() is None
    finally:
        gc.enable()
