"""Device memory and streams shared with another library, which the test plays."""

import ctypes as c

import numpy as np
import pytest

X = np.arange(64.0)
CUDA, NONE = 2, -(2**63)
NON_BLOCKING, LEGACY_STREAM, PER_THREAD_STREAM, NO_STREAM = 1, 1, 2, -1
DELETER = c.CFUNCTYPE(None, c.c_void_p)


class Managed(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", DELETER),
        ("flags", c.c_uint64),
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("rank", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )

    def delete(self):
        self.deleter(c.addressof(self))


class Other:
    """Has a stream of its own, on which nothing runs until something waits for it."""

    def __init__(self, driver):
        self.driver = driver
        self.stream = driver.make("cuStreamCreate", NON_BLOCKING)
        self.pinned = driver.make("cuMemHostAlloc", X.nbytes, 0)
        self.host = np.ctypeslib.as_array((c.c_double * X.size).from_address(self.pinned))
        self.deleted = 0

    def write(self, address, values):
        self.host[:] = values
        self.driver("cuMemcpyHtoDAsync_v2", address, self.pinned, X.nbytes, self.stream)

    def request(self, address, count=X.size):
        self.driver("cuMemcpyDtoHAsync_v2", self.pinned, address, 8 * count, self.stream)

    def wait(self):
        self.driver("cuStreamSynchronize", self.stream)
        return self.host

    def offer(self, count=X.size, byte_offset=0, device=(CUDA, 0)):
        """X, which is still on its way to the device."""
        address = self.driver.make("cuMemAlloc_v2", X.nbytes)
        self.write(address, X)

        def free(_):
            self.deleted += 1
            self.driver("cuMemFree_v2", address)

        shape = (c.c_int64 * 1)(count)
        self.offered = Managed(
            (1, 0), None, DELETER(free), 0, address, device, 1, 2, 64, 1, shape, None, byte_offset
        )
        return c.byref(self.offered)


@pytest.fixture
def other(driver):
    made = Other(driver)
    yield made
    made.wait()


def export(cuda, tensor, stream):
    return Managed.from_address(cuda.result("to_dlpack_on", tensor, stream).value)


def device_of(cuda, tensor):
    kind, index = c.c_int32(), c.c_int32()
    cuda.call("dlpack_device", tensor, c.byref(kind), c.byref(index))
    return [kind.value, index.value]


@pytest.mark.parametrize("skipped", [0, 1])
def test_an_import_waits_for_its_producer_without_a_copy(cuda, driver, other, skipped):
    source = other.offer(X.size - skipped, 8 * skipped)
    calls = driver.counter("cuStreamSynchronize", "cuEventSynchronize", "cuMemcpyHtoDAsync_v2")
    x = cuda.from_dlpack_on(cuda.runtime, source, other.stream)
    doubled = cuda.add(x, x)
    assert (calls(), cuda.text("device", x)) == (0, "cuda:0")
    np.testing.assert_array_equal(doubled.numpy(), 2 * X[skipped:])


def test_an_import_is_given_back_once_after_the_work_on_it(cuda, other):
    x = cuda.from_dlpack_on(cuda.runtime, other.offer(), other.stream)
    total = cuda.cumsum(x, 0, -1)
    assert other.deleted == 0
    del x
    assert other.deleted == 1
    np.testing.assert_array_equal(total.numpy(), X.cumsum())


def test_a_producer_may_order_its_work_on_tenons_stream(cuda, driver, other):
    source = other.offer()
    event = driver.make("cuEventCreate", 2)
    driver("cuEventRecord", event, other.stream)
    driver("cuStreamWaitEvent", cuda.result("runtime_queue", cuda.runtime, "cuda:0"), event, 0)
    np.testing.assert_array_equal(cuda.negative(cuda.from_dlpack(cuda.runtime, source)).numpy(), -X)


@pytest.mark.parametrize(
    ("offer", "message"),
    [
        ({"count": X.size + 1}, "are not memory of cuda:0"),
        ({"device": (CUDA, 1)}, "are not memory of cuda:1"),
        ({"device": (CUDA, 5)}, "cuda is unavailable"),
        ({"device": (CUDA, -1)}, "got device -1 of type 2"),
        ({"device": (10, 0)}, "got device 0 of type 10"),
        ({"byte_offset": 4, "count": 2}, "aligned"),
    ],
)
def test_a_wrong_import_is_refused_and_stays_the_callers(cuda, other, offer, message):
    with pytest.raises(cuda.Error, match=message):
        cuda.from_dlpack(cuda.runtime, other.offer(**offer))
    assert other.deleted == 0


def test_an_export_holds_its_consumer_back_and_shares_memory(cuda, driver, other):
    x = cuda.cumsum(cuda.put(X), 0, -1)
    tail = cuda.slice(x, 0, 60, NONE, NONE)
    waits = driver.counter("cuStreamSynchronize", "cuEventSynchronize")
    managed = export(cuda, tail, other.stream)
    assert (waits(), list(managed.device), device_of(cuda, tail)) == (0, [CUDA, 0], [CUDA, 0])
    other.request(managed.data + managed.byte_offset, managed.shape[0])
    np.testing.assert_array_equal(other.wait()[:4], X.cumsum()[60:])

    other.write(managed.data - 8 * 60, -X)
    other.wait()
    np.testing.assert_array_equal(cuda.add(x, x).numpy(), -2 * X)
    managed.delete()


def test_exported_memory_is_not_reused_while_the_consumer_has_work_on_it(cuda, other):
    x = cuda.put(X)
    managed = export(cuda, cuda.negative(x), other.stream)
    other.request(managed.data)
    managed.delete()
    np.testing.assert_array_equal(cuda.add(x, x).numpy(), 2 * X)
    np.testing.assert_array_equal(other.wait(), -X)


def test_an_export_is_where_the_tensor_is(cuda):
    places = {
        (CUDA, 1): cuda.to_backend(cuda.put(X), "cuda:1"),
        (1, 0): cuda.negative(cuda.to_backend(X, "reference")),
        (CUDA, 0): cuda.zeros(cuda.runtime, (0, 3), -1),
    }
    for place, tensor in places.items():
        managed = export(cuda, tensor, LEGACY_STREAM)
        assert tuple(managed.device) == tuple(device_of(cuda, tensor)) == place
        back = cuda.from_dlpack(cuda.runtime, c.byref(managed))
        np.testing.assert_array_equal(back.numpy(), tensor.numpy())


def test_stream_minus_one_asks_for_no_ordering(cuda, driver):
    waits = driver.counter("cuStreamWaitEvent")
    managed = export(cuda, cuda.negative(cuda.put(X)), NO_STREAM)
    back = cuda.from_dlpack_on(cuda.runtime, c.byref(managed), NO_STREAM)
    assert waits() == 0
    np.testing.assert_array_equal(back.numpy(), -X)


def queues(device, stream):
    name = c.create_string_buffer(device.encode())
    table = (c.c_void_p * 4)(c.addressof(name), stream)
    table.keep = name
    return c.cast(table, c.c_void_p)


def test_the_embedders_stream_becomes_the_devices(start, driver, other):
    streams = driver.counter("cuStreamCreate", "cuStreamWaitEvent")
    cuda = start(queues=queues("cuda:0", other.stream))
    assert cuda.result("runtime_queue", cuda.runtime, "cuda").value == other.stream
    x = cuda.from_dlpack(cuda.runtime, other.offer())
    cuda.call("negative_into", x, x)
    other.request(other.offered.data)
    np.testing.assert_array_equal(other.wait(), -X)
    assert streams() == 0


def test_a_stream_that_cannot_serve_is_refused(start, other):
    for device, stream, message in [
        ("cuda:1", other.stream, "a stream of this device's primary context"),
        ("cuda:0", PER_THREAD_STREAM, "per-thread stream"),
        ("cuda:0", NO_STREAM, "a stream of this device's primary context"),
        ("cuda:0", None, "expected a queue"),
    ]:
        with pytest.raises(Exception, match=message):
            start(queues=queues(device, stream)).to_backend(X, device)


@pytest.mark.parametrize(
    ("name", "message"), [("reference", "no memory or queue"), ("auto", "auto")]
)
def test_only_a_device_has_a_queue(cuda, name, message):
    with pytest.raises(cuda.Error, match=message):
        cuda.result("runtime_queue", cuda.runtime, name)
