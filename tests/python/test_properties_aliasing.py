"""Random programs give eager NumPy's values, whatever is deferred, fused or shared.

Each is Python text that both libraries run, so a failure prints as a program to paste.
"""

import numpy as np
import pytest
from agreement import assert_same
from hypothesis import note
from hypothesis import strategies as st
from strategies import agree, for_all, samples, shapes

import tenon

# Every variable is an n by n matrix. Each form rounds alike in both libraries.
FORMULAS = [
    "{} + {}",
    "{} * 3 - {}",
    "xp.maximum({}, -{})",
    "xp.where({} > 0, {}, 2)",
    "({0} - {1}) * ({0} > {1})",
    "abs({}) % 7 + {}",
]
VIEWS = ["{}", "{}", "{}.T", "{}[::-1]", "{}[:, ::-1]", "{}[...]", "{}[None][0]"]
BROADCASTS = ["{}[1]", "{}[:, 2:3]", "{}[3, 1]", "{}.diagonal()", "{}.max(axis=0)"]
WHOLES = ["{}.copy()", "{}[order]", "xp.sort({}, axis=0)", "xp.roll({}, 1)", "+{}", "{} * 1"]
# Those of one group have one shape.
WINDOWS = [
    ["[...]"],
    ["[1:]", "[:-1]", "[:0:-1]"],
    ["[:, 2:]", "[:, :-2]", "[:, 1:-1]"],
    ["[1:, 1:]", "[:-1, :-1]", "[1:, :-1]"],
    ["[1::2]", "[:-1:2]"],
    ["[0]", "[:, 0]", "[-1, ::-1]"],
]
WRITES = [
    "{0} = {1}",
    "{0} += {1}",
    "{0} -= {1} * 2",
    "{0} = {1} - {2}",
    "{0} = {0} * 2 + {1}",
    "{0} = 5",
    "xp.subtract({1}, {2}, out={0})",
    "xp.negative({1}, out={0})",
]
WHOLE_WRITES = [
    "{0}[{1} > 0] = 1",
    "{0}[order] = {1}",
    "{0}[order[:3], 1] += 4",
    "{0}[...] -= {2}",
    "{0}[...] = {2}",
    "{0}.sort()",
]


class Program:
    def __init__(self, draw, is_sharing):
        self.draw = draw
        self.tensors, self.arrays, self.count = ["a", "b"], [], 0
        self.steps = [self.compute] * 4 + [self.write] * 2
        self.steps += [self.view, self.write_whole, self.forget, self.read, self.loop]
        if is_sharing:
            self.steps += [self.export, self.adopt, self.change_outside] * 2 + [self.release]

    def name(self, among):
        self.count += 1
        among.append(f"v{self.count}")
        return among[-1]

    def tensor(self):
        # The newest first, since Hypothesis leans to the first, and chains are what is fused.
        return self.draw(self.tensors[::-1])

    def operand(self):
        return self.draw(VIEWS).format(self.tensor())

    def compute(self):
        other = self.draw(VIEWS + BROADCASTS).format(self.tensor())
        value = self.draw(FORMULAS + WHOLES).format(self.operand(), other)
        return f"{self.name(self.tensors)} = {value}"

    def view(self):
        value = self.operand()
        return f"{self.name(self.tensors)} = {value}"

    def write(self):
        group = self.draw(WINDOWS)
        return self.draw(WRITES).format(*[self.operand() + self.draw(group) for _ in range(3)])

    def write_whole(self):
        broadcast = self.draw(BROADCASTS).format(self.tensor())
        return self.draw(WHOLE_WRITES).format(self.operand(), self.operand(), broadcast)

    def loop(self):
        """Longer than one fused program may be."""
        x = self.tensor()
        return f"for _ in range({self.draw([3, 40])}): {x} = {self.operand()} - {x} + 1"

    def forget(self):
        if len(self.tensors) == 1:
            return "pass"
        self.tensors.remove(name := self.tensor())
        return f"del {name}"

    def read(self):
        form = self.draw(["{}.max()", "{}[2, 1]", "({} + 1).min(axis=0)", "{}.copy()"])
        return f"results.append({form.format(self.operand())})"

    def export(self):
        value = f"np.{self.draw(['asarray', 'from_dlpack'])}({self.operand()})"
        return f"{self.name(self.arrays)} = {value}"

    def adopt(self):
        if not self.arrays or self.draw(st.booleans()):
            value = f"np.array({self.operand()})"
            return f"{self.name(self.arrays)} = {value}"
        value = self.draw(VIEWS).format(self.draw(self.arrays))
        return f"{self.name(self.tensors)} = xp.asarray({value})"

    def change_outside(self):
        if not self.arrays:
            return self.export()
        array = self.draw(self.arrays)
        return self.draw([f"{array}[1:] += 3", f"results.append(xp.array({array}))"])

    def release(self):
        return f"del {self.arrays.pop(0)}" if self.arrays else "pass"


def check_program(draw, is_sharing):
    n, dtype = draw([130, 5, 128, 190]), draw(["float64", "int32", "float32", "int64"])
    program = Program(draw, is_sharing)
    lines = [
        f"random, results = np.random.default_rng({n}), []",
        f"a, b = (xp.array(random.integers(-9, 9, ({n}, {n})), '{dtype}') for _ in 'ab')",
        f"order = xp.array(random.permutation({n}))",
    ]
    for _ in range(draw([12, 6, 25])):
        lines.append(program.steps[draw(range(len(program.steps)))]())
    lines.append(f"results += [{', '.join(draw(st.permutations(program.tensors)))}]")
    lines.append(f"results += map(xp.array, [{', '.join(program.arrays)}])")
    note(text := "\n".join(lines))
    ours, theirs = {"xp": tenon, "np": np}, {"xp": np, "np": np}
    with np.errstate(all="ignore"):
        exec(text, theirs)
    exec(text, ours)
    assert_same(ours["results"], theirs["results"])


@for_all(80)
def test_writes_between_deferred_reads_keep_their_order(draw):
    check_program(draw, is_sharing=False)


@pytest.mark.every_backend
@for_all(48)
def test_memory_shared_with_numpy_is_never_read_late_or_stale(draw):
    check_program(draw, is_sharing=True)


@for_all(80)
def test_overlapping_operands_are_read_before_they_are_written(draw):
    x = draw(samples(["int32", "float64", "uint8", "complex64"], draw(shapes()), steps=(1, -1, 2)))
    target, source = [], []
    for length in x.shape:
        shift = draw(st.integers(0, min(length - 1, 70)))
        ends = [slice(shift, None), slice(None, length - shift)]
        target.append(draw(ends))
        source.append(draw([*ends, slice(length - shift - 1, None, -1), slice(shift, shift + 1)]))
    write = draw(["x[t] = x[s]", "x[t] -= x[s]", "x[t] = x[s] + x[t]", "x[t] *= x[s] + 1"])
    agree(f"{write}; x", x=x, t=tuple(target), s=tuple(source))
