"""Sharing memory: the buffer protocol and DLPack."""

import array
import gc
import hashlib
import io
import sys
import weakref

import ml_dtypes
import numpy as np
import pytest
from agreement import assert_same
from child import BUILD, run_python

import tenon

NUMPYS = [each.dtype for each in tenon._dtypes.ALL if each is not tenon.bfloat16]
LAYOUTS = [np.s_[...], np.s_[::-1, ::2], np.s_[1, 2, ...], np.s_[:0], np.s_[:, None, 1]]


class Modern:
    """Offers an array by DLPack alone."""

    def __init__(self, source):
        self.__dlpack__ = source.__dlpack__
        self.__dlpack_device__ = source.__dlpack_device__


class Legacy(Modern):
    def __init__(self, source):
        super().__init__(source)
        self.__dlpack__ = lambda stream=None: source.__dlpack__(stream=stream)


INWARD = {
    "buffer": tenon.asarray,
    "dlpack": lambda x: tenon.from_dlpack(Modern(x)),
    "legacy": lambda x: tenon.from_dlpack(Legacy(x)),
}
OUTWARD = {
    "buffer": np.asarray,
    "dlpack": np.from_dlpack,
    "legacy": lambda x: np.from_dlpack(Legacy(x)),
}


@pytest.mark.parametrize("inward", INWARD)
@pytest.mark.parametrize("outward", OUTWARD)
def test_a_round_trip_stays_in_the_same_memory(inward, outward):
    for dtype in NUMPYS:
        for layout in LAYOUTS:
            source = np.arange(12).reshape(3, 4).astype(dtype)[layout]
            tensor = INWARD[inward](source)
            back = OUTWARD[outward](tensor)
            assert_same(tensor, source)
            np.testing.assert_array_equal(back, source, strict=True)
            assert source.size == 0 or back.ctypes.data == source.ctypes.data


@pytest.mark.every_backend
@pytest.mark.parametrize("way", ["buffer", "dlpack"])
def test_a_write_on_either_side_shows_on_the_other_and_never_early(way):
    ours = tenon.zeros(50_000)
    theirs = np.zeros(50_000)
    for tensor, view in ((ours, OUTWARD[way](ours)), (INWARD[way](theirs), theirs)):
        before = tensor + 1
        view[:] = 5
        tensor += 1
        assert (view[-1], float(before[-1])) == (6, 1)


@pytest.mark.parametrize("way", INWARD)
def test_memory_is_kept_while_it_is_used_and_then_let_go(way):
    source = np.arange(4.0)
    reference = weakref.ref(source)
    view = INWARD[way](source)[1:]
    del source
    gc.collect()
    assert view.tolist() == [1, 2, 3]
    assert reference() is not None
    del view
    assert reference() is None


def test_calls_leave_no_references_behind():
    source, text = np.arange(4.0), "".join(["float", "32"])
    x = tenon.array(source)
    counts = [sys.getrefcount(each) for each in (source, text, x)]
    for _ in range(3):
        _ = (
            x + source,
            x[source > 1],
            tenon.stack([x, source]),
            x.astype(text),
            np.exp(x),
            x @ source,
        )
        _ = x.__dlpack__(), x.__dlpack__(max_version=(1, 0)), memoryview(x), tenon.asarray(x)
        with pytest.raises(ValueError, match="shape"):
            tenon.stack([x, source[1:]])
    del _
    assert [sys.getrefcount(each) for each in (source, text, x)] == counts


@pytest.mark.parametrize("way", ["buffer", "dlpack"])
def test_read_only_memory_stays_so(way):
    source = np.frombuffer(bytes(16))
    tensor = INWARD[way](source)
    with pytest.raises(ValueError, match="read-only"):
        tensor[0] = 1
    assert not OUTWARD[way](tensor).flags.writeable
    assert not np.shares_memory(OUTWARD["legacy"](tensor), source)
    with pytest.raises(BufferError, match="needs a copy"):
        tensor.__dlpack__(copy=False)


@pytest.mark.parametrize(
    "source",
    [
        np.arange(3, dtype=">i4"),
        np.array([1 + 2j], ">c16"),
        np.frombuffer(b"x" + np.arange(3.0).tobytes(), offset=1),
        np.array([(1, 2.5), (3, 4.5)], "i1,f8")["f1"],
        np.arange(9.0)[:8].view("f8,f8,f8,f8")[["f0"]]["f0"].astype(">f8"),
        np.arange(20, dtype=np.uint8).view(bool),
    ],
    ids=["swapped", "swapped complex", "unaligned", "field", "swapped float", "wide bools"],
)
def test_memory_that_cannot_be_shared_is_copied(source):
    assert tenon.asarray(source).tolist() == source.tolist()
    assert tenon.sum(source).item() == sum(source.tolist())
    with pytest.raises(ValueError, match="needs a copy"):
        tenon.asarray(source, copy=False)


