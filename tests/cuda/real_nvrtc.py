"""NVIDIA's own NVRTC on the kernels in a cache folder, whose entries hold their source.

As a program, it compiles all of a folder's kernels for the newest architecture.
"""

import ctypes as c
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Entry:
    name: str
    options: list
    source: str
    image: bytes


def read_entry(path):
    header, _, rest = path.read_bytes().partition(b"\n")
    key_size = int(header.split()[3], 16)
    identity, _, source = rest[:key_size].decode().partition("\n")
    options = [word for word in identity.split() if re.match("--(?!gpu-architecture)", word)]
    return Entry(re.findall(r"\btenon_(\w+)\(", source)[-1], options, source, rest[key_size:])


class Nvrtc:
    def __init__(self):
        self.path = Path(os.environ["TENON_REAL_NVRTC"]).resolve()
        self.library = c.CDLL(str(self.path))
        count = c.c_int()
        self.library.nvrtcGetNumSupportedArchs(c.byref(count))
        architectures = (c.c_int * count.value)()
        self.library.nvrtcGetSupportedArchs(architectures)
        self.newest = max(architectures)

    def text(self, program, what):
        size = c.c_size_t()
        self.library[f"nvrtcGet{what}Size"](program, c.byref(size))
        text = c.create_string_buffer(size.value)
        self.library[f"nvrtcGet{what}"](program, text)
        return text.value.decode()

    def compile(self, entry, architecture):
        """The PTX, and the bytes that the assembler has put on the stack and spilled."""
        options = [*entry.options, f"--gpu-architecture=sm_{architecture}", "--ptxas-options=-v"]
        options.append("--no-cache")  # It would ask the driver, which may be the double.
        words = (c.c_char_p * len(options))(*(option.encode() for option in options))
        program = c.c_void_p()
        self.library.nvrtcCreateProgram(
            c.byref(program), entry.source.encode(), b"k", 0, None, None
        )
        try:
            status = self.library.nvrtcCompileProgram(program, len(words), words)
            log = self.text(program, "ProgramLog")
            assert status == 0, log
            stack, spilled = re.search(r"(\d+) bytes stack frame, (\d+) bytes spill", log).groups()
            return self.text(program, "PTX"), int(stack), int(spilled)
        finally:
            self.library.nvrtcDestroyProgram(c.byref(program))


def main(folder):
    nvrtc = Nvrtc()
    paths = sorted(Path(folder).glob("*.kernel"))
    assert paths, f"no kernel is in {folder}"
    for path in paths:
        entry = read_entry(path)
        _, stack, spilled = nvrtc.compile(entry, nvrtc.newest)
        if stack or spilled:
            print(f"{entry.name} in {path.name}: {stack} bytes of stack, {spilled} spilled")
    print(f"compiled {len(paths)} kernels for sm_{nvrtc.newest}")


if __name__ == "__main__":
    main(sys.argv[1])
