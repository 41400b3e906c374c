"""Random numbers. `gen` is each library's own generator."""

from collections.abc import Iterator

from sweep.case import SIZES, Case


def cases() -> Iterator[Case]:
    for size in SIZES:
        for dtype in ("float32", "float64"):
            for method in ("random", "standard_normal"):
                yield Case(f"gen.{method}({size}, dtype=xp.{dtype})", size=size, compare=False)
        yield Case(f"gen.integers(0, 1000, {size})", size=size, compare=False)
