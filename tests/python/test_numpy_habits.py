"""What programs that were written for NumPy take for granted: scalars, views and keywords."""

import math

import numpy as np
import pytest
from agreement import assert_same

import tenon


def outcome(xp, program):
    names = {"xp": xp, "np": np, "math": math}
    names |= {"x": xp.array([[1.5, -2.0], [4.0, 0.5]]), "i": xp.array([1, 2, 3])}
    exec(program, names)
    return names["result"]


def check(program, **tolerances):
    assert_same(outcome(tenon, program), outcome(np, program), **tolerances)


@pytest.mark.parametrize(
    "start",
    [
        *("x.sum()", "x[0, 0]", "next(iter(i))", "-x[0, 0]", "x.max() * 2", "xp.sqrt(x[0, 0])"),
        *("x[0] @ x[1]", "np.vdot(x, x * 1j).imag", "x.sum().astype('f4')", "x.sum().copy()"),
        *("xp.linalg.slogdet(x)[0]", "xp.take(x, 1)", "xp.float32(2)", "xp.unstack(i)[0]"),
        *("xp.zeros(())", "xp.asarray(1.0)", "x[0, 0, ...]", "xp.array(x.sum())"),
        *("xp.ones_like(x.sum())", "x[:1, :1].squeeze()", "i[:1].reshape(())", "xp.ones(()).real"),
    ],
)
def test_an_augmented_assignment_writes_to_an_array_and_replaces_a_scalar(start):
    check(f"s = {start}; kept = s; s += 1; s *= 3; s //= 2; result = s, kept, x, i")


@pytest.mark.may_fall_back("spacing")
def test_a_scalar_from_numpy_is_one_too():
    check("s = np.spacing(x[0, 0]); kept = s; s += 1; result = s, kept")


@pytest.mark.parametrize("step", ["s /= 4", "s += 0.5", "s *= 1j", "s += x", "s **= 0.5"])
def test_a_scalar_may_change_its_dtype_and_shape(step):
    check(f"s = i.sum(); {step}; result = s", rtol=1e-15)


def test_a_random_walk_keeps_its_history():
    generator, twin = tenon.rng(1), tenon.rng(1)
    place, path = generator.normal(), []
    for _ in range(3):
        path.append(place)
        place += generator.normal()
    assert_same(tenon.array(path), np.cumsum([float(twin.normal()) for _ in range(3)]))


def test_a_leaf_is_updated_in_place():
    weight = alias = (tenon.ones(()) * 3).requires_grad_()
    with tenon.no_grad():
        weight -= 1
    assert weight is alias
    assert weight.item() == 2


@pytest.mark.parametrize(
    "program",
    [
        "result = [0] * i[1], i.sum() * (1,)",
        "result = round(i[0] + 2**62), round(x[0, 0]), math.trunc(x[0, 0])",
        "result = x[0, 0].is_integer(), x[0, 1].is_integer()",
        "result = type(xp.split(i, 3)), type(np.array_split(i, 2))",
        "result = xp.asarray(x.T, order='C').strides",
        "result = x.T.astype(float, order='C', copy=False).strides",
    ],
)
def test_plain_results_are_the_same(program):
    assert outcome(tenon, program) == outcome(np, program)


@pytest.mark.parametrize(
    "program",
    [
        "result = [1, 2] * xp.asarray(2)",
        "np.einsum('ii->i', x)[:] = 7; result = x",
        "xp.einsum('ij->ji', x)[0, 1] = 7; result = x",
        "xp.einsum('ij->i', x)[0] = 7; result = x",
        "result = xp.array([i[0], 2**63 + 1], 'uint64')",
        "result = x.ravel('K'), x.flatten('A'), x.reshape(4, order='A')",
    ],
)
def test_values_and_views_are_the_same(program):
    check(program)


@pytest.mark.may_fall_back("svd")
@pytest.mark.parametrize(
    "call",
    [
        "xp.linalg.svd(x + 1j * (1 - xp.eye(2)), compute_uv=False, hermitian=True)",
        "xp.linalg.pinv(x, hermitian=True)",
        "xp.linalg.matrix_rank(xp.triu(x, 1), hermitian=True)",
        "np.linalg.pinv(xp.diag(xp.array([1, 9e-16])))",
        "np.linalg.pinv(xp.diag(xp.array([1, 9e-16])), rtol=None)",
    ],
)
def test_linear_algebra_has_numpys_options(call):
    check(f"result = {call}", rtol=1e-13)


@pytest.mark.may_fall_back("add.at")
def test_adding_fractions_to_integers_rounds_the_sums():
    check("np.add.at(i, [1, 1], -0.5); result = i")


@pytest.mark.parametrize(
    ("program", "kind"),
    [
        ("xp.array([i[0], 300], 'int8')", OverflowError),
        ("xp.asarray(x.T, order='C', copy=False)", ValueError),
        ("xp.copyto(dst=[1, 2, 3], src=i)", TypeError),
        ("xp.sum(x, **{'\\ud800': 1})", UnicodeEncodeError),
        ("xp.concatenate(xp.zeros((2**50, 0)))", MemoryError),
        ("xp.take(x, xp.array([2**64 - 1], 'uint64'))", IndexError),
    ],
)
def test_bad_input_is_refused(program, kind):
    with pytest.raises(kind):
        outcome(tenon, program)
