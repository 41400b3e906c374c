import numpy as np
import pytest
from matrices import assert_as_numpy, assert_close, call, draw

import tenon

PRODUCTS = [
    (
        "dot",
        [((), (3,)), ((3,), (3,)), ((2, 5, 3), (3, 4)), ((2, 3), (4, 3, 2)), ((3,), (4, 3, 2))],
    ),
    ("dot", [((2, 0), (0, 3))]),
    ("inner", [((2,), ()), ((3,), (3,)), ((2, 4, 3), (5, 3)), ((2, 0), (3, 0))]),
    ("vdot", [((), ()), ((2, 3), (3, 2)), ((0,), (0,))]),
    ("vecdot", [((3,), (3,)), ((4, 1, 3), (2, 3)), ((2, 0), (0,))]),
    ("vecdot", [((2, 3, 67), (2, 3, 67)), ((3, 67), (67,))]),
    ("matvec", [((2, 3), (3,)), ((2, 3), (4, 5, 3)), ((4, 1, 2, 3), (5, 3)), ((4, 2, 3), (3,))]),
    ("vecmat", [((2,), (2, 3)), ((4, 2), (2, 3)), ((5, 2), (4, 1, 2, 3))]),
    ("tensordot", [((2, 3), (2, 3)), ((4, 2, 3), (2, 3, 5, 1)), ((4, 0, 3), (0, 3, 2))]),
    ("outer", [((), (2,)), ((2, 3), (4,)), ((0,), (3,))]),
    ("kron", [((), ()), ((2,), (3, 4)), ((2, 1, 3), (4, 2)), ((2, 0), (3, 3))]),
]
CASES = [(name, *pair) for name, pairs in PRODUCTS for pair in pairs]
MIXES = [
    ("float64", "float64"),
    ("complex64", "float32"),
    ("complex128", "complex128"),
    ("int8", "uint8"),
    ("int8", "int8"),
    ("bool", "bool"),
    ("float16", "float16"),
]


@pytest.mark.parametrize(("name", "left", "right"), CASES, ids=str)
def test_products_agree_with_numpy(name, left, right):
    for first, second in MIXES:
        a, b = draw(left, first), draw(right, second, 1)
        assert_as_numpy(name, a, b, steps=4 if first == "float16" else 64)


@pytest.mark.parametrize(("first", "second"), MIXES)
@pytest.mark.parametrize("length", [5000, 70000])
def test_a_long_sum_of_products_is_accurate(first, second, length):
    # The error of NumPy's own vdot is larger than this allows, and depends on the CPU.
    a, b = draw((length,), first), draw((length,), second, 1)
    expected = np.vdot(a, b)
    if expected.dtype.kind in "fc":
        wide = np.promote_types(expected.dtype, np.longdouble)
        expected = (a.astype(wide).conj() * b).sum().astype(expected.dtype)
    assert_close(call("vdot", a, b), expected, steps=4 if first == "float16" else 64)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_error_of_a_long_dot_product_is_about_one_rounding(dtype):
    # One draw may be lucky. A running sum in each lane is 2 to 4 roundings off on average.
    a, b = draw((200, 8000), dtype), draw((200, 8000), dtype, 1)
    terms = a.astype(np.longdouble) * b
    got = [float(call("vdot", x, y)) for x, y in zip(a, b, strict=True)]
    errors = (got - terms.sum(axis=1)) / np.sqrt((terms**2).sum(axis=1))
    assert np.sqrt(np.mean(errors**2)) < np.finfo(dtype).eps


@pytest.mark.parametrize("place", [0, 2500, 4999])
@pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan, 1e308])
def test_a_long_dot_product_keeps_infinities_and_nan(place, value):
    a = np.ones(5000)
    a[place] = value
    np.testing.assert_equal(float(call("vdot", a, np.ones(5000))), value)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("shape", [(1,), (37,), (9001,), (5, 1), (41, 3), (2, 3, 19), (3, 9001)])
def test_complex_dots_are_exact_on_whole_numbers_in_any_layout(dtype, shape):
    a, b = (np.round(2 * draw(shape, dtype, seed)) for seed in (0, 1))
    x, y = tenon.asarray(a), tenon.asarray(b)
    for key in (np.s_[...], np.s_[::-1], np.s_[..., 1:], np.s_[..., ::2]):
        assert_close(tenon.vecdot(x[key], y[key]), np.vecdot(a[key], b[key]), steps=0)
        assert_close(tenon.vdot(x[key], y[key]), np.vdot(a[key], b[key]), steps=0)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("length", [1, 3, 19])
