"""tenon.nn.functional against formulas, and its gradients against their finite differences."""

import nn_formulas
import numpy as np
import pytest
from agreement import assert_same
from nn_cases import CASES, to_tenon

import tenon
from tenon.nn import functional as F

inf, nan = np.inf, np.nan


def by_formula(case, trained=None):
    return np.asarray(case.call(nn_formulas, lambda values, _: values, trained)[0])


def with_gradient(function, values, dtype="float64"):
    x = tenon.array(values, dtype=dtype).requires_grad_()
    y = function(x)
    y.sum().backward()
    return y.detach(), x.grad


@pytest.mark.parametrize("case", CASES)
def test_values_and_gradients_follow_the_formula(case):
    result, leaves = case.call(F, to_tenon)
    assert_same(result.detach(), by_formula(case), rtol=1e-11, atol=1e-13)
    random = np.random.default_rng(0)
    weights = random.standard_normal(result.shape)
    (result * weights).sum().backward()
    points = [tenon.to_np(leaf.detach()) for leaf in leaves]
    for place, leaf in enumerate(leaves):
        direction = random.standard_normal(leaf.shape)
        ends = []
        for step in (1e-7, -1e-7):
            moved = [p + step * direction if k == place else p for k, p in enumerate(points)]
            ends.append(by_formula(case, moved))
        expected = ((ends[0] - ends[1]) * weights).sum() / 2e-7
        assert leaf.grad.shape == leaf.shape
        assert (tenon.to_np(leaf.grad) * direction).sum() == pytest.approx(expected, 1e-5, 1e-7)


@pytest.mark.parametrize("case", [each.values[0] for each in CASES], ids=lambda case: case.name)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 2e-5), ("float16", 2e-2)])
def test_narrow_floats_stay_narrow_without_gradients(case, dtype, tolerance):
    result, _ = case.call(F, lambda values, _: to_tenon(values, dtype=dtype))
    assert_same(result, by_formula(case).astype(dtype), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(
    "function",
    [
        F.gelu,
        F.sigmoid,
        F.softmax,
        F.log_softmax,
        lambda x: F.layer_norm(x, (4,)),
        lambda x: F.batch_norm(x, None, None, training=True),
        lambda x: F.max_pool1d(x, 2, 1),
        lambda x: F.avg_pool1d(x, 2, 1),
        lambda x: F.linear(x, x),
        lambda x: F.cross_entropy(x, [0, 3, 1]),
    ],
)
def test_second_derivatives_match_differences_of_the_first(function):
    point, direction = np.random.default_rng(1).standard_normal((2, 3, 4))

    def slope(values):
        x = to_tenon(values, True)
        return x, tenon.autograd.grad(tenon.sin(function(x)).sum(), x, create_graph=True)[0]

    x, first = slope(point)
    (first * direction).sum().backward()
    ahead, behind = (slope(point + step * direction)[1].detach() for step in (1e-6, -1e-6))
    assert_same(x.grad, (ahead - behind) / 2e-6, rtol=1e-6, atol=1e-7)


def test_relu_has_slope_zero_at_zero_and_keeps_nan():
    assert_same(
        with_gradient(F.relu, [-1, 0, 2, nan]), (np.array([0, 0, 2, nan]), np.array([0.0, 0, 1, 1]))
    )


def test_large_logits_neither_overflow_nor_lose_digits():
    logits = np.array([[1e4, 1e4 - 1, -inf]], "float32")
    first = 1 / (1 + np.exp(-1))
    shares = np.array([[first, 1 - first, 0]], "float32")
    assert_same(F.softmax(logits), shares, rtol=1e-6)
    loss, gradient = with_gradient(lambda x: F.cross_entropy(x, [1]), logits, "float32")
    assert_same(loss, np.float32(-np.log(1 - first)), rtol=1e-6)
    assert_same(gradient, np.array([[first, -first, 0]], "float32"), rtol=1e-6)
    assert_same(F.softmax([-inf, -inf]), np.array([nan, nan]))


def test_layer_norm_loses_no_digits_to_a_large_offset():
    def weighted(x):
        return F.layer_norm(x, (3,)) * np.array([1, 5, 2])

    near = np.array([0.0, 1, 2])
    assert_same(with_gradient(weighted, near + 1e8), with_gradient(weighted, near), rtol=1e-12)


def test_gates_saturate_without_nan():
    assert_same(with_gradient(F.sigmoid, [-1e3, 1e3]), (np.array([0.0, 1]), np.zeros(2)))
    for gate in (F.silu, F.gelu, lambda x: F.gelu(x, "tanh")):
        assert_same(with_gradient(gate, [-1e3, 1e3]), (np.array([0, 1e3]), np.array([0.0, 1])))


def test_binary_cross_entropy_is_clamped_and_its_logit_form_is_exact():
    def wrong(loss):
        return lambda x: loss(x, [1.0, 0.0], reduction="none")

    loss, gradient = with_gradient(wrong(F.binary_cross_entropy), [0, 1])
    assert_same((loss, gradient), (np.full(2, 100.0), np.array([-1e12, 1e12])), rtol=1e-7)
    loss, gradient = with_gradient(wrong(F.binary_cross_entropy_with_logits), [-1e3, 1e3])
    assert_same((loss, gradient), (np.full(2, 1e3), np.array([-1.0, 1])))


@pytest.mark.parametrize("size", [2, 4])
def test_max_pool_sends_the_gradient_to_the_first_of_a_tie_or_to_a_nan(size):
    x = np.ones((2, size, size))
    x[0, 0, 0], x[1, 1, 0] = 0, nan
    expected = np.zeros_like(x)
    expected[0, 0, 1] = expected[1, 1, 0] = 1
    got = with_gradient(lambda x: F.max_pool2d(x, size), x)
    assert_same(got, (np.array([[[1]], [[nan]]]), expected))


def test_max_pool_never_picks_the_padding_of_integers():
    assert_same(
        F.max_pool1d(np.array([[-5, -7, -9]], "int8"), 2, 2, 1), np.array([[-5, -7]], "int8")
    )


def test_the_padding_row_of_an_embedding_gets_no_gradient():
    _, gradient = with_gradient(lambda w: F.embedding([0, 2, 2, 1, 0], w, -1), np.ones((3, 1)))
    assert_same(gradient, np.array([[2.0], [1], [0]]))


def test_a_mean_over_ignored_targets_alone_is_nan():
    assert_same(F.cross_entropy(np.zeros((2, 3)), [-100, -100]), np.float64(nan))


def test_dropout_keeps_the_mean_and_repeats_with_its_seed():
    def drop(x):
        return F.dropout(x, 0.25, generator=tenon.rng(3))

    y, gradient = with_gradient(drop, np.ones(40_000))
    assert set(np.unique(tenon.to_np(y))) == {0, 1 / 0.75}
    assert float(y.mean()) == pytest.approx(1, abs=4 * np.sqrt(1 / 3 / 40_000))
    assert_same(gradient, y)
    assert_same(drop(np.ones(40_000)), y)
    assert_same(F.dropout(y, 1.0), np.zeros(40_000))
    assert F.dropout(y, 0.5, training=False) is y


def test_inplace_writes_to_the_input_and_keeps_the_gradient():
    def twice(x):
        hidden = x * 2
        assert F.relu(hidden, inplace=True) is hidden
        return hidden

    assert_same(with_gradient(twice, [-1, 3]), (np.array([0.0, 6]), np.array([0.0, 2])))


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (F.softmax, (0, 2, 4)),
        (lambda x: F.linear(x, np.ones((3, 4))), (0, 2, 3)),
        (lambda x: F.max_pool1d(x, 2), (0, 2, 2)),
        (lambda x: F.avg_pool1d(x, 3, 1, 1), (0, 2, 4)),
        (lambda x: F.layer_norm(x, (4,)), (0, 2, 4)),
        (lambda x: F.batch_norm(x, None, None, training=True), (0, 2, 4)),
        (lambda x: F.scaled_dot_product_attention(x, x, x), (0, 2, 4)),
        (lambda x: F.cross_entropy(x, np.zeros((0, 4), int), reduction="none"), (0, 4)),
    ],
)
def test_an_empty_batch_gives_an_empty_result(function, shape):
    assert_same(
        with_gradient(function, np.zeros((0, 2, 4))), (np.zeros(shape), np.zeros((0, 2, 4)))
    )


