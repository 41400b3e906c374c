"""The cost of one call: views, single elements, creation, conversion and NumPy's protocols."""

import re
from collections.abc import Iterator

from sweep.case import INEXACT, Case, Operand

OPERANDS = {
    "a": Operand((16,)),
    "b": Operand((16,)),
    "c": Operand((16,)),
    "f": Operand((16,), "float32"),
    "i": Operand((16,), "int64", values=lambda x: 10 * x),
    "m": Operand((4, 4)),
    "v": Operand((1009,)),
    "y": Operand((100, 2), "complex128"),
    "z": Operand((100,), "complex128"),
    "w": Operand((100, 2, 2), "complex128"),
}
# `s` is one of NumPy's scalars, `n` one of its arrays, and `e` an element that was picked.
SETUP = """
s, n, e = np.float64(2.5), np.linspace(1, 2, 16), xp.array([0.5, 1.5])[1]
few, many = [1.0, 2.0, 3.0], [[0.5 * k, 1.0] for k in range(100)]
"""

ARITHMETIC = """
    a + b; a * 2.5; 2 - a; a * s; s * a; a * e; a + n; n + a; a * f; a * b + a; -a; abs(a); a < b
    a > 1; a**2; i + 1; m + m.T; y * 1j; y * z[:, None]; v + v; v * 2.5; xp.exp(a); xp.add(a, b)
    xp.maximum(a, 1); xp.where(a < b, a, b); xp.clip(a, 0.75, 1.25)
"""
SCALARS = """
    a[3]; a[-1]; m[1, 2]; float(a[3]); int(i[3]); complex(z[3]); a.item(3); a[3].item(); float(e)
    bool(e); e + e; e * 2.5; e < 1; a[3] * a[4]; xp.sqrt(e); xp.sqrt(2.0); sum(iter(a)); list(a)
"""
VIEWS = """
    a[2:9]; a[::2]; a[::-1]; a[:, None]; a[...]; m[1]; m[1:, :2]; y[:, 0]; w[..., 0]; m.T; w.mT
    y.real; y.imag; y.reshape(2, 100); y.reshape(-1); xp.reshape(y, (2, 100)); y.ravel()
    w.transpose(2, 0, 1); w.swapaxes(1, 2); m.squeeze(); m.diagonal(); xp.expand_dims(a, 0)
    xp.broadcast_to(a, (3, 16)); xp.moveaxis(w, 0, -1); list(m); y.shape; y.ndim; y.size; len(y)
"""
REDUCTIONS = """
    a.sum(); v.sum(); a.max(); a.argmax(); a.mean(); a.std(); m.sum(axis=0); y.sum(1); xp.sum(a)
    (a < b).any(); a.cumsum(); xp.linalg.norm(a); a @ b; a.dot(b); m @ m
    xp.einsum('tij,tj->ti', w, y)
"""
CREATION = """
    xp.zeros(16); xp.zeros((100, 2)); xp.zeros((100, 2), dtype=complex); xp.ones(16); xp.eye(4)
    xp.full(16, 2.5); xp.zeros_like(a); xp.arange(16); xp.linspace(0, 1, 16); a.copy(); v.copy()
    m.T.copy(); m.flatten(); a.astype(xp.float32); a.astype('float32'); xp.concatenate([a, b])
    xp.stack([a, b]); a[i]; a[a < b]
"""
CONVERSION = """
    xp.asarray(a); xp.asarray(a, dtype=float); xp.asarray(n); xp.array(n); xp.array(a)
    xp.array(2.5); xp.array(few); xp.array([[1, 2], [3, 4]]); xp.array(many); np.asarray(a)
    np.array(a); a.tolist(); m.tolist(); v.tolist()
"""
PROTOCOLS = """
    np.exp(a); np.abs(y); np.add(a, b); np.sqrt(e); np.sum(a); np.mean(m, axis=0); np.dot(a, b)
    np.zeros_like(a); np.reshape(y, (2, 100)); np.concatenate([a, b]); np.add.reduce(a)
"""
WRITES = """
    c[3] = 2.5; c[3] = e; c[3] += 1; m[1, 2] = 0; c[...] = b; c[:] = 0; c[2:9] = b[:7]; c[...] += b
    c[:] = n; y[:, 0] = z; c.fill(1); xp.add(a, b, out=c); np.add(a, b, out=c)
"""
UNCOMPARED = """
    y.dtype; y.dtype == xp.float64; a.tobytes(); xp.empty(16); xp.empty((100, 2)); xp.empty_like(y)
"""


def _split(text: str) -> list[str]:
    return [statement.strip() for statement in re.split(r"[;\n]", text) if statement.strip()]


def _case(statement: str, *, writes: bool = False, compare: bool = True) -> Case:
    names = [name for name in re.findall(r"(?<![\w.'])[a-z]\b(?!')", statement) if name in OPERANDS]
    result = ("c" if "c" in names else names[0]) if writes else ""
    operands = {name: OPERANDS[name] for name in names}
    size = 0 if operands else 16
    return Case(
        statement,
        peer=statement,
        setup=SETUP,
        result=result,
        compare=compare,
        size=size,
        **operands,
    )


def cases() -> Iterator[Case]:
    for group in (ARITHMETIC, SCALARS, VIEWS, REDUCTIONS, CREATION, CONVERSION, PROTOCOLS):
        yield from map(_case, _split(group))
    yield from (_case(statement, writes=True) for statement in _split(WRITES))
    yield from (_case(statement, compare=False) for statement in _split(UNCOMPARED))
    for dtype in INEXACT:
        yield Case("x[3]", x=Operand((10,), dtype))
        yield Case("x[3] = 2", result="x", x=Operand((10,), dtype))

    # What a result's memory costs, from the pool and beyond it.
    for size in (10**4, 1_000_003, 10**7, 10**8):
        yield Case(f"xp.empty({size})", compare=False, size=size)
        yield Case(f"xp.zeros({size})", size=size)
        yield Case(f"xp.ones({size})", size=size)
        yield Case("x.copy()", x=Operand((size,)))
    for size in (10**4, 1_000_003):
        yield Case("xp.array(n)", setup=f"n = np.linspace(1, 2, {size})", size=size)
        yield Case("xp.array(n)", setup=f"n = np.linspace(1, 2, {size}).tolist()", size=size)
        yield Case("np.array(x)", x=Operand((size,)))
        yield Case("x[1:-1:2]", x=Operand((size,)))
        yield Case("x[5] = 2", result="x", x=Operand((size,)))
