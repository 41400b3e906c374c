"""An .npz beyond 4 GiB. It takes that much disk, so only the full tests name this file."""

import zipfile

import numpy as np
import pytest
from test_archives import strings


@pytest.mark.parametrize("lengths", [(2_200_000_000, 2_200_000_000), (1, 2**32 + 5)])
def test_sizes_and_offsets_beyond_32_bits_cross_to_numpy_and_back(api, tmp_path, lengths):
    path = tmp_path / "x.npz"
    a, b = (np.zeros(length, np.uint8) for length in lengths)
    b[-1] = 7
    try:
        api.call("save_npz", str(path), strings("a", "b", "c"), [a, b, np.array([9])], 0)
        assert np.load(path)["c"].tolist() == [9]
        assert zipfile.ZipFile(path).testzip() is None
        archive = api.result("archive_open", str(path), 1)
        assert api.archive_load(api.runtime, archive, "c").numpy().tolist() == [9]
        assert api.archive_load(api.runtime, archive, "b").numpy()[b.size - 2 :].tolist() == [0, 7]
        api.library.tenon_archive_release(archive)
    finally:
        path.unlink(missing_ok=True)