X = np.ones((2, 3))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: F.linear(X, X.T), ValueError, r"linear: .* got \(2, 3\) and \(3, 2\)"),
        (lambda: F.linear(X, X, X), ValueError, r"a bias of shape \(2,\), got \(2, 3\)"),
        (lambda: F.conv2d(X, X), ValueError, "conv2d: expected an input of 3 or 4 axes"),
        (lambda: F.conv1d(X, X[None], None, 2, "same"), ValueError, "a stride of 1"),
        (lambda: F.softmax(X, 2), np.exceptions.AxisError, "softmax"),
        (lambda: F.relu(X * 1j), TypeError, "relu: expected real numbers"),
        (lambda: F.embedding([-1], X), IndexError, "each index from 0 to 1, got -1"),
        (lambda: F.embedding([0.5], X), TypeError, "integer"),
        (lambda: F.dropout(X, 1.5), ValueError, "p from 0 to 1, got 1.5"),
        (lambda: F.max_pool1d(X, 4), ValueError, r"holds a window of \(4,\), got \(2, 3\)"),
        (lambda: F.max_pool1d(X, 2, 0), ValueError, "a stride from 1"),
        (lambda: F.avg_pool1d(X, 2, 1, 2), ValueError, "at most half the window"),
        (lambda: F.layer_norm(X, (2,)), ValueError, r"ends in \(2,\), got \(2, 3\)"),
        (lambda: F.batch_norm(X[:1], None, None), ValueError, "more than one value"),
        (lambda: F.scaled_dot_product_attention(X, X, X, X), ValueError, "a mask that broadcasts"),
        (lambda: F.mse_loss(X[:, :1], X[:, 0]), ValueError, r"got \(2, 1\) and \(2,\)"),
        (lambda: F.mse_loss(X, X, reduction="avg"), ValueError, "'none', 'mean'"),
        (lambda: F.binary_cross_entropy(X * 2, X), ValueError, "for logits"),
        (lambda: F.cross_entropy(X, [0, 3]), IndexError, "each class from 0 to 2, got 3"),
        (lambda: F.cross_entropy(X, [[0], [1]]), ValueError, r"of shape \(2,\), got \(2, 1\)"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
