"""The cases whose derivatives are checked: a few statements that end in an expression.

A case reads the inputs that it names. After `=>` comes its form for PyTorch, if that differs, and
`-` if PyTorch has none or gives a wrong gradient.
"""

import ast
from dataclasses import dataclass

import numpy as np

_rng = np.random.default_rng(8)


def _real(*shape):
    return _rng.standard_normal(shape)


def _complex(*shape):
    return _real(*shape) + 1j * _real(*shape)


INPUTS = {
    "x": _real(3, 4),
    "y": _real(3, 4),
    "z": _complex(3, 4),
    "w": _complex(3, 4),
    "p": _rng.uniform(0.5, 2, (3, 4)),
    "u": _rng.uniform(-0.9, 0.9, (3, 4)),
    "s": _real(),
    "v": _real(4),
    "col": _real(3, 1),
    "line": _real(11),
    "cube": _real(2, 3, 4),
    "holed": _real(3, 4) * [[1, 0, 1, 1], [0, 1, 0, 1], [1, 1, 1, 1]],
    "none": _real(0, 4),
    "a": _real(2, 4, 4) + 2 * np.eye(4),
    "c": _complex(2, 4, 4) + 2 * np.eye(4),
    "singular": np.array([[1.0, 2, 3], [2, 4, 6], [1, 0, 1]]),
    "image": _real(2, 4, 5, 6),
    "filters": _real(6, 2, 2, 3),
}
CONSTANTS = {
    "rows": np.array([2, 0, 2, 2]),
    "distinct": np.array([2, 0]),
    "places": np.array([[0, 3], [1, 1], [2, 0]]),
    "mask": INPUTS["y"] > 0,
}


@dataclass(frozen=True)
class Case:
    text: str
    for_torch: str | None

    @property
    def inputs(self):
        names = {node.id for node in ast.walk(ast.parse(self.text)) if isinstance(node, ast.Name)}
        return sorted(names & INPUTS.keys())


def _cases(*lines):
    halves = [[half.strip() for half in line.split("=>")] for line in lines]
    return [Case(each[0], None if each[-1] == "-" else each[-1]) for each in halves]


def _each(pattern, words):
    return [pattern.replace("#", word) for word in words.split()]


_SMOOTH = "negative positive square reciprocal exp exp2 expm1 sin cos tan sinh cosh tanh atan asinh"
_SMOOTH += " abs"
_POSITIVE = "sqrt log log1p log2 log10"

ELEMENTWISE = _cases(
    *_each("#(x)", f"{_SMOOTH} sign floor ceil trunc round erf erfc"),
    "cbrt(x) => sign(x) * abs(x) ** (1 / 3)",
    *_each("#(p)", _POSITIVE),
    *_each("#(u)", "asin acos atanh"),
    *_each("#(z)", f"{_SMOOTH} {_POSITIVE} asin acos atanh acosh conj real imag"),
    *_each("x # y", "+ - * / %"),
    *_each("z # w", "+ - * / **"),
    *_each("#(col, v)", "maximum minimum atan2 hypot logaddexp copysign"),
    *_each("z # v", "+ * /"),
    *_each("(2.5 # x) + (x # 1.5)", "- * /"),
    *_each("x ** #", "0 1 2 3 -2"),
    "acosh(p + 1)",
    "lgamma(p * 9)",
    "lgamma(floor(x * 3) + p / 2.5)",
    "sign(z) => sgn(z)",
    "x // y => div(x, y, rounding_mode='floor')",
    "nextafter(x, y)",
    "p ** y",
    "p ** 0.5 + 2 ** x",
    "z ** (1 + 2j) + (2 - 1j) ** z",
    "z * (2 - 1j) / (1 + 3j)",
    "make_complex(x, v) => complex(x, v)",
    "real_part(z) * imag_part(z) => z.real * z.imag",
    "x * x * s",
    "where(mask, x, v)",
    "where(x > 0, z, 2.0)",
    "clip(x, -0.5, 0.5)",
    "clip(x, y - 1, y + 1)",
    "x.astype(complex128) * w => x.to(complex128) * w",
    "x.copy() => x.clone()",
    "none * v",
)

