"""Files of named tensors through the C API."""

import ctypes as c
import itertools

import numpy as np
import pytest


def strings(*items):
    return (c.c_char_p * (len(items) + 1))(*[item.encode() for item in items], None)


def listed(api, function, archive):
    items = c.cast(api.result(function, archive), c.POINTER(c.c_char_p))
    return [item.decode() for item in itertools.takewhile(lambda item: item is not None, items)]


@pytest.mark.parametrize(
    ("function", "last", "metadata"),
    [
        ("save_npz", 0, []),
        ("save_npz", 1, []),
        ("save_safetensors", None, []),
        ("save_safetensors", strings("k", "v", "empty", ""), ["empty", "", "k", "v"]),
    ],
)
def test_named_tensors_are_saved_listed_and_loaded(api, tmp_path, function, last, metadata):
    path, weights = str(tmp_path / "x"), np.arange(20_000.0)
    api.call(function, path, strings("z", "a"), [np.array([True]), weights], last)
    archive = api.result("archive_open", path, 1)
    assert listed(api, "archive_names", archive) == ["z", "a"]
    assert listed(api, "archive_metadata", archive) == metadata
    with pytest.raises(Exception, match=r"23 .*no tensor is named 'b'"):
        api.archive_load(api.runtime, archive, "b")
    loaded = api.archive_load(api.runtime, archive, "a")
    api.library.tenon_archive_release(archive)
    np.testing.assert_array_equal(loaded.numpy(), weights, strict=True)


@pytest.mark.parametrize(
    ("names", "metadata", "message"),
    [
        (None, None, "a list of names"),
        (strings(), None, "a name for each tensor"),
        (strings("a", "b"), None, "more names"),
        (strings("a"), strings("k"), "a value for each key"),
        (strings("a"), strings("k", "1", "k", "2"), "twice"),
    ],
)
def test_lists_that_do_not_pair_up_are_refused(api, tmp_path, names, metadata, message):
    with pytest.raises(Exception, match=message):
        api.call("save_safetensors", str(tmp_path / "x"), names, [np.ones(1)], metadata)


def test_more_members_than_16_bits_count_cross_to_numpy_and_back(api, tmp_path):
    path, names = str(tmp_path / "x.npz"), [str(n) for n in range(66_000)]
    tensors = [api.convert(np.array([1]))] * (len(names) - 1) + [np.array([9])]
    api.call("save_npz", path, strings(*names), tensors, 0)
    with np.load(path) as file:
        assert file.files == names
        assert file[names[-1]].tolist() == [9]
    archive = api.result("archive_open", path, 1)
    assert api.archive_load(api.runtime, archive, names[-1]).numpy().tolist() == [9]
    api.library.tenon_archive_release(archive)
