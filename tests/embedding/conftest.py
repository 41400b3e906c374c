"""libtenon through dlopen, with the types that tenon.h declares."""

import ctypes as c
import os
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENON_BUILD_DIR", SOURCE / "build"))
LOG = c.CFUNCTYPE(None, c.c_void_p, c.c_int32, c.c_char_p)
CAPSULE_NAME = b"dltensor_versioned"
USED_CAPSULE_NAME = b"used_dltensor_versioned"

new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)
open_capsule = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(
    ("PyCapsule_GetPointer", c.pythonapi)
)
rename_capsule = c.PYFUNCTYPE(c.c_int, c.py_object, c.c_char_p)(("PyCapsule_SetName", c.pythonapi))


class Options(c.Structure):
    _fields_ = (
        ("struct_size", c.c_uint32),
        ("sealed", c.c_int32),
        ("config_file", c.c_char_p),
        ("config_text", c.c_char_p),
        ("plugin_paths", c.POINTER(c.c_char_p)),
        ("plugins", c.c_void_p),
        ("log", LOG),
        ("log_context", c.c_void_p),
        ("queues", c.c_void_p),
    )


class Span(c.Structure):
    _fields_ = (("items", c.c_void_p), ("count", c.c_int64))


class StatusError(Exception):
    def __init__(self, status, message):
        super().__init__(f"{status} {message}")


class Handle:
    def __init__(self, api, pointer):
        self.api = api
        self._as_parameter_ = pointer

    def __del__(self):
        self.api.library.tenon_release(self)

    def __dlpack__(self, **_):
        return new_capsule(self.api.result("to_dlpack", self).value, CAPSULE_NAME, None)

    def numpy(self):
        return np.from_dlpack(self)


class Api:
    """`api.add(x, y)` calls tenon_add with a last argument for its result.

    Arrays become tensors through DLPack, tuples become lists, and lists become lists of tensors.
    """

    def __init__(self, **settings):
        self.library = c.CDLL(str(BUILD / "lib" / "libtenon.so"))
        self.library.tenon_last_error.restype = c.c_char_p
        self.options = Options(c.sizeof(Options), **settings)
        self.runtime = self.result("runtime_create", c.byref(self.options))

    def convert(self, value):
        if isinstance(value, np.ndarray):
            capsule = value.__dlpack__(max_version=(1, 0))
            tensor = self.from_dlpack(self.runtime, c.c_void_p(open_capsule(capsule, CAPSULE_NAME)))
            rename_capsule(capsule, USED_CAPSULE_NAME)
            return tensor
        if isinstance(value, tuple | list):
            items = [self.convert(item) for item in value]
            words = [getattr(item, "_as_parameter_", item).value for item in items]
            array = (c.c_int64 * len(words))(*words)
            span = Span(c.addressof(array) if words else None, len(words))
            span.keep = items, array
            return span
        if isinstance(value, int | float):
            return c.c_int64(value) if isinstance(value, int) else c.c_double(value)
        return value.encode() if isinstance(value, str) else value

    def call(self, name, *arguments):
        if status := self.library["tenon_" + name](*[self.convert(one) for one in arguments]):
            raise StatusError(status, self.library.tenon_last_error().decode())

    def result(self, name, *arguments):
        pointer = c.c_void_p()
        self.call(name, *arguments, c.byref(pointer))
        return pointer

    def text(self, name, *arguments):
        return c.string_at(self.result(name, *arguments)).decode()

    def __getattr__(self, name):
        return lambda *arguments: Handle(self, self.result(name, *arguments))


@pytest.fixture(scope="module")
def api():
    """A call that strays into the default runtime fails, as that has no configuration file."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TENON_CONFIG", "absent.yaml")
        yield Api(config_text=b"backend: cpu-tbb\nrouting: {on_fallback: error}")