REDUCTIONS = _cases(
    *_each("#(cube)", "sum mean prod max min"),
    *_each("#(cube, 1)", "sum mean prod cumsum cumprod"),
    *_each("#(z, 0)", "sum mean prod cumsum cumprod"),
    *_each("#(holed, 1)", "prod cumprod"),
    *_each("#(cube, (0, 2), keepdims=True)", "sum mean"),
    *_each("#(cube, (0, 2)) => a#(cube, (0, 2))", "max min"),
    *_each("#(cube, 1, correction=1)", "var std"),
    "var(z, 1, correction=0)",
    "prod(cube, (0, 2)) => cube.prod(2).prod(0)",
    "cumprod(line, 0)",
    "cumsum(x) => cumsum(x.flatten(), 0)",
    "sum(none, 0) + prod(none, 0)",
    "sum(s) * max(s) * prod(s)",
)

VIEWS = _cases(
    *_each("x[#]", "1 1,2 :,1 1:,::2 None,...,None 2:2"),
    "x[::-1, ::-3] => x.flip(0, 1)[:, ::3]",
    "flip(cube, (0, 2))",
    "cube.reshape(4, 6)",
    "x.T.reshape(2, 6)",
    "permute_dims(cube, (2, 0, 1))[1:, :, ::2] => cube.permute(2, 0, 1)[1:, :, ::2]",
    "cube[:, :, 1:3].reshape(6, 2)[1:5].T",
    "diagonal(cube, 1, 1, 2)",
    "broadcast_to(col, (2, 3, 4))",
    "broadcast_to(v, (2, 3, 4))[1, :, 1:].T",
    "z.T.imag[1:] * z[:, 1:].real.T",
    "z.view(float64)[:, 1:6]  => view_as_real(z).reshape(3, 8)[:, 1:6]",
    "x.view(complex128) => view_as_complex(x.reshape(3, 2, 2))",
    "sliding_window_view(line, 4) => line.unfold(0, 4, 1)",
    "sliding_window_view(x, (2, 3))[:, ::-1] => x.unfold(0, 2, 1).unfold(1, 3, 1).flip(1)",
    "x[0] * x[1] + x[:, 0].sum() + x",
)

WRITES = _cases(
    *_each("t = x * 1; t #= y; t", "+ - * /"),
    "t = x * 1; t *= t; t => x * x",
    "t = x * 1; t += t[0]; t => x + x[0]",
    "t = x * 1; t[1] = v; t",
    "t = x * 1; t[:, 1:3] = 0; t",
    "t = x * 1; t[...] = s; t",
    "t = x * 1; t[1:] *= v; t",
    "t = x * 1; t[1:] = t[:-1]; t => cat([x[:1], x[:-1]])",
    "t = x * 1; early = t[1:]; t[:, 0] = s; early",
    "t = x * 1; row = t[0]; row += v; row * t",
    "t = x * 1; early = t.T; t *= y; early",
    "t = zeros_like(x); early = t[:, 1]; t[:2] = v; early",
    "t = zeros_like(x); row = t.T[1]; row += col[:, 0]; t",
    "t = z * 1; t.imag[1] = v; t",
    "t = zeros_like(z); t[0] = v; t",
    "t = x * 1; exp(t, out=t); t[0] += 1; t => exp(x)",
    "t = x * 1; where(mask, y, t, out=t); t => where(mask, y, x)",
    "t = a * 1; matmul(a[0], a[1], out=t[0]); t => stack([a[0] @ a[1], a[1]])",
    "t = z * 1; fft.fft(t, out=t); t => fft.fft(z)",
    "t = x * 1; t[distinct] = y[:2]; t",
    "t = x * 1; t[rows] = a[0]; t => -",  # PyTorch credits the values that were overwritten too.
    "t = x * 1; t[mask] = s; t",
    "t = x * 1; t.T[distinct, 1] = v[:2]; t",
    "t = x * 1; add_at(t, rows, values=a[0]); t => x.index_add(0, rows, a[0])",
    "t = x * 1; fill_diagonal(t, s); t => t = x * 1; t.diagonal().copy_(s); t",
)

