"""More than 2**31 elements. It takes 9 GiB of memory, so only the full tests name this file."""

import numpy as np
import pytest

import tenon

ROWS, WIDTH = 2**31 // 251 + 1000, 251
SIZE = ROWS * WIDTH
# Either side of where 32 bits run out.
PLACES = [0, 2**31 - 1, 2**31, 2**31 + 1, SIZE - 1]


@pytest.fixture(autouse=True)
def _on_cpu_tbb():
    tenon.config.load(None, {"routing.on_fallback": "error"})
    tenon.config.backend = "cpu-tbb"


@pytest.fixture
def x():
    """Element i is i % 251."""
    return tenon.broadcast_to(tenon.arange(WIDTH, dtype=tenon.uint8), (ROWS, WIDTH)).copy().ravel()


def at_places(x):
    return [x[place].item() for place in PLACES]


def test_creation():
    assert tenon.count_nonzero(tenon.zeros(SIZE, tenon.int8)) == 0
    assert tenon.count_nonzero(tenon.ones(SIZE, tenon.bool)) == SIZE
    assert tenon.full(SIZE, -3, tenon.int8).sum() == -3 * SIZE
    diagonal = tenon.eye(46_400, dtype=tenon.int8)
    assert (diagonal.sum(), diagonal[-1, -1], tenon.trace(diagonal)) == (46_400, 1, 46_400)


def test_elementwise_work_alone_fused_and_in_place(x):
    assert at_places(x + 1) == [place % WIDTH + 1 for place in PLACES]
    assert ((x * 2.0 + 1) * (x > 9)).sum() == ROWS * (WIDTH**2 - 100)
    x ^= 255
    assert at_places(x) == [255 - place % WIDTH for place in PLACES]


def test_reductions(x):
    assert (x.sum(), x.mean(), x.max()) == (ROWS * 250 * 251 // 2, 125, 250)
    table = x.reshape(ROWS, WIDTH)
    assert table.sum(axis=0).tolist() == [ROWS * column for column in range(WIDTH)]
    assert (table.sum(axis=1) == 250 * 251 // 2).all()
    x[SIZE - 7] = 255
    assert (x.argmax(), x.max(), x[::-1].argmax(), (x < 255).argmin()) == (
        SIZE - 7,
        255,
        6,
        SIZE - 7,
    )
    assert (x == 255).any()
    assert not (x < 255).all()


def test_running_sums(x):
    def total(place):
        rows, rest = divmod(place, WIDTH)
        return (rows * 250 * 251 // 2 + rest * (rest + 1) // 2) % 256

    assert at_places(tenon.cumsum(x, dtype=tenon.uint8)) == [total(place) for place in PLACES]
    down = tenon.cumsum(x.reshape(ROWS, WIDTH), axis=0, dtype=tenon.uint8)
    assert down[-1].tolist() == [ROWS * column % 256 for column in range(WIDTH)]


def test_indices(x):
    places = np.arange(2**31 - 500, 2**31 + 500)
    assert x[places].tolist() == (places % WIDTH).tolist()
    assert x[places - SIZE].tolist() == (places % WIDTH).tolist()
    x[places] = 255
    assert x[2**31 - 501 : 2**31 + 501].tolist()[1:-1] == [255] * 1000
    assert tenon.count_nonzero(x == 255) == 1000


def test_masks(x):
    mask = tenon.zeros(SIZE, tenon.bool)
    mask[PLACES] = True
    assert x[mask].tolist() == [place % WIDTH for place in PLACES]
    assert tenon.nonzero(mask)[0].tolist() == PLACES
    x[mask] = 255
    assert at_places(x) == [255] * 5
    x[mask] = tenon.arange(5, dtype=tenon.uint8)
    assert at_places(x) == [0, 1, 2, 3, 4]
    rest = x[~mask]
    assert (rest.shape, rest[-1]) == ((SIZE - 5,), 249)


def test_copies_of_views(x):
    assert at_places(x[::-1].copy()) == [(SIZE - 1 - place) % WIDTH for place in PLACES]
    across = x.reshape(ROWS, WIDTH).T.copy().ravel()
    assert at_places(across) == [place // ROWS for place in PLACES]
    del across
    assert at_places(tenon.concatenate([x[1:], x[:1]])) == [(place + 1) % WIDTH for place in PLACES]


def test_sorting_and_searching(x):
    ordered = tenon.sort(x)
    assert at_places(ordered) == [place // ROWS for place in PLACES]
    wanted = tenon.asarray([249, 250], tenon.uint8)
    assert tenon.searchsorted(ordered, wanted, side="right").tolist() == [250 * ROWS, SIZE]


def test_a_product(x):
    assert (x @ x).item() == ROWS * sum(k * k for k in range(WIDTH)) % 256


def test_files_and_numpy(x, tmp_path):
    expected = [place % WIDTH for place in PLACES]
    assert at_places(np.from_dlpack(x)) == expected
    npy, safetensors = tmp_path / "x.npy", tmp_path / "x.safetensors"
    tenon.save(npy, x)
    assert at_places(np.load(npy, mmap_mode="r")) == at_places(tenon.load(npy)) == expected
    npy.unlink()
    tenon.save(safetensors, {"x": x})
    assert at_places(tenon.load(safetensors, mapped=False)["x"]) == expected
    safetensors.unlink()


def test_random_integers_do_not_wrap_round():
    drawn = tenon.rng(1).integers(0, 256, SIZE, dtype=tenon.uint8)
    tail = drawn[2**31 :]
    # Six standard deviations of each.
    assert abs(tail.mean() - 127.5) < 6 * 74 / tail.size**0.5
    assert abs((tail == drawn[: tail.size]).mean() - 1 / 256) < 6 / 16 / tail.size**0.5
