"""Each parser's first inputs, and the words that the fuzzer splices into them."""

# ruff: noqa: SIM905

import io
import itertools
import json
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

SOURCE = Path(__file__).resolve().parents[2]
EDGES = [str(n) for bits in (15, 31, 32, 62, 63, 64) for n in (2**bits - 1, 2**bits)]
JSON_WORDS = ["null", "true", "false", "[]", "{}", "1e999", "-1", r"\u009b", r"\ud800", *EDGES]
ARRAYS = [
    *(np.arange(6).reshape(2, 3).astype(code) for code in "? i1 u2 i4 u8 f2 f4 f8 c8".split()),
    np.array(1.5),
    np.zeros((0, 3)),
    np.ones((1,) * 31, "u1"),
]


class Start(NamedTuple):
    seeds: list
    words: list
    longest: int


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npy():
    arrays = [*ARRAYS, np.ones((2, 3), ">c16", "F"), np.zeros(1, "i4,f4"), np.array(["a"])]
    seeds = [npy_bytes(array, (major, 0)) for array in arrays for major in (1, 2, 3)]
    words = "'descr' 'shape' 'fortran_order' True False '>f8' '|b1' '<c16' '|O' 0, 1, 2L".split()
    return Start(seeds, words + EDGES, 1024)


def npz():
    seeds = []
    for save, array in itertools.product((np.savez, np.savez_compressed), ARRAYS):
        file = io.BytesIO()
        save(file, **{"a": array, "é/b": array.T})
        seeds.append(file.getvalue())
    # Python writes ZIP64's records only for what passes its limits.
    usual, zipfile.ZIP64_LIMIT = zipfile.ZIP64_LIMIT, 0
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", method) as archive:
            archive.comment = b"note"
            for name in ("folder/", "../a.npy", "b"):
                archive.writestr(zipfile.ZipInfo(name), npy_bytes(ARRAYS[0]), method)
        seeds.append(file.getvalue())
    zipfile.ZIP64_LIMIT = usual
    records = [b"PK" + bytes(pair) for pair in ((1, 2), (3, 4), (5, 6), (6, 6), (6, 7))]
    return Start(seeds, [*records, b"\xff" * 4, ".npy", "../", *npy().words], 2048)


def safetensors_files():
    seeds = [safetensors.numpy.save({"a": array, "é\n": array}, {"k": "v"}) for array in ARRAYS]
    entry = {"dtype": "BF16", "shape": [1], "data_offsets": [0, 2], "other": [{"a": None}]}
    header = json.dumps({"__metadata__": None, "a": entry}).ljust(400).encode()
    seeds.append(len(header).to_bytes(8, "little") + header + b"ab")
    keys = "__metadata__ dtype shape data_offsets BOOL U8 I16 BF16 F64 C64 F8_E4M3".split()
    return Start(seeds, [f'"{key}"' for key in keys] + JSON_WORDS, 1024)


def einsum():
    texts = "ij,jk->ik ii ii->i ...ij,...jk i,i,i-> tnm,tm->tn a...,...a->... ,-> Ab,bC,Cd,dA"
    texts += " a,b,a,b,c,c,a,b,c,ab->cb abcdefghijklmnopqrstuvwxyzABCDEF,GH"
    choices = ("", "\2\0\6\0\1\0\1", "\1" * 40)
    return Start([f"{a}\n{b}" for a in texts.split() for b in choices], ["...", "->", ","], 96)


def expressions():
    rows = "".join(file.read_text() for file in sorted(SOURCE.glob("sdk/functions/rows/*.cpp")))
    names = re.findall(r'"(?:\w+\.)?([a-z]\w+)[(|]', rows)
    names += re.findall(r"^\| `(\w+)", (SOURCE / "docs/ops.md").read_text(), re.MULTILINE)
    calls = ("m", "f, 2", "m, m", "3", "x, i, 0", "f, f, f", "rng(1), 2, 3", "[m, m]", "x, (2, 1)")
    seeds = [f"{name}({arguments})" for name in sorted(set(names)) for arguments in calls]
    seeds += """
        -2**-1 + 7//2 % 3; 0xFF | 0o7 ^ 0b1 & 1_0 << 2 >> 1; (1 + 2j)**1e-2 != 1; ~i <= +i
        x[1, ::-1, None, ...]; x[x > 0]; m[[0, 2], i].T @ f; x.reshape(6, -1).shape[0]; z.real.mT
        einsum('ij,j', m, f); fft(z, n=4, norm="ortho"); [[1, 2], [3, 4.5]]; float32(pi); len(x)
    """.replace("\n", ";").split(";")
    keywords = re.findall(r"[ (](\w+=)", rows) + re.findall(r"'\w+'", rows)
    words = "None True inf nan 1j 1e308 -1 () [] [:0] [::-1] [None] ... .T ** // << ==".split()
    words += "bool int8 uint64 float16 bfloat16 float32 complex64 -2**63".split()
    return Start(seeds, sorted({*names, *keywords, *words, *EDGES}), 128)


def config():
    seeds = [re.sub(r" *#.*\n", "", file.read_text()) for file in SOURCE.glob("config/*.yaml")]
    seeds += [
        "backend: {torch: {device: 'cuda:1', float_dtype: float32}}",
        "plugins:\n  backend:\n    tenon: {backend: cpu, threads: 2}\n  paths: [~/a, b]",
        "base: &b {fusion: no, operations: {fft: reference}}\nrouting:\n  <<: [*b]\n",
        "backend:\n  name: cuda\n  params: {a: [1, {b: !!str c}], memory_limit: 1.5GiB}",
        '---\nrouting:\n  on_fallback: "\\x61llow"\n  ? fallback_backends\n  : - >\n     cpu',
        "backend: numpy".encode("utf-16"),
    ]
    keys = re.findall(r'"(\w+)": \{', (SOURCE / "config/global.schema.json").read_text())
    words = ["&a ", "*a", "<<: ", "\n  ", "\n---\n", "cuda:", "tenon", "torch", "\ufeff", r"\e"]
    return Start(seeds, [f"{key}: " for key in keys] + words + JSON_WORDS, 1024)


def capabilities():
    flags = "stack to_device software strided real_imag_split optimized_contractions".split()
    limits = {"max_instructions": 16, "max_inputs": 3}
    documents = [
        {},
        {"device": "gpu", "alignment": 16, "max_buffer_bytes": 2**40} | dict.fromkeys(flags, True),
        {"dtypes": ["float32", "bool"], "slots": {"fft": ["complex64"]}, "negotiated": ["map"]},
        {"map": {"ops": ["add", "cast"], "reductions": ["sum"]} | limits, "strided": True},
        {"map": {"ops": {"sin": ["float64"]}}, "own": [[{"a": 1.5}]]},
    ]
    seeds = [json.dumps(document) for document in documents]
    return Start(seeds, sorted(set(re.findall(r'"\w+"', "".join(seeds)))) + JSON_WORDS, 1024)


PARSERS = {
    "npy": npy,
    "npz": npz,
    "safetensors": safetensors_files,
    "einsum": einsum,
    "eval": expressions,
    "config": config,
    "capabilities": capabilities,
}
