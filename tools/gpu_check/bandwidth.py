"""Prints the bytes per second of an addition. `tenon bench`'s arrays fit in a large GPU's cache.

Arguments: the tree, the device, and the bytes in each array.
"""

import ctypes as c
import sys
from pathlib import Path

from gpu_check.timing import best_seconds

FLOAT32 = 11
ADDITIONS = 10


class Options(c.Structure):
    """The start of tenon_runtime_options."""

    _fields_ = (
        ("struct_size", c.c_uint32),
        ("sealed", c.c_int32),
        ("config_file", c.c_char_p),
        ("config_text", c.c_char_p),
    )


class Shape(c.Structure):
    _fields_ = (("values", c.POINTER(c.c_int64)), ("count", c.c_int64))


def measure(tree: Path, device: str, array_bytes: int) -> float:
    library = c.CDLL(str(tree / "lib" / "libtenon.so"))
    library.tenon_last_error.restype = c.c_char_p

    def call(name: str, *arguments: object) -> None:
        if library[f"tenon_{name}"](*arguments) != 0:
            sys.exit(library.tenon_last_error().decode())

    def make(name: str, *arguments: object) -> c.c_void_p:
        result = c.c_void_p()
        call(name, *arguments, c.byref(result))
        return result

    text = f"backend: '{device}'\nrouting: {{on_fallback: error, fusion: false}}"
    runtime = make("runtime_create", c.byref(Options(c.sizeof(Options), 0, None, text.encode())))
    shape = Shape(c.pointer(c.c_int64(array_bytes // 4)), 1)
    a, b, total = (make("ones", runtime, shape, FLOAT32) for _ in range(3))

    def add() -> None:
        for _ in range(ADDITIONS):
            call("add_into", a, b, total)

    seconds = best_seconds(add, lambda: call("runtime_synchronize", runtime))
    return 3 * array_bytes * ADDITIONS / seconds


if __name__ == "__main__":
    print(measure(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])))
