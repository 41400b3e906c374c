"""Lists what users can rely on in the package and the command, one line for each name.

Run it to print the lines of public_names.txt. A line is a name, with its parameters if it can be
called. Bars separate the spellings of one parameter.
"""

import importlib
import inspect
import json
import re
import subprocess
import types

from child import BUILD

import tenon
from tenon import _native, _table

SUBMODULES = """
autograd fft integrations integrations.eminus linalg mpi nn nn.functional nn.utils optim
optim.lr_scheduler testing typing
"""
MODULES = ["tenon", *(f"tenon.{name}" for name in SUBMODULES.split())]
# Python gives these to classes itself, and not the same ones in each version.
PYTHONS_OWN = """
__abstractmethods__ __annotate_func__ __annotations__ __annotations_cache__ __buffer__
__class_getitem__ __dataclass_fields__ __dataclass_params__ __dataclass_transform__ __dict__ __doc__
__final__ __firstlineno__ __getnewargs__ __init__ __init_subclass__ __match_args__ __module__
__new__ __orig_bases__ __parameters__ __post_init__ __release_buffer__ __replace__ __slots__
__static_attributes__ __weakref__
"""
REPORTS = (
    "bench axpy --seconds=0.001 --backend=cpu-tbb",
    "check cpu-tbb --op=negative --dtype=int8",
    "config",
    "demo",
    "eval arange(3)+1 --explain",
    "eval unknown",
    "info",
    "ops",
)
# The keys under these are names of backends, ops and the like, or are a plugin's to choose.
OPEN_ENDED = ("capabilities", "calls", "kernels", "ops", "value")


def parameters_of(function):
    """As text, without annotations."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return ""
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    text = str(inspect.Signature(bare))
    if isinstance(function, _native.Function):
        for spellings, *_ in _native.describe_formals(function._place):
            text = re.sub(rf"(?<=[( ]){spellings[0]}\b", "|".join(spellings), text, count=1)
    return text


def lines_of_class(name, kind, public):
    """What it inherits from a public class is listed there."""
    bases = [base for base in kind.__mro__[1:-1] if base in public or not is_ours(base)]
    yield from (f"{name} is {public.get(base, base.__name__)}" for base in bases)
    for owner in (each for each in kind.__mro__[:-1] if each not in bases):
        for member in vars(owner):
            if not member.startswith("_"):
                value = getattr(kind, member)
                yield f"{name}.{member}{parameters_of(value) if callable(value) else ''}"
            elif member.endswith("__") and member not in PYTHONS_OWN.split():
                yield f"{name}.{member}"


def is_ours(kind):
    return kind.__module__.startswith("tenon")


def public_members():
    for module in map(importlib.import_module, MODULES):
        plain = [name for name in vars(module) if not name.startswith("_")]
        for name in getattr(module, "__all__", plain):
            yield f"{module.__name__}.{name}", getattr(module, name)
    for name in ("__version__", "__array_api_version__", "__array_namespace_info__"):
        yield f"tenon.{name}", getattr(tenon, name)
    yield "tenon.config", type(tenon.config)
    yield "tenon.finfo.result", type(tenon.finfo(float))
    yield "tenon.iinfo.result", type(tenon.iinfo(int))


def lines_of_package():
    members = list(public_members())
    public = {}
    for name, value in members:
        if isinstance(value, type) and is_ours(value):
            public.setdefault(value, name)
    for name, value in members:
        is_class = isinstance(value, type) and public.get(value) == name
        is_function = isinstance(value, types.FunctionType | _native.Function)
        yield name + (parameters_of(value) if is_class or is_function else "")
        if is_class:
            yield from lines_of_class(name, value, public)
        if isinstance(value, _native.Function) and (fields := _table.ROWS[value._place][3]):
            yield f"{name} gives {' '.join(fields)}"
    (tenon.ones(2).to_backend("reference") + 1).item(0)
    counters = tenon.stats()["backends"]["reference"]
    yield from (f"tenon.stats has backends.NAME.{key}" for key in counters)


def printed(*arguments):
    command = [BUILD / "bin/tenon", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300).stdout


def keys_in(document):
    if isinstance(document, list):
        for item in document:
            yield from keys_in(item)
    elif isinstance(document, dict):
        for key, value in document.items():
            yield key
            if key not in OPEN_ENDED or isinstance(value, list):
                yield from (f"{key}.{inner}" for inner in keys_in(value))


def lines_of_command():
    listing = printed("--help").partition("Subcommands:")[2].partition("Examples:")[0]
    for words in [[], *([name] for name in re.findall(r"^  (\S+)", listing, re.MULTILINE))]:
        name = " ".join(["command", *words])
        yield name
        for flags in re.findall(r"^  (-\S+)", printed(*words, "--help"), re.MULTILINE):
            yield from (f"{name} {flag}" for flag in flags.split(",") if flag != "--worker")
    for report in REPORTS:
        words = report.split()
        document = json.loads(printed(*words, "--json"))
        yield from (f"command {words[0]} --json has {key}" for key in keys_in(document))
        if report == "config":
            yield from (f"setting {setting['key']}" for setting in document["settings"])


def present_lines():
    return sorted({*lines_of_package(), *lines_of_command()})


if __name__ == "__main__":
    print(*present_lines(), sep="\n")