def test_an_infinity_in_a_complex_dot_stays_one_and_in_its_row(dtype, length):
    a, b = np.ones((3, length), dtype), np.full((3, length), 2 - 3j, dtype)
    a[1, length * 2 // 3] = complex(np.inf, 1)
    finite = length * (2 - 3j)
    assert call("vecdot", a, b).tolist() == [finite, complex(np.inf, -np.inf), finite]


@pytest.mark.every_backend
def test_the_first_operand_is_conjugated_where_numpy_does_so():
    a, b = draw((3,), "complex64"), draw((3, 3), "complex64")
    assert_as_numpy("vdot", a, b[0])
    assert_as_numpy("vecmat", a, b)
    assert_as_numpy("dot", a, b)


@pytest.mark.parametrize("axes", [0, 1, (0, 2), ([2, 0], [0, 2]), ([], []), ((-1,), (0,))], ids=str)
def test_tensordot_pairs_the_given_axes(axes):
    assert_as_numpy("tensordot", draw((2, 3, 4)), draw((4, 5, 2)), axes=axes)


def test_vecdot_takes_the_axis_of_each_operand():
    assert_as_numpy("vecdot", draw((3, 4)), draw((2, 3, 1)), axis=-2)
    assert_as_numpy("linalg.vecdot", draw((3, 4)), draw((3,)), axis=0)


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16"])
def test_cross_agrees_with_numpy(dtype):
    assert_as_numpy("cross", draw((3,), dtype), draw((3,), dtype, 1))
    assert_as_numpy("cross", draw((4, 1, 3), dtype), draw((2, 3), dtype))
    assert_as_numpy("cross", draw((3, 4), dtype), draw((4, 3), dtype), axisa=0, axisc=0)
    assert_as_numpy("linalg.cross", draw((2, 3, 4), dtype), draw((3, 1), dtype), axis=-2)


@pytest.mark.parametrize(
    "shapes",
    [[(2, 3), (3, 4)], [(3,), (3, 9), (9, 2), (2,)], [(9, 2), (2, 8), (8, 1), (1, 7), (7,)]],
    ids=str,
)
def test_multi_dot_agrees_with_numpy(shapes):
    chain = [draw(shape, "complex128") for shape in shapes]
    got = tenon.linalg.multi_dot([tenon.asarray(each) for each in chain])
    assert_close(got, np.linalg.multi_dot(chain))


def test_multi_dot_takes_the_cheap_order():
    # From the left, the first product would need 8 TB.
    column = tenon.ones((10**6, 1))
    assert_close(tenon.linalg.multi_dot([column, column.T, column])[:2], np.full((2, 1), 1e6))


@pytest.mark.parametrize("dtype", ["float32", "int8", "bool", "complex128"])
def test_trace_and_diagonal_take_numpys_axes(dtype):
    a = draw((3, 4, 5), dtype)
    assert_as_numpy("trace", a)
    assert_as_numpy("trace", a, -1, 2, 1)
    assert_as_numpy("linalg.trace", a, offset=7)
    assert_as_numpy("linalg.trace", a, offset=1, dtype="complex128")
    assert_as_numpy("linalg.diagonal", a, offset=-1)
    assert_as_numpy("matrix_transpose", a)


@pytest.mark.parametrize(
    ("name", "left", "right", "message"),
    [
        ("dot", (2, 3), (2, 3), "inner sizes to match"),
        ("inner", (2, 3), (3, 1), "equal lengths"),
        ("vdot", (3,), (1,), "as many elements"),
        ("vecdot", (2, 3), (2, 1), "equal lengths along axis -1"),
        ("matvec", (3,), (3,), "matrices and vectors"),
        ("vecmat", (3,), (2, 3), "matrices and vectors"),
        ("tensordot", (3,), (3, 3), "cannot sum over 2 axes"),
        ("tensordot", (2, 3), (3, 2), "equal lengths"),
        ("cross", (3,), (4,), "length 3"),
    ],
)
def test_shapes_that_do_not_fit_are_named(name, left, right, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        call(name, np.ones(left), np.ones(right))


def test_multi_dot_refuses_a_broken_chain():
    for shapes, message in [
        ([], "at least two"),
        ([(2, 2), (2,), (2, 2)], "vectors at the ends"),
        ([(2, 2), (2, 3), (2, 2)], r"\(2, 3\) and \(2, 2\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            tenon.linalg.multi_dot([tenon.ones(shape) for shape in shapes])
