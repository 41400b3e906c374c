"""Files that no library would write."""

import json
import struct
import zlib
from pathlib import Path


def npy(shape=(), data=b"\7", header_bytes=0):
    """Of uint8."""
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}".ljust(header_bytes)
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header.encode() + data


def entry(shape=(), offsets=(0, 1)):
    return {"dtype": "U8", "shape": shape, "data_offsets": offsets}


def write_safetensors(header, data=b"\7"):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    Path("x.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)


def stored(name, content):
    return name, 0, zlib.crc32(content), content, len(content)


def deflated_zeros(name, size):
    """An .npy of `size` bytes in all, made by repeating one block. Its CRC is wrong."""
    block = 2**22
    head = npy((size - 128,), b"", 116)
    packer = zlib.compressobj(wbits=-15)
    start, middle = (
        packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (head, bytes(block))
    )
    count, rest = divmod(size - len(head), block)
    return name, 8, 0, start + middle * count + packer.compress(bytes(rest)) + packer.flush(), size


def write_npz(members):
    """Each member is its name's bytes, its method, its CRC, its packed data and its size."""
    body, directory, count = bytearray(), bytearray(), 0
    for name, method, crc, packed, size in members:
        fields = struct.pack("<4xH4xIIIHH", method, crc, len(packed), 2**32 - 1, len(name), 12)
        named = name + struct.pack("<HHQ", 1, 8, size)
        directory += b"PK\1\2\0\0" + fields + struct.pack("<10xI", len(body)) + named
        body += b"PK\3\4" + fields + named + packed
        count += 1
    end = b"PK\6\6" + struct.pack("<Q12x4Q", 44, count, count, len(directory), len(body))
    end += b"PK\6\7" + struct.pack("<4xQI", len(body) + len(directory), 1)
    end += b"PK\5\6" + bytes(4) + b"\xff" * 12 + bytes(2)
    Path("x.npz").write_bytes(body + directory + end)
