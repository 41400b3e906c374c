"""Dtypes, and the questions that the array API asks about them."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import tenon

ALL = tenon._dtypes.ALL
NUMPYS = [each for each in ALL if each is not tenon.bfloat16]


@pytest.mark.parametrize("dtype", NUMPYS, ids=str)
def test_a_dtype_passes_for_numpys(dtype):
    theirs = np.dtype(dtype.name)
    for alias in (theirs, theirs.type, theirs.name, theirs.char, theirs.str):
        assert dtype == alias
        assert tenon.empty(0, alias).dtype is dtype
    assert theirs == dtype
    assert {theirs: "found"}[dtype] == "found"
    assert np.zeros(1, dtype).dtype == theirs
    assert (dtype.kind, dtype.itemsize, dtype.dtype) == (theirs.kind, theirs.itemsize, theirs)
    assert [other for other in ALL if other == theirs] == [dtype]


def test_a_dtype_differs_from_anything_else():
    assert all(
        tenon.float64 != other
        for other in (None, ">f8", "nonsense", "a/b, c", "f8,(", 8, np.floating)
    )


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_limits_are_numpys(dtype):
    if dtype.kind in "iu":
        got, expected, fields = tenon.iinfo(dtype), np.iinfo(dtype.dtype), ("min", "max")
    elif dtype.kind in "fc":
        got, expected = tenon.finfo(tenon.empty(0, dtype)), ml_dtypes.finfo(dtype.dtype)
        fields = ("min", "max", "eps", "tiny", "smallest_subnormal")
    else:
        with pytest.raises(ValueError, match="got bool"):
            tenon.iinfo(dtype)
        return
    for field in (*fields, "bits", "dtype"):
        assert getattr(got, field) == getattr(expected, field)


def test_casting_and_promotion_are_numpys():
    for a, b in itertools.product(NUMPYS, repeat=2):
        for casting in ("no", "safe", "same_kind", "unsafe"):
            assert tenon.can_cast(a, b, casting) == np.can_cast(a.dtype, b.dtype, casting)
    for three in itertools.product(NUMPYS, repeat=3):
        assert tenon.result_type(*three) == np.result_type(*(each.dtype for each in three))


@pytest.mark.parametrize("kind", list(tenon._introspection.KINDS))
def test_kinds_are_numpys(kind):
    listed = tenon.__array_namespace_info__().dtypes(kind=kind).values()
    for dtype in NUMPYS:
        assert tenon.isdtype(dtype, kind) == np.isdtype(dtype.dtype, kind)
        assert (dtype in listed) == (tenon.isdtype(dtype, kind) and dtype is not tenon.float16)


def test_the_namespace_describes_itself():
    x = tenon.zeros((2, 3))
    info = tenon.__array_namespace_info__()
    assert x.__array_namespace__(api_version="2025.12") is tenon
    assert x.device == info.default_device()
    assert x.device in info.devices()
    assert x.dtype is info.default_dtypes()["real floating"]
    assert tenon.zeros((1,) * info.capabilities()["max dimensions"]).ndim == 32
    assert tenon.issubdtype(tenon.bfloat16, tenon.floating)
    assert not tenon.issubdtype(x.dtype, tenon.integer)
    with pytest.raises(ValueError, match=r"1999\.12"):
        x.__array_namespace__(api_version="1999.12")


def test_there_is_one_object_for_each_dtype():
    assert all(tenon.DType(each.name) is each for each in ALL)
