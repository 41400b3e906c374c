"""The short ways for single elements, plain arguments, lists and NumPy's arrays."""

import gc
import itertools
import threading
import weakref

import numpy as np
import pytest
from against_numpy import sample
from agreement import assert_same

import tenon

DTYPES = ["bool", "int8", "uint16", "int64", "uint64", "float16", "float32", "float64"]
DTYPES += ["complex64", "complex128"]


@pytest.mark.parametrize("dtype", DTYPES)
def test_elements_are_read_and_written_as_in_numpy(dtype):
    theirs = sample((4, 5), dtype)
    ours = tenon.array(theirs)
    for whole in (ours, theirs):
        view = whole[::-1, 1::2].T
        picked = view[1, -1]
        view[1, -1] = 0
        view[0, 2] = picked
        view[-2, 0] = whole[0, 0].real > 0
        whole[2][3] = np.float32(1)
    assert_same(ours, theirs)
    assert_same(ours[-1, 2], theirs[-1, 2])
    assert ours[1].item(-2) == theirs[1].item(-2)
    assert complex(ours[1, 1]) == complex(theirs[1, 1])
    for key in (np.s_[...], np.s_[::-1, ::2], np.s_[1, 2, ...], np.s_[:0], np.s_[:, :0]):
        assert repr(ours[key].T.tolist()) == repr(theirs[key].T.tolist())
        assert ours[key].T.tobytes() == theirs[key].T.tobytes()


def test_an_element_is_a_copy_and_its_write_waits_for_deferred_readers(backend):
    x = tenon.ones(10_000)
    doubled, first = x * 2, x[0]
    x[0] = 5
    assert (float(doubled[0]), float(first), float(x[0])) == (2, 1, 5)
    assert first.backend_type == backend


def test_a_bad_element_is_refused():
    x = tenon.zeros((2, 3), "int8")
    for key in ((2, 0), (0, -4), (0, 0, 0), (0, 2**63), (2**70,)):
        with pytest.raises(IndexError):
            x[key]
        with pytest.raises(IndexError):
            x[key] = 1
    with pytest.raises(OverflowError, match="300 is out of range for int8"):
        x[0, 0] = 300
    with pytest.raises(ValueError, match="read-only"):
        tenon.broadcast_to(x, (2, 3))[0, 0] = 1
    with pytest.raises(IndexError):
        tenon.zeros(())[:] = 1
    assert not x.any()


def test_gradients_flow_through_elements():
    x = tenon.array([1.0, 2.0, 3.0], requires_grad=True)
    y = tenon.zeros(2)
    y[1] = x[2] * x[0]
    y[0] = 7
    y.sum().backward()
    assert x.grad.tolist() == [3, 0, 1]


@pytest.mark.parametrize(
    "call",
    [
        *("x.reshape(6, -1)", "x.reshape((24,))", "xp.reshape(x, (4, 6))", "x.T.reshape(24)"),
        *("x.transpose()", "x.transpose(1, 0, -1, 2)", "xp.transpose(x, (3, 2, 0, 1))"),
        *("x.squeeze()", "x.squeeze(1)", "x.squeeze(())", "x.swapaxes(0, -1)", "x.ravel()"),
        *("x.T.ravel()", "x.T.flatten()", "x.T.copy()", "x.astype(np.float32)", "x.astype(int)"),
        *("x.diagonal()", "x.diagonal(1, -1, 2)", "x.astype('complex64')"),
        *("xp.zeros(3)", "xp.zeros((), int)", "xp.ones((2, 3), dtype=xp.float32, device=None)"),
        *("xp.zeros((40, 9), dtype=None)", "xp.zeros_like(x, bool)", "xp.empty((0, 2), complex)"),
        *("xp.array(x)", "xp.array(x, complex)", "xp.asarray(x, dtype=np.float32)"),
    ],
)
def test_plain_calls_agree_with_numpy(call):
    x = sample((2, 1, 3, 4))
    got = eval(call, {"np": np, "xp": tenon, "x": tenon.array(x)})
    assert_same(got, eval(call, {"np": np, "xp": np, "x": x}))


@pytest.mark.parametrize(
    "call",
    [
        *("xp.reshape(x, 2, 3)", "x.reshape()", "x.reshape(2.0, 3)", "x.squeeze(0, 1)"),
        *("x.swapaxes(0)", "x.swapaxes((0, 1), 1)", "xp.zeros(2, int, dtype=int)", "xp.zeros()"),
    ],
)
def test_wrong_arguments_are_type_errors(call):
    with pytest.raises(TypeError):
        eval(call, {"xp": tenon, "x": tenon.ones((2, 3))})


@pytest.mark.parametrize("dtype", [None, "bool", "int64", "float32", "float64", "complex128"])
@pytest.mark.parametrize("repeats", [1, 40])
def test_lists_are_read_as_in_numpy(dtype, repeats):
    dtype = dtype and np.dtype(dtype)
    for row in ([True, False], [True, -3], (2**62, 7), [1, 2.5], [[-0.0], [1e30 % 7]], [2, 2**63]):
        if dtype != "int64" or row[1] != 2**63:
            assert_same(tenon.array([row] * repeats, dtype), np.array([row] * repeats, dtype))
    assert_same(tenon.asarray([1, 2.5, 3j] * repeats), np.asarray([1, 2.5, 3j] * repeats))
    for ragged in ([[1, 2], [3]], [[1], 2], [1, [2]]):
        with pytest.raises(ValueError, match="shape"):
            tenon.array(ragged * repeats, dtype)


def test_an_endless_iterator_is_an_error():
    for convert in (tenon.array, tenon.asarray, tenon.Tensor, tenon.exp):
        with pytest.raises(TypeError, match=r"itertools\.count, an iterator that may never end"):
            convert(itertools.count())
    for call in (tenon.sum, lambda endless: tenon.array([endless])):
        with pytest.raises(ValueError, match="expected an iterator that ends, got repeat"):
            call(itertools.repeat(1.0))
    assert_same(tenon.stack(tenon.ones(2) * k for k in range(2)), np.array([[0.0, 0], [1, 1]]))


def test_a_numpy_array_is_shared_with_its_rights_and_kept_alive():
    array = sample((3, 4))[::-1, ::2]
    shared, copied, alive = tenon.asarray(array), tenon.array(array.base), weakref.ref(array)
    before = array.base.copy()
    array[0, 0] = -1
    assert float(shared[0, 0]) == -1
    assert_same(copied, before)
    array.flags.writeable = False
    assert shared.is_writable
    assert not tenon.asarray(array).is_writable
    del array
    assert alive() is not None
    del shared
    gc.collect()
    assert alive() is None


def test_an_operand_from_numpy_may_overlap_the_target():
    x = tenon.arange(6.0)
    x[1:] += np.asarray(x)[:-1]
    assert x.tolist() == [0, 1, 3, 5, 7, 9]


@pytest.mark.parametrize("size", [30, 1000, 300_001, 5_000_001])
def test_zeros_clears_memory_that_was_used(size):
    for _ in range(2):
        x = tenon.zeros(size)
        assert not x.any()
        x += 1
        del x


def test_tensors_move_between_threads_and_every_call_is_counted(backend):
    x, made = tenon.ones(8), []

    def work():
        made.extend(x + k for k in range(200))
        del made[:100]

    tenon.reset_stats()
    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    work()
    for thread in threads:
        thread.join()
    assert len(made) == 400
    assert all(each.tolist() == [float(each[0])] * 8 for each in made)
    if backend == "cpu-tbb":  # Other backends may defer the work.
        assert tenon.stats()["backends"][backend]["kernels"] == {"map": 800}
