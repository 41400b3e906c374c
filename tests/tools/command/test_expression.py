"""The language of `tenon eval`, against Python and NumPy evaluating the same text."""

import numpy as np
import pytest

GENERATOR = np.random.default_rng(0)
ARRAYS = {
    "x": GENERATOR.standard_normal((3, 4, 5)),
    "m": GENERATOR.standard_normal((4, 4)),
    "f": GENERATOR.standard_normal(5).astype("f4"),
    "z": GENERATOR.standard_normal((2, 3)) + 1j * GENERATOR.standard_normal((2, 3)),
    "i": np.array([3, -7, 0, 2], "i1"),
}
NUMPY = {name: getattr(space, name) for space in (np.linalg, np, np.fft) for name in space.__all__}

# Each line holds several expressions.
EXPRESSIONS = """
1 + 2*3 - 4/8; 2**3**2; -2**2; 2**-1; 2*-3**2; 7 - 2 - 1; 64 // 4 // 2; +-+3; ~5; (-8)**0.5; -7 // 2
-7 % 2; 7 % -2; -7.5 // 2; -7.5 % 2; 1 // 0.1; 1 | 6 ^ 3 & 5 << 1 + 1; -9 >> 1; 5 >> 200; 2**64 - 1
-2**63; 18446744073709551615; 0xFF + 0o7 + 0b11 + 1_000; 1e3; .5; 5.; 1E-2; 1e999; 1e-999; 1j**2
(1 + 2j)/(3 - 1j); (1 + 1j)**-2; 2**1j; (1 + 2j).imag; pi*e; -inf; nan; 10**20 / 3; True + True
True & False; True ^ 1; 1 < 2; 1 + 1 == 2; 2**53 + 1 > 2.0**53; nan != nan; 1j == 1j; f*2.5; f*(1/3)
f*1j; 2**f; f*float64(2); i + 1; i / 2; i // 2; i % -3; i**2; ~i; +i; i << 1; i >> 1
(i > 0) & (i <= 2); (i < 0) | (i >= 3); (i == 0) ^ (i != 2); i + [1, 2, 3, 4]; -m @ m * 2
[[1, 2], [3, 4.5]]; []; [[]]; (1,); [True]; [1, 2,]; [sum(m), 2]; array([1, 2], 'uint8')
asarray(i, float); x[1]; x[-1, 2, 3]; x[::-1]; x[:, 1:3, ::2]; x[..., 0]; x[None, :, newaxis]; x[5:]
x[:10**30]; x[(1, 2)]; x[()]; x[1,]; x[[2, 0]]; x[:, [[1], [3]]]; x[..., [4], None]; x[1, [0, 3]]
x[None, :, [1, 2], 0]; x[[]]; f[argsort(f)]; f[argmax(f)]; f[argmin(f):]; x.T; x.mT; z.real; z.imag
x.shape; x.shape[-1]; x.size; x.ndim; x.sum(0); x.mean(axis=(0, -1), keepdims=True)
x.reshape(6, -1); x.reshape((60,)); x.transpose(1, 0, 2); z.conj().T; i.astype(f.dtype); len(x)
copy(x); zeros(3); ones((2, 3), dtype=int8); zeros(x.shape, 'bool'); full((2,), 7); full(2, max(f))
zeros_like(i); ones_like(i, float32); full_like(f, 2); empty((0, 2)); empty_like(i[:0]); eye(2)
eye(2, 3, k=1, dtype=int); arange(5); arange(1, 2, 0.25); arange(stop=3); arange(3, dtype=float32)
linspace(0, 1, 5); linspace(0, 1, num=4, endpoint=False); astype(i, complex64); reshape(x, (-1, 2))
transpose(x, axes=(2, 0, 1)); swapaxes(x, 0, 2); flip(x, 1); broadcast_to(f, (2, 5)); squeeze(x[:1])
expand_dims(f, -1); diagonal(x, 1, axis1=1, axis2=2); real(z); imag(z); sqrt(2); square(i)
reciprocal(f); logical_not(i); logical_and(i, 1); logical_or(i, 0); logical_xor(i, 1); arctan2(f, 2)
power(f, 2); absolute(z); where(f > 0, f, 0); clip(f, -0.5, 0.5); clip(f, max=0); clip(f, 0, None)
sum(i, dtype=int8); sum(x, None); sum(x, ()); prod(x, 1); min(x, -1); max(x); argmin(x, 1); any(i)
all(i); var(x, 0, ddof=1); std(x, correction=1); cumsum(x); cumprod(x, axis=1)
concatenate((m, m), axis=1); concatenate([m, f], None); stack([f, f], -1); take(x, [1, -1], axis=2)
take(x, 7); sort(x, 0); sort(m, None); take_along_axis(m, argsort(m), -1)
einsum('ij,kjl->ikl', m, x); einsum("ii", m, optimize=True); cholesky(m @ m.T, upper=True)
solve(m, i); inv(m); det(m); fft(z, 4, 0, 'ortho'); ifft(z, norm='forward'); rfft(f, n=8)
irfft(z, axis=0); fftn(x, axes=(0, 2)); ifftn(z); rfftn(x, s=(2, 6), axes=(1, 2)); irfftn(z)
fftfreq(5, 0.1); rfftfreq(6, d=2)
x[x > 0]; x[[0], [1]]; x[0, None, [1]]; x[True]; x[[0, 2], :, [1, 3]]; m[:, i > 0]
f*(2.5).real; i*(2).real + (2).imag
"""


