"""What goes to cuBLAS, cuFFT and cuSOLVER, and in how many calls. NumPy gives the values."""

import numpy as np
import pytest

NONE = -(2**63)
INVALID_SIZE, MISSING_DEPENDENCY = 8, 17
GEMMS = ("cublasGemmEx", "cublasGemmStridedBatchedEx")
NORMS = ("backward", "ortho", "forward")
DTYPES = {"float32": "S", "float64": "D", "complex64": "C", "complex128": "Z"}


def noise(*shape, dtype="float64"):
    real, imaginary = np.random.default_rng(sum(shape)).standard_normal((2, *shape))
    return (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)


def assert_close(tensor, expected):
    result = tensor.numpy()
    scale = np.finfo(result.dtype).eps * np.abs(expected).max()
    np.testing.assert_allclose(result, expected, rtol=0, atol=64 * scale)


def wide(array):
    return array.astype(np.result_type(array, np.float64))


@pytest.mark.parametrize(
    ("a", "b", "calls"),
    [
        (noise(20, 30), noise(30, 17), 1),
        (noise(30, 20).T, noise(17, 30).T, 1),
        (noise(20, 40)[:, 3:33], noise(19, 33).T[:30, 1:], 1),
        (noise(1, 30), noise(30, 17), 1),
        (noise(20, 30), noise(30, 4)[:, :1], 1),
        (noise(5, 30, 20).swapaxes(1, 2), noise(30, 17), 1),
        (noise(2, 5, 20, 30, dtype="complex64"), noise(2, 5, 30, 17, dtype="complex64"), 1),
        (noise(2, 1, 20, 30), noise(5, 30, 17), 2),
        (noise(70_000, 1, 17), noise(17, 2), 2),
    ],
)
def test_strided_and_batched_products_need_no_copy(cuda, driver, a, b, calls):
    gemms, kernels = driver.counter(*GEMMS), driver.counter("cuLaunchKernel")
    assert_close(cuda.matmul(a, b), wide(a) @ wide(b))
    assert (gemms(), kernels()) == (calls, 0)


@pytest.mark.parametrize(
    ("a", "b", "calls"),
    [
        (noise(50, 4, 4), noise(50, 4, 4), 0),
        (noise(20, 30)[::-1], noise(30, 34)[:, ::2], 0),
        (noise(128, 256)[:, ::2], noise(2, 128, 128)[::-1], 1),
    ],
)
def test_only_large_products_are_worth_a_copy(cuda, driver, a, b, calls):
    gemms = driver.counter(*GEMMS)
    assert_close(cuda.matmul(a, b), a @ b)
    assert gemms() == calls


def test_tf32_is_used_only_on_request(start):
    a = np.full((20, 20), 1 + 2**-15, "float32")
    identity = np.eye(20, dtype="float32")
    assert (start().matmul(a, identity).numpy() == a).all()
    assert (start(allow_tf32=True).matmul(a, identity).numpy() == 1).all()


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("axis", range(3))
def test_every_transform_has_the_three_norms_and_keeps_its_input(cuda, driver, name, norm, axis):
    x = noise(6, 5, 7, dtype="float64" if name == "rfft" else "complex128")
    on_device = cuda.put(x)
    transforms = driver.counter("cufftXtExec")
    result = getattr(cuda, name)(on_device, NONE, axis, NORMS.index(norm))
    assert_close(result, getattr(np.fft, name)(x, axis=axis, norm=norm))
    assert transforms() == 1
    np.testing.assert_array_equal(on_device.numpy(), x)


def test_the_plan_cache_is_bounded_and_keeps_what_is_in_use(cuda, driver):
    made, destroyed = driver.counter("cufftCreate"), driver.counter("cufftDestroy")
    results = []
    for length in range(3, 50):
        results.append(cuda.fft(np.ones(length, complex), NONE, 0, 0))
        cuda.fft(np.ones(2, complex), NONE, 0, 0)
    assert (made(), destroyed()) == (48, 16)
    assert [result.numpy()[0] for result in results] == list(range(3, 50))


@pytest.mark.parametrize("status", [INVALID_SIZE, MISSING_DEPENDENCY])
def test_a_transform_that_cufft_refuses_is_done_by_the_shared_kernels(cuda, driver, status):
    driver.fail("cufftXtMakePlanMany", status)
    transforms = driver.counter("cufftXtExec")
    x = noise(12, dtype="complex128")
    assert_close(cuda.fft(x, NONE, 0, 0), np.fft.fft(x))
    assert transforms() == 0


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("batch", [(), (2, 3)])
def test_decompositions_take_one_call_for_a_batch(cuda, driver, dtype, batch):
    a = noise(*batch, 19, 19, dtype=dtype) / 20 + np.eye(19, dtype=dtype)[::-1]
    b = noise(*batch, 19, 3, dtype=dtype)
    positive = a @ a.conj().swapaxes(-1, -2)
    letter = DTYPES[dtype]
    cholesky = driver.counter(f"cusolverDn{letter}potrfBatched" if batch else "cusolverDnXpotrf")
    lu = driver.counter(f"cublas{letter}getrfBatched" if batch else "cusolverDnXgetrf")

    ignored = np.triu(np.full((19, 19), np.nan, dtype), 1)
    assert_close(cuda.cholesky(positive + ignored, 0), np.linalg.cholesky(wide(positive)))
    assert_close(cuda.solve(a, b), np.linalg.solve(wide(a), wide(b)))
    assert_close(cuda.inv(a), np.linalg.inv(wide(a)))
    assert_close(cuda.det(a), np.linalg.det(wide(a)))
    assert (cholesky(), lu()) == (1, 3)


def test_a_batch_of_large_matrices_takes_a_call_for_each(cuda, driver):
    a = noise(2, 257, 257) / 100 + np.eye(257)
    b = noise(2, 257, 1)
    calls = driver.counter("cusolverDnXgetrf")
    assert_close(cuda.solve(a, b), np.linalg.solve(a, b))
    assert calls() == 2


@pytest.mark.parametrize("pivot", [-1, 0, np.nan])
@pytest.mark.parametrize("batch", [1, 3])
def test_a_bad_pivot_is_reported_with_its_place(cuda, pivot, batch):
    a = np.tile(np.eye(20), (batch, 1, 1))
    a[-1, 17, 17] = pivot
    with pytest.raises(cuda.Error, match=r"^20 cholesky.* 18\b"):
        cuda.cholesky(a, 0)


@pytest.mark.parametrize("batch", [1, 3])
def test_a_singular_matrix_has_determinant_zero_and_no_inverse(cuda, batch):
    a = np.tile(np.eye(20), (batch, 1, 1))
    a[-1, 4, 4] = 0
    assert cuda.det(a).numpy().tolist() == [1] * (batch - 1) + [0]
    with pytest.raises(cuda.Error, match=r"^20 inv.*singular"):
        cuda.inv(a)