SELECTIONS = _cases(
    *_each("x[#]", "rows :,rows rows,rows mask rows[:0]"),
    "take(z, places, axis=1) => z[:, places]",
    "take(x, places)",
    "take_along_axis(x, places, axis=1) => take_along_dim(x, places, 1)",
    "take_along_axis(v[None], places, axis=1) => take_along_dim(v[None], places, 1)",
    "sort(x, axis=0) => sort(x, 0).values",
    "sort(x, descending=True) => sort(x, descending=True).values",
    "concatenate([x, z, none, x[:1]])",
    "stack([x, y, x], 1)",
)

PRODUCTS = _cases(
    *("x @ y.T", "z.T @ w", "v @ v", "x @ v", "v @ a", "a @ v", "z @ c"),
    "cube @ z.T => (cube + 0j) @ z.T",
    "a @ c[:1] => (a + 0j) @ c[:1]",
    "none.T @ none",
    "einsum('ij,kj->ki', z, w)",
    "einsum('...ij,...jk->...ik', cube, a)",
    "einsum('bii->bi', c)",
    "einsum('ij,j,ik->k', x, v, y)",
    "einsum('ij,ij->', col, x)",
    "einsum('ij,kj->j', none, x)",
    *_each("fft.#(z)", "fft ifft irfft fftn ifftn irfftn"),
    *_each("fft.#(z, 5, 0, 'ortho')", "fft ifft irfft"),
    *_each("fft.#(z, 3, 1, 'forward')", "fft ifft irfft"),
    *_each("fft.#(x)", "fft rfft rfftn"),
    "fft.rfft(line, 9, 0, 'forward')",
)

_HERMITIAN = "h = # @ conj(#).mT; "
LINEAR_ALGEBRA = _cases(
    *_each("linalg.#(a)", "inv det svdvals pinv matrix_norm"),
    *_each("linalg.#(c)", "inv det svdvals"),
    *_each(_HERMITIAN + "linalg.cholesky(h)", "a c"),
    *_each(_HERMITIAN + "linalg.cholesky(h, upper=True)", "c"),
    *_each(_HERMITIAN + "linalg.eigvalsh(h)", "a c"),
    *_each(_HERMITIAN + "l, q = linalg.eigh(h); (q * sqrt(l)[:, None]) @ conj(q).mT", "a c"),
    *_each("l, q = linalg.eig(#); (q * sin(l)[:, None]) @ conj(q).mT", "a c"),
    *_each("exp(linalg.eigvals(#)).sum(-1)", "a c"),
    *_each("linalg.solve(#)", "a,v c,z.T"),
    "linalg.solve(a[0], c) => linalg.solve(a[0] + 0j, c)",
    *_each("sign, size = linalg.slogdet(#); sign * size", "a c"),
    *_each("l, d, r = linalg.svd(#, full_matrices=False); (l * exp(d)) @ r", "x x.T z z.T c[0]"),
    *_each("q, r = linalg.qr(#); concatenate([q.flatten(), r.flatten()])", "x x.T z z.T c"),
    "l, d, r = linalg.svd(z); l @ r[:3]",
    "linalg.qr(x.T, mode='complete')[1][:3] => linalg.qr(x.T)[1]",
    "linalg.lu_factor(c)[0]",
    # Where a pivot is exactly 0, PyTorch's own det has a gradient of 0, and not the cofactors.
    "linalg.det(singular) => singular[0] @ linalg.cross(singular[1], singular[2])",
    *_each("linalg.vector_norm(z, axis=1, ord=#)", "1 2 3 inf -1"),
    "linalg.matrix_norm(x, ord='nuc')",
    "linalg.matrix_power(a, -3)",
)

