"""Usage: write_stubs.py PACKAGE_FOLDER

Writes the stubs of what the package makes as it loads: the table's functions, and added methods.
"""

import ast
import importlib
import sys
import textwrap
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PREAMBLE = """\
# Written by the build.
# mypy: disable-error-code="assignment"
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any, NamedTuple, SupportsFloat, SupportsIndex

import numpy as np

from tenon._dtypes import DType
from tenon._native import Generator, Tensor
from tenon.typing import ArrayLike, DTypeLike, ScalarLike, ShapeLike
"""


def load_table(package: Path) -> Any:
    """Without running the package's __init__, which would read a configuration and seek plugins."""
    sys.modules["tenon"] = types.ModuleType("tenon")
    sys.modules["tenon"].__path__ = [str(package)]
    return importlib.import_module("tenon._table")


def parameters(formals: list[Any]) -> list[str]:
    by_position: list[str] = []
    by_keyword: list[str] = []
    for spellings, annotation, default, is_keyword_only, is_variadic in formals:
        shown = "..." if default[:1].islower() else default
        if is_variadic:
            item = annotation.removeprefix("Iterable[").removesuffix("]")
            by_position.append(f"*{spellings[0]}: {item}")
            continue
        text = f"{spellings[0]}: {annotation}" + (f" = {shown}" if default else "")
        (by_keyword if is_keyword_only else by_position).append(text)
        by_keyword += [f"{other}: {annotation} = ..." for other in spellings[1:] if default]
    has_star = any(text.startswith("*") for text in by_position)
    return by_position + (["*", *by_keyword] if by_keyword and not has_star else by_keyword)


def definition(table: Any, name: str, *, is_method: bool = False) -> str:
    place = table.PLACES[name]
    _, summary, result, _ = table.ROWS[place]
    formals = table._native.describe_formals(place)
    if table.FUNCTIONS[name]._is_elementwise:
        formals.append((["out"], "Tensor | None", "None", True, False))
    if is_method and name in table.GATHERING:
        formals[1] = (formals[1][0], formals[1][1], "", False, True)
        formals[2:] = [(*formal[:3], True, False) for formal in formals[2:]]
    listed = ["self", *parameters(formals[1:])] if is_method else parameters(formals)
    head = f"def {name.rpartition('.')[2]}({', '.join(listed)}) -> {result}:"
    return f'{head}\n    r"""{summary} """\n'


def module_stub(table: Any, prefix: str) -> Iterator[str]:
    names = [name for name in table.PLACES if name.rpartition(".")[0] == prefix]
    public = [name.rpartition(".")[2] for name in names]
    yield PREAMBLE
    if prefix == "linalg":
        public.append("LinAlgError")
        yield "from tenon._errors import LinAlgError"
    yield f"__all__ = {public}\n"
    for result, made in table.RESULT_TYPES.items():
        if prefix:
            yield f"from tenon._functions import {result}"
        else:
            fields = "".join(f"    {field}: Tensor\n" for field in made._fields)
            yield f"class {result}(NamedTuple):\n{fields}"
    yield from (definition(table, name) for name in names)


def added_methods(package: Path, owner: str) -> Iterator[str]:
    for path in sorted(package.glob("*.py")):
        for node in ast.parse(path.read_text()).body:
            if not isinstance(node, ast.FunctionDef):
                continue
            if f"method_of({owner})" in map(ast.unparse, node.decorator_list):
                (node.args.posonlyargs + node.args.args)[0].annotation = None
                node.decorator_list = []
                node.body = node.body[:1] if ast.get_docstring(node) else ast.parse("...").body
                yield ast.unparse(node)


def methods_stub(table: Any, package: Path) -> Iterator[str]:
    yield PREAMBLE
    for owner, names in table.METHODS.items():
        methods = [definition(table, name, is_method=True) for name in names]
        body = "\n".join([*methods, *added_methods(package, owner)]) or "..."
        yield f"class {owner}Methods:\n{textwrap.indent(body, '    ')}\n"


def main(package: Path) -> None:
    table = load_table(package)
    stubs = {
        "_functions": module_stub(table, ""),
        "linalg": module_stub(table, "linalg"),
        "fft": module_stub(table, "fft"),
        "nn/_functions": module_stub(table, "nn"),
        "_added_methods": methods_stub(table, package),
    }
    for name, parts in stubs.items():
        (package / f"{name}.pyi").write_text("\n".join(parts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
