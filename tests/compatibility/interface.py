"""Usage: interface.py FOLDER

What built programs rely on, as lines of text: symbols, layouts and numbers. For a new minor
version, this records them in a folder, with a copy of the C headers.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENON_BUILD_DIR", SOURCE / "build"))
HEADERS = SOURCE / "sdk/include"
LIBRARIES = ("libtenon", "libtenon_mpi")
MACROS = ("TENON_ABI_MAJOR", "TENON_MAX_RANK", "TENON_NONE", "TENON_DEFAULT_DTYPE")
RECORDS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")


def symbols(library):
    """Without those of a namespace `detail`, and the weak ones that a program makes for itself."""
    with (BUILD / "lib" / f"{library}.so").open("rb") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        defined = [one for one in table.iter_symbols() if one["st_shndx"] != "SHN_UNDEF"]
    names = {one.name for one in defined if one["st_info"]["bind"] == "STB_GLOBAL"}
    # It takes the table and type information of a class whose virtual functions the library has.
    virtual = r"_ZNK?(5tenon\w+?)(?:7forward|6update|4rate)E"
    classes = {found[1] for name in names if (found := re.match(virtual, name))}
    tables = {f"_ZT{kind}N{name}E" for name in classes for kind in "VI"}
    names |= tables & {one.name for one in defined}
    return {name for name in names if "6detail" not in name}


def value(entry, attribute, default=None):
    found = entry.attributes.get(f"DW_AT_{attribute}")
    return default if found is None else found.value


def name_of(entry):
    return value(entry, "name", b"").decode()


def type_of(entry):
    return entry.get_DIE_from_attribute("DW_AT_type") if value(entry, "type") else None


def spelling(kind):
    """A C type, from left to right."""
    if kind is None:
        return "void"
    if name_of(kind):
        return name_of(kind)
    parts = list(kind.iter_children())
    match kind.tag:
        case "DW_TAG_pointer_type":
            return f"{spelling(type_of(kind))}*"
        case "DW_TAG_const_type":
            return f"{spelling(type_of(kind))} const"
        case "DW_TAG_array_type":
            return f"{spelling(type_of(kind))}[{value(parts[0], 'upper_bound') + 1}]"
        case "DW_TAG_subroutine_type":
            arguments = ", ".join(spelling(type_of(part)) for part in parts)
            return f"{spelling(type_of(kind))}({arguments})"
    return "union"


def size_of(kind):
    if kind.tag == "DW_TAG_array_type":
        return size_of(type_of(kind)) * (value(next(kind.iter_children()), "upper_bound") + 1)
    return value(kind, "byte_size") or size_of(type_of(kind))


def fields(record):
    return [
        part
        for part in record.iter_children()
        if part.tag == "DW_TAG_member" and not value(part, "declaration")
    ]


def offset(field):
    return value(field, "data_member_location", 0)


def describe_c_record(record, name):
    members = fields(record)
    for field in members:
        yield f"{name}.{name_of(field)} at {offset(field)} is {spelling(type_of(field))}"
        if spelling(type_of(field)) == "union":
            yield from describe_c_record(type_of(field), f"{name}.{name_of(field)}")
    size = value(record, "byte_size")
    if name_of(members[0]) != "struct_size":
        yield f"{name} takes {size}"
    # An older peer's padding would pass TENON_HAS for a field that was later put there.
    elif offset(members[-1]) + size_of(type_of(members[-1])) == size:
        yield f"{name} ends without padding"


def describe_c(unit):
    for entry in unit.iter_children():
        name = name_of(entry)
        if entry.tag == "DW_TAG_enumeration_type":
            for constant in entry.iter_children():
                label = name_of(constant).removeprefix("value_of_")
                if label.startswith("TENON_"):
                    yield f"{label} = {value(constant, 'const_value')}"
        elif name.startswith("address_of_"):
            yield f"{name.removeprefix('address_of_')} is {spelling(type_of(type_of(entry)))}"
        elif not name.startswith("tenon_") or value(entry, "declaration"):
            continue
        elif entry.tag in RECORDS:
            yield from describe_c_record(entry, name)
        elif entry.tag == "DW_TAG_typedef" and spelling(type_of(entry)) != name:
            yield f"{name} is {spelling(type_of(entry))}"


def describe_cpp(scope, path):
    # A program's subclass has no room in its table for another.
    if count := sum(bool(value(entry, "vtable_elem_location")) for entry in scope.iter_children()):
        yield f"{path} declares {count} virtual"
    for entry in scope.iter_children():
        name = f"{path}::{name_of(entry)}"
        if "<" in name or name.endswith("::detail"):
            continue
        if entry.tag == "DW_TAG_namespace":
            yield from describe_cpp(entry, name)
        elif entry.tag in (*RECORDS, "DW_TAG_enumeration_type") and value(entry, "byte_size"):
            yield f"{name} takes {value(entry, 'byte_size')}"
            yield from describe_cpp(entry, name)
        elif entry.tag == "DW_TAG_enumerator":
            yield f"{name} = {value(entry, 'const_value')}"
        elif entry.tag == "DW_TAG_inheritance":
            yield f"{path} has {name_of(type_of(entry))} at {offset(entry)}"
        elif entry.tag == "DW_TAG_subprogram" and value(entry, "vtable_elem_location"):
            yield f"{name} is virtual {value(entry, 'vtable_elem_location')[-1]}"
        elif entry.tag == "DW_TAG_member" and not value(entry, "declaration"):
            yield f"{name} at {offset(entry)} takes {size_of(type_of(entry))}"


def debug_information(command, text, describe):
    with tempfile.NamedTemporaryFile(suffix=".o") as file:
        options = ["-g", "-fno-eliminate-unused-debug-types", f"-I{HEADERS}", "-c", "-o", file.name]
        subprocess.run([*command, *options, "-"], input=text.encode(), check=True)
        with open(file.name, "rb") as built:
            return set(describe(next(ELFFile(built).get_dwarf_info().iter_CUs()).get_top_DIE()))


def c_layouts():
    functions = {name for name in symbols("libtenon") if name.startswith("tenon_")}
    lines = ["#include <tenon/tenon.h>"]
    lines += [f"enum {{ value_of_{name} = {name} }};" for name in MACROS]
    lines += [f"__typeof__({name})* address_of_{name};" for name in functions]
    lines += ["__typeof__(tenon_plugin_init)* address_of_tenon_plugin_init;"]
    return debug_information(["gcc", "-xc"], "\n".join(lines), describe_c)


def cpp_layouts():
    """The spare room is left out, since later fields take its place."""

    def describe(unit):
        space = next(entry for entry in unit.iter_children() if name_of(entry) == "tenon")
        return (line for line in describe_cpp(space, "tenon") if "::spare" not in line)

    text = "".join(f"#include <tenon/{name}.hpp>\n" for name in ("tenon", "nn", "optim", "mpi"))
    command = ["g++", "-xc++", "-std=c++20", "-femit-class-debug-always"]
    return debug_information(command, text, describe)


PARTS = {
    "c-layouts": c_layouts,
    "cpp-layouts": cpp_layouts,
    **{f"{library}-symbols": lambda library=library: symbols(library) for library in LIBRARIES},
}


def record(folder):
    headers = folder / "include/tenon"
    headers.mkdir(parents=True)
    for header in (HEADERS / "tenon").glob("*.h"):
        shutil.copy(header, headers)
    for part, lines in PARTS.items():
        (folder / f"{part}.txt").write_text("".join(f"{line}\n" for line in sorted(lines())))


if __name__ == "__main__":
    record(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
