"""Files, against NumPy's and safetensors' own readers and writers."""

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from agreement import assert_same

import tenon

ARRAYS = {"wéights": np.arange(6, dtype=np.float16).reshape(2, 3), "step": np.array(7)}


def test_npy_goes_both_ways(tmp_path):
    x = np.arange(6.0).reshape(2, 3).T
    tenon.save(tmp_path / "ours", tenon.asarray(x))
    np.save(tmp_path / "forwarded", tenon.asarray(x))
    np.save(tmp_path / "theirs", x)
    assert_same(tenon.load(tmp_path / "theirs.npy"), x)
    for name in ("ours.npy", "forwarded.npy"):
        np.testing.assert_array_equal(np.load(tmp_path / name), x, strict=True)


@pytest.mark.parametrize("name", ["savez", "savez_compressed"])
def test_npz_goes_both_ways(tmp_path, name):
    getattr(tenon, name)(tmp_path / "ours", tenon.zeros(9000), **ARRAYS)
    getattr(np, name)(tmp_path / "theirs", np.zeros(9000), **ARRAYS)
    with tenon.load(tmp_path / "theirs.npz") as got, np.load(tmp_path / "ours.npz") as expected:
        assert got.files == expected.files
        assert_same(list(got.values()), list(expected.values()))
    assert ((tmp_path / "ours.npz").stat().st_size < 9000) == (name == "savez_compressed")
    with pytest.raises(ValueError, match="closed"):
        got["step"]


def test_safetensors_goes_both_ways_with_metadata(tmp_path):
    ours, theirs = tmp_path / "ours.safetensors", tmp_path / "theirs.safetensors"
    tenon.save(ours, ARRAYS, metadata={"by": "tenon"})
    safetensors.numpy.save_file(ARRAYS, theirs, {"by": "them"})
    got = tenon.load(theirs)
    with safetensors.safe_open(ours, "np") as expected:
        assert (got.metadata, expected.metadata()) == ({"by": "them"}, {"by": "tenon"})
        for name in ARRAYS:
            assert_same(got[name], expected.get_tensor(name))
    assert got.get("absent") is None


def test_bad_files_and_names_are_refused(tmp_path):
    (tmp_path / "junk.npz").write_bytes(b"not an archive at all")
    with pytest.raises(OSError, match=r"junk\.npz"):
        tenon.load(tmp_path / "junk.npz")
    with pytest.raises(FileNotFoundError):
        tenon.load(tmp_path / "absent.npy")
    with pytest.raises(TypeError, match="by name"):
        tenon.save(tmp_path / "x.npy", ARRAYS)
    with pytest.raises(ValueError, match="null byte"):
        tenon.save(f"{tmp_path}/x\0y", [1])
    assert [path.name for path in tmp_path.iterdir()] == ["junk.npz"]
