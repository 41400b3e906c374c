"""Every case of the table, by finite differences and against PyTorch."""

import numpy as np
import pytest
from agreement import assert_same
from gradient_cases import CASES, CONSTANTS, INPUTS

import tenon

pytestmark = pytest.mark.may_fall_back("lu", "qr", "eigh", "eig", "svd")

STEP = 1e-6
ON_EVERY_BACKEND = {"x * y", "tanh(x)", "z / w", "max(cube)", "x[rows]", "x @ y.T", "fft.rfft(x)"}
ON_EVERY_BACKEND |= {"t = x * 1; t[1:] *= v; t"}

every_case = pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case.text, marks=[pytest.mark.every_backend] * is_marked)
        for case in CASES
        for is_marked in [case.text in ON_EVERY_BACKEND]
    ],
)


def evaluate(library, text, inputs):
    constants = {name: library.asarray(value) for name, value in CONSTANTS.items()}
    names = vars(library) | constants | inputs
    *statements, expression = text.split("; ")
    exec("\n".join(statements), names)
    return eval(expression, names)


def random_like(x, seed):
    draws = np.random.default_rng(seed).standard_normal((2, *x.shape))
    return np.asarray(draws[0] + 1j * draws[1] if "complex" in str(x.dtype) else draws[0])


def along(x, seed):
    """The component of x in a random direction, as a real number."""
    return tenon.real(x * np.conj(random_like(x, seed))).sum()


def leaves_of(case, nudge=None, step=0.0):
    values = {name: INPUTS[name] for name in case.inputs}
    if nudge is not None:
        values[nudge] = values[nudge] + step * random_like(values[nudge], 1)
    return {name: tenon.array(value, requires_grad=True) for name, value in values.items()}


def check_slopes(case, loss_of):
    """One random direction for each input finds any error in its gradient, but for a fluke."""
    leaves = leaves_of(case)
    loss = loss_of(leaves)
    if loss.requires_grad:
        loss.backward()
    for name, leaf in leaves.items():
        above, below = (float(loss_of(leaves_of(case, name, step))) for step in (STEP, -STEP))
        slope = 0.0 if leaf.grad is None else float(along(leaf.grad, 1))
        rounding = 1e-8 * max(1.0, abs(above))
        assert slope == pytest.approx((above - below) / (2 * STEP), rel=1e-6, abs=rounding), name


@every_case
def test_gradient_matches_finite_differences(case):
    check_slopes(case, lambda leaves: along(evaluate(tenon, case.text, leaves), 0))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.text)
def test_second_derivative_matches_finite_differences(case):
    if case.inputs == ["singular"]:
        pytest.skip("at a singular matrix, det has only its first derivative")

    def component_of_gradient(leaves):
        result = evaluate(tenon, case.text, leaves)
        # Not linear in the result, so that each rule is given a gradient that has a graph.
        loss = along(result + result * result / 8, 0)
        inputs = list(leaves.values())
        gradients = tenon.autograd.grad(loss, inputs, create_graph=True, allow_unused=True)
        return sum(along(each, 2 + k) for k, each in enumerate(gradients) if each is not None)

    check_slopes(case, component_of_gradient)


@pytest.mark.full
@pytest.mark.parametrize(
    "case", [case for case in CASES if case.for_torch], ids=lambda case: case.text
)
def test_gradient_matches_pytorch(case):
    torch = pytest.importorskip("torch")
    ours = leaves_of(case)
    theirs = {name: torch.tensor(INPUTS[name], requires_grad=True) for name in case.inputs}
    result = evaluate(tenon, case.text, ours)
    result.backward(random_like(result, 0))
    evaluate(torch, case.for_torch, theirs).backward(torch.tensor(random_like(result, 0)))
    for name, leaf in theirs.items():
        expected = torch.zeros_like(leaf) if leaf.grad is None else leaf.grad.resolve_conj()
        got = tenon.zeros_like(ours[name]) if ours[name].grad is None else ours[name].grad
        assert_same(got, expected.numpy(), rtol=1e-9, atol=1e-11)
