"""Times work as `tenon bench` does: warmed up, and until the device has finished."""

import time
from collections.abc import Callable


def best_seconds(work: Callable[[], object], synchronize: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        synchronize()
        return time.perf_counter() - start

    once()
    deadline = time.perf_counter() + 0.5
    best = min(once() for _ in range(5))
    while time.perf_counter() < deadline:
        best = min(best, once())
    return best