@pytest.mark.parametrize("text", EXPRESSIONS.strip().replace("\n", "; ").split("; "))
def test_an_expression_means_what_it_does_in_python(tenon, text):
    expected = np.asarray(eval(text, NUMPY | ARRAYS))
    result = tenon.evaluate(text, **ARRAYS)
    if expected.dtype.kind in "fc":
        tolerance = 64 * np.finfo(expected.dtype).eps
        np.testing.assert_allclose(result, expected, tolerance, tolerance, strict=True)
    else:
        np.testing.assert_array_equal(result, expected, strict=True)


def test_generators_are_seeded(tenon):
    assert tenon.evaluate("all(randn(rng(1), (3, 4)) == randn(rng(seed=1), 12).reshape(3, 4))")
    assert tenon.evaluate("all(rand(rng(1), 9) != rand(rng(2), 9))")
    assert tenon.evaluate(
        "all(randn(spawn_rngs(5, 2), (2, 3))[1] == randn(spawn_rngs(5, 2)[1], 3))"
    )
    dice = tenon.evaluate("randint(rng(1), 1, 7, 200, uint8)")
    assert (dice.dtype, set(dice)) == (np.uint8, {1, 2, 3, 4, 5, 6})


def test_an_input_hides_a_constant_but_not_a_function(tenon):
    assert tenon.evaluate("sum(sum) + e", sum=np.arange(3), e=np.array(10)) == 13


def test_to_backend_moves_the_work(tenon):
    assert tenon.json("eval", "ones(3).to_backend('reference') + 1")["backend"] == "reference"


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", 1, "expected a value, got the end"),
        ("x +", 4, "expected a value, got the end"),
        ("(x + 1", 7, "expected ',' or ')'"),
        ("x y", 3, "expected an operator or the end, got 'y'"),
        ("1 + 2x", 5, "expected a number, got '2x'"),
        ("1e", 1, "expected a number"),
        ("x $ 1", 3, "no meaning"),
        ("'é' ÷ 2", 5, "no meaning"),
        ("einsum('ij", 8, "never closed"),
        ("x - meen(x)", 5, "did you mean 'mean'?"),
        ("X + 1", 1, "the inputs are x"),
        ("flaot32", 1, "did you mean 'float32'?"),
        ("np.sum(x)", 1, "bare names"),
        ("x.shap", 3, "did you mean 'shape'?"),
        ("x.sum", 3, "call it"),
        ("sum(x, axes=0)", 1, "did you mean 'axis'?"),
        ("sum(x, 0, axis=0)", 1, "'axis' twice"),
        ("sum(axis=0, x)", 1, "follows one with a keyword"),
        ("sum(x, 0.5)", 1, "axis: expected an integer, got a float"),
        ("sum()", 1, "missing the argument 'x'"),
        ("sin(x, x)", 1, "too many arguments"),
        ("fft(x, norm='none')", 1, "'ortho'"),
        ("zeros(2, 'flaot32')", 1, "did you mean 'float32'?"),
        ("rng(-1)", 1, "not negative"),
        ("rng(1)", 1, "expected a tensor, got a generator"),
        ("0 < x < 1", 7, "cannot be chained"),
        ("x and x", 3, "write &"),
        ("[1, 2]*2", 7, "array([...])"),
        ("1/0", 2, "division by zero"),
        ("2**64", 2, "too large"),
        ("9**9**9", 2, "too large"),
        ("1.5 & 1", 5, "does not take floats"),
        ("x[x[0] > 0]", 2, "expected a mask of length 2"),
        ("x[[0, 1], [0, 1, 2]]", 2, "indices that broadcast together"),
        ("x[x]", 2, "integers or bools"),
        ("x[0.5]", 2, "expected an integer, got a float"),
        ("x.shape[2]", 8, "into 2 items"),
        ("1 + x @ x", 7, "(2, 3)"),
        pytest.param("(" * 10_000, 501, "more than 500 deep", id="deep brackets"),
        pytest.param("1" + "+1" * 10_000, 1000, "more than 500 deep", id="long sum"),
    ],
)
def test_an_error_points_at_its_column(tenon, text, column, message):
    error = tenon.error("eval", text, *tenon.inputs(x=np.ones((2, 3))))
    assert message in error
    assert error.endswith(f"^ column {column}\n")
