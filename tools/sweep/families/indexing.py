"""Reading and writing through indices and masks, and other ways of moving elements."""

from collections.abc import Iterator

from sweep.case import COMPLEXES, SIZES, Case, Operand, matrix

TO_A_MILLION = (10, 100, 1009, 10**4, 10**5, 1_000_003)
SOME = (100, 10**4, 1_000_003)


def _below(length: int, *shape: int, dtype: str = "int64") -> Operand:
    return Operand(shape, dtype, values=lambda values: (values - 0.5) * length)


def _mask(share: float, *shape: int) -> Operand:
    return Operand(shape, "bool", values=lambda values: values < 0.5 + share)


def _vectors() -> Iterator[Case]:
    for size in TO_A_MILLION:
        x, i, m = Operand((size,)), _below(size, size), _mask(0.5, size)
        yield Case("x[i]", x=x, i=i)
        yield Case("xp.take(x, i)", x=x, i=i)
        yield Case("x[i] = v", result="x", x=x, i=i, v=x)
        yield Case("x[i] = 0", result="x", x=x, i=i)
        yield Case(
            "xp.add_at(x, i, values=v)", peer="np.add.at(x, i, v)", result="x", x=x, i=i, v=x
        )
        yield Case("x[m]", x=x, m=m)
        yield Case("x[x > 1]", x=x)
        yield Case("x[m] = 0", result="x", x=x, m=m)
        yield Case("x[m] = v", setup="v = x[m] * 2", result="x", x=x, m=m)
        yield Case("xp.nonzero(m)", m=m)
        yield Case("xp.bincount(i)", i=_below(100, size))
        yield Case("xp.repeat(x, 3)", x=x)
        yield Case("xp.repeat(x, i)", x=x, i=_below(5, size))
        yield Case("xp.roll(x, 3)", x=x)
    for size in SOME:
        x, i, m = Operand((size,)), _below(size, size), _mask(0.5, size)
        others = [Operand((size,), dtype) for dtype in ("float16", "float32", *COMPLEXES)]
        for other in (*others, Operand((size,), layout="strided")):
            yield Case("x[i]", x=other, i=i)
            yield Case("x[m]", x=other, m=m)
        yield Case("x[i]", x=x, i=_below(size, size, dtype="int32"))
        yield Case("x[i] # negative", x=x, i=_below(-size, size))
        yield Case("xp.take(x, i)", x=Operand((256,)), i=_below(256, size))
        yield Case("xp.bincount(i, x)", i=_below(100, size), x=x)
        for share in (0.01, 0.99):
            yield Case(f"x[m] # {share:.0%} true", x=x, m=_mask(share, size))
            yield Case(f"xp.flatnonzero(m) # {share:.0%} true", m=_mask(share, size))
            yield Case(f"x[m] = 0 # {share:.0%} true", result="x", x=x, m=_mask(share, size))
    for size in SIZES[-2:]:
        x = Operand((size,), "float32")
        yield Case("x[i]", x=x, i=_below(size, size // 10))
        yield Case("x[m]", x=x, m=_mask(0.5, size))
        yield Case("xp.nonzero(m)", m=_mask(0.1, size))


def _matrices() -> Iterator[Case]:
    for rows, columns in (*map(matrix, SOME), (10**4, 2), (10**4, 3), (10**4, 8)):
        x = Operand((rows, columns))
        i, j = _below(rows, rows), _below(columns, columns)
        yield Case("x[i]", x=x, i=i)
        yield Case("x[i]", x=Operand(x.shape, layout="transposed"), i=i)
        yield Case("xp.take(x, i, 0)", x=x, i=i)
        yield Case("xp.take(x, i, 0)", x=Operand(x.shape, "float32"), i=i)
        yield Case("x[:, j]", x=x, j=j)
        yield Case("x[i, j]", x=x, i=i, j=_below(columns, rows))
        yield Case("x[i] = v", result="x", x=x, i=i, v=x)
        yield Case("xp.take_along_axis(x, i, 0)", x=x, i=_below(rows, *x.shape))
        yield Case("xp.take_along_axis(x, j, 1)", x=x, j=_below(columns, *x.shape))
        yield Case("x[m]", x=x, m=_mask(0.5, rows))
        yield Case("x[m]", x=x, m=_mask(0.5, *x.shape))
        yield Case("xp.nonzero(m)", m=_mask(0.5, *x.shape))
        for axis in (0, 1):
            yield Case(f"xp.repeat(x, 2, {axis})", x=x)
            yield Case(f"xp.roll(x, 1, {axis})", x=x)


def cases() -> Iterator[Case]:
    yield from _vectors()
    yield from _matrices()
