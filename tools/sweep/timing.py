"""Checks one case against NumPy, and times both."""

import math
import time
import timeit
from dataclasses import dataclass
from typing import Any

import numpy as np

import tenon
from sweep.case import Case

TURN_SECONDS = 0.004
# NumPy's BLAS threads spin after a call, on the cores that Tenon needs.
BLAS_SPIN_SECONDS = 0.12


class DisagreementError(Exception):
    pass


@dataclass
class Timing:
    numpy: float = math.inf
    tenon: float = math.inf

    @property
    def ratio(self) -> float:
        return self.numpy / self.tenon


def _first_result(case: Case, statement: str, names: dict[str, Any]) -> Any:
    if case.result:
        exec(statement, names)
    return eval(case.result or statement, names)


def _parts(result: Any) -> list[Any]:
    return list(result) if isinstance(result, tuple | list) else [result]


def _check(ours: Any, theirs: Any) -> None:
    """Loosely: this catches a statement that did other work. The tests judge accuracy."""
    for got, expected in zip(_parts(ours), _parts(theirs), strict=True):
        got, expected = np.asarray(got), np.asarray(expected)
        if got.shape != expected.shape:
            raise DisagreementError(f"shape {got.shape}, and NumPy's is {expected.shape}")
        step = max(1, got.size // 10_007)
        got, expected = (x.flat[::step].astype(np.complex128) for x in (got, expected))
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        if not np.allclose(got, expected, rtol=0, atol=0.02 * scale, equal_nan=True):
            raise DisagreementError("values differ from NumPy's")


def _waiting(case: Case, first: Any) -> str:
    """Tenon's statement, with a wait for its result if it left any work deferred."""
    before = tenon.stats()
    for part in _parts(first):
        if tenon.is_array(part):
            part.synchronize()
    if tenon.stats() == before:
        return case.statement
    if case.result:
        return f"{case.statement}; ({case.result}).synchronize()"
    if tenon.is_array(first):
        return f"({case.statement}).synchronize()"
    return f"[part.synchronize() for part in ({case.statement})]"


def _best(timer: timeit.Timer) -> float:
    """Seconds for one run: the best of a few batches, or of two runs if they are long."""
    once = timer.timeit(1)
    if once > TURN_SECONDS:
        return once if once > 1 else min(once, timer.timeit(1))
    number = math.ceil(TURN_SECONDS / 4 / timer.timeit(1))
    return min(timer.repeat(4, number)) / number


def measure(case: Case, rounds: int, floor: float, uses_blas: bool) -> Timing:
    """A case under `floor` gets three times the rounds, so that a disturbance is no cliff."""
    theirs, ours = case.names(np), case.names(tenon)
    expected, got = (
        _first_result(case, case.peer, theirs),
        _first_result(case, case.statement, ours),
    )
    statement = _waiting(case, got)
    if case.compare:
        _check(got, expected)
    del expected, got

    peer, own = timeit.Timer(case.peer, globals=theirs), timeit.Timer(statement, globals=ours)
    timing = Timing()
    for turn in range(3 * rounds):
        if turn >= rounds and timing.ratio >= floor:
            break
        timing.numpy = min(timing.numpy, _best(peer))
        if uses_blas and timing.numpy > 2e-6:
            time.sleep(BLAS_SPIN_SECONDS)
        timing.tenon = min(timing.tenon, _best(own))
    return timing
