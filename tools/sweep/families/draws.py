"""Random numbers. `gen` is each library's own generator."""

from collections.abc import Iterator

from sweep.case import SIZES, Case, Operand


def draw(statement: str, size: int, peer: str = "", **operands: Operand) -> Case:
    return Case(statement, peer=peer, setup="", result="", size=size, compare=False, **operands)


def distributions(size: int) -> Iterator[Case]:
    for call in ("uniform(-1, 2", "normal(1, 2", "exponential(2", "poisson(3", "poisson(50"):
        yield draw(f"gen.{call}, {size})", size)
    for dtype in ("uint8", "int32"):
        yield draw(f"gen.integers(1, 7, {size}, dtype=xp.{dtype})", size)
    yield draw(
        f"xp.randn(gen, ({size},), xp.complex128)",
        size,
        peer=f"gen.standard_normal({2 * size}).view(np.complex128) * 0.5**0.5",
    )
    x = Operand((size,))
    yield draw("gen.normal(x, x)", size, x=x)
    yield draw("gen.poisson(x)", size, x=Operand((size,), values=lambda u: 30 * (u - 0.5)))
    yield draw(f"gen.permutation({size})", size)
    yield draw("gen.shuffle(x)", size, x=x)
    yield draw(f"gen.choice(x, {size})", size, x=x)
    yield draw(f"gen.choice({size}, {size // 10}, replace=False)", size)
    shares = Operand((100,), values=lambda u: u / u.sum())
    yield draw(f"gen.choice(100, {size}, p=p)", size, p=shares)


def cases() -> Iterator[Case]:
    for size in SIZES:
        for dtype in ("float32", "float64"):
            for method in ("random", "standard_normal"):
                yield draw(f"gen.{method}({size}, dtype=xp.{dtype})", size)
        yield draw(f"gen.integers(0, 1000, {size})", size)
    yield draw("gen.standard_normal((2, 20000, 2))", 80_000)
    for size in (10, 1009, 30_011, 1_000_003):
        yield from distributions(size)