# These have no rules of their own, so a fault would be a value that leaves the graph on its way.
COMPOSITIONS = _cases(
    *_each("#(x)", "sinc deg2rad i0 nan_to_num tril triu diag diagflat fliplr rot90 nansum"),
    *_each("#(x) => -", "fabs nanprod nanmin nanmax nanvar nanstd ptp unique_values unwrap"),
    *_each("#(x)", "nanmean cov corrcoef diff trapezoid trace fft.fftshift"),
    *_each("#(x, y)", "fmax fmin fmod kron inner"),
    *_each("#([x, z])", "hstack vstack dstack column_stack"),
    *_each("#(line)", "median nanmedian"),
    *_each("#(x, 0.3, 1)", "quantile nanquantile"),
    "quantile(x, p[0] / 2.5, 1)",
    *_each("fft.#(z)", "hfft fft2"),
    *_each("pad(x, (2, 5), '#') => -", "constant edge reflect symmetric wrap"),
    *_each("#(z[0], line, 'same') => -", "convolve correlate"),
    "angle(z)",
    "logsumexp(x, 1)",
    "modf(x * 3)[0] => frac(x * 3)",
    "average(x, 1, p) => (x * p).sum(1) / p.sum(1)",
    "bincount(rows, v) => -",
    "histogram(asarray([0.0, 1, 5, 2]), 3, weights=v)[0] => -",
    "interp(x, cumsum(p[0]) - 3, v) => -",
    "gradient(x, axis=1) => gradient(x, dim=1)[0]",
    "polyval(v, x) => -",
    "convolve(tile(line, 400), tile(v, 1000), 'valid') => -",
    "cumulative_prod(x, axis=1, include_initial=True)[:, 1:] => cumprod(x, 1)",
    "partition(x, 2)[:, 2] => kthvalue(x, 3).values",
    "select([mask, x > 0], [x, y], 1.0) => where(mask, x, where(x > 0, y, 1.0))",
    "compress(mask[0], x, 1) => x[:, mask[0]]",
    "repeat(x, 2, 1) => repeat_interleave(x, 2, 1)",
    "repeat(x, rows, 1) => repeat_interleave(x, rows, 1)",
    "tile(x, (2, 1, 2))",
    "roll(x, (1, -1), (0, 1))",
    "resize(x, (5, 5)) => -",
    "insert(x, 1, v, 0) => cat([x[:1], v[None], x[1:]])",
    "delete(x, distinct, 1) => x[:, 1::2]",
    "block([[x, col], [y, col]]) => cat([cat([x, col], 1), cat([y, col], 1)])",
    "diag(v, 1)",
    "as_strided(line, (3, 3), (16, 8)) => as_strided(line, (3, 3), (2, 1))",
    "stack(meshgrid(v, line, indexing='ij'))",
    "asarray([s, v[1], 2.0]) => stack([s, v[1], s * 0 + 2])",
    "t = x * 1; put_along_axis(t, places[:, :1], col, 1); t => x.scatter(1, places[:, :1], col)",
    "t = x * 1; copyto(t, y, where=mask); t => where(mask, y, x)",
    "vdot(z[0], w[0])",
    "linalg.vecdot(z, w)",
    "outer(v, line)",
    "tensordot(cube, x, 2)",
    "linalg.cross(x[:, :3], y[:, :3])",
    "linalg.multi_dot([x, a[0], y.T])",
    "linalg.expm(a) => linalg.matrix_exp(a)",
    "linalg.lstsq(x.T, y.T)[0]",
    "linalg.cond(a)",
    "conv(image, filters, stride=(1, 2), padding=1, groups=2)"
    " => conv2d(image, filters, None, (1, 2), 1, 1, 2)",
    "conv(z[None], c[:, 1:, :2], dilation=2) => conv1d(z[None], c[:, 1:, :2], dilation=2)",
    "conv_transpose(z[None], c.mT.T[1:], stride=2)"
    " => conv_transpose1d(z[None], c.permute(1, 2, 0)[1:], stride=2)",
    "conv_transpose_filters(c, w[:2, None, :3], (2,)) => -",
)

CASES = (
    ELEMENTWISE
    + REDUCTIONS
    + VIEWS
    + WRITES
    + SELECTIONS
    + PRODUCTS
    + LINEAR_ALGEBRA
    + COMPOSITIONS
)