def test_any_byte_but_0_is_true_in_a_mask_from_elsewhere(tmp_path):
    source = np.arange(6, dtype=np.uint8).view(bool)
    np.save(tmp_path / "mask.npy", source)
    masks = source, tenon.load(tmp_path / "mask.npy"), tenon.from_dlpack(source.__dlpack__())
    for mask in masks:
        assert tenon.arange(6)[mask].tolist() == [1, 2, 3, 4, 5]
    with pytest.raises(BufferError, match="need a copy"):
        tenon.from_dlpack(source.__dlpack__(), copy=False)


def test_copies_are_made_when_asked_for():
    source = np.zeros(3)
    tensor = tenon.asarray(source)
    ours = [tenon.array(source), tenon.from_dlpack(Modern(source), copy=True)]
    theirs = [np.array(tensor), np.from_dlpack(tensor, copy=True), tenon.to_np(tensor)]
    source[:] = 1
    assert [each.tolist() for each in ours + theirs] == [[0, 0, 0]] * 5
    with pytest.raises(ValueError, match="copy"):
        tensor.__array__(np.float32, copy=False)


def test_bfloat16_is_shared_with_ml_dtypes():
    source = np.array([1.5, -2, 3e38], ml_dtypes.bfloat16)[::-1]
    tensor = tenon.asarray(source)
    assert (tensor.dtype, tensor.tolist()) == (tenon.bfloat16, source.astype(float).tolist())
    assert np.asarray(tensor).ctypes.data == source.ctypes.data
    assert tenon.from_dlpack(Modern(tensor)).tolist() == tensor.tolist()


def test_the_buffer_protocol_serves_the_standard_library():
    source = array.array("i", [1, 2, 3])
    tensor = tenon.asarray(source)
    io.BytesIO(np.int32([7, 8]).tobytes()).readinto(tensor)
    assert source.tolist() == [7, 8, 3]
    assert hashlib.sha1(tensor).digest() == hashlib.sha1(source).digest()
    with pytest.raises(BufferError, match="not contiguous"):
        hashlib.sha1(tensor[::2])


def test_wrong_requests_are_refused():
    x = tenon.zeros(2)
    capsule = x.__dlpack__()
    tenon.from_dlpack(capsule)
    for call, message in [
        (lambda: tenon.from_dlpack(capsule), "has not been used"),
        (lambda: x.__dlpack__(stream=5), "no streams"),
        (lambda: x.__dlpack__(dl_device=(2, 0)), "cannot bring"),
    ]:
        with pytest.raises(BufferError, match=message):
            call()


def test_cuda_memory_is_exchanged_in_stream_order(tmp_path):
    double = BUILD / "tests" / "cuda-double"
    if not (double / "libcuda.so").exists():
        pytest.skip("the double of the CUDA driver is not built; the test `cuda` reports that")
    program = """
        import numpy as np, tenon

        class Peer:
            def __init__(self, x):
                self.x, self.__dlpack_device__ = x, x.__dlpack_device__
            def __dlpack__(self, **request):
                self.request = request
                return self.x.__dlpack__(**request)

        tenon.config.backend = "cuda"
        x = tenon.arange(4.0) * 2
        assert x.__dlpack_device__() == (2, 0)
        assert np.from_dlpack(x, device="cpu").tolist() == [0, 2, 4, 6]
        x.__dlpack__(stream=1), x.__dlpack__(stream=-1), x.__dlpack__()
        tenon.reset_stats()
        peer = Peer(x)
        shared = tenon.from_dlpack(peer)
        assert shared.device == "cuda:0" and peer.request["stream"] > 2
        shared += 1
        assert tenon.stats()["backends"]["cuda"]["transfers"] == 0
        assert x.tolist() == [1, 3, 5, 7] and not tenon.stats()["fallbacks"]
        assert tenon.from_dlpack(peer, device="cpu").__dlpack_device__() == (1, 0)
    """
    run_python(program, tmp_path, LD_LIBRARY_PATH=str(double))


@pytest.mark.full
@pytest.mark.parametrize("dtype", tenon._dtypes.ALL, ids=str)
def test_pytorch_shares_memory_both_ways(dtype):
    import torch

    source = torch.arange(6).reshape(2, 3).to(getattr(torch, dtype.name)).T
    tensor = tenon.asarray(source)
    assert (tensor.dtype, tensor.tolist()) == (dtype, source.tolist())
    assert torch.from_dlpack(tensor).data_ptr() == source.data_ptr()
    ours = tenon.zeros(2, dtype)
    torch.from_dlpack(ours)[1] = 1
    assert ours.tolist() == [0, 1]


@pytest.mark.full
def test_three_libraries_multiply_matrices_at_once():
    from concurrent.futures import ThreadPoolExecutor

    import torch

    a = np.random.default_rng(0).integers(-9, 9, (400, 400))
    expected = a @ a
    kinds = [np.asarray, torch.from_numpy, tenon.asarray] * 8
    with ThreadPoolExecutor(6) as pool:
        for got in pool.map(lambda kind: kind(a * 1.0) @ kind(a * 1.0), kinds):
            np.testing.assert_array_equal(tenon.to_np(got), expected)
