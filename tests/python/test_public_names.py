"""What a release has made public stays: names and parameters may only be added.

A new release adds its lines to public_names.txt, from the output of public_names.py.
"""

import pkgutil
import re
import types
from pathlib import Path
from typing import NamedTuple

import pytest
from public_names import MODULES, present_lines, public_members

import tenon

BASELINE = Path(__file__).with_name("public_names.txt").read_text().splitlines()


class Parameter(NamedTuple):
    keywords: frozenset[str]
    place: int | None
    default: str


def parsed(text):
    """The parameters of "x|a, /, n=1, *rest, k=2, **more", and the stars of the variadic ones."""
    words = re.split(r", (?![^()]*\))", text) if text else []
    first_named = words.index("/") if "/" in words else 0
    parameters, stars, by_position = [], set(), True
    for word in (each for each in words if each != "/"):
        if word.startswith("*"):
            by_position = False
            stars |= {"*" * word.count("*")} if word != "*" else set()
            continue
        names, _, default = word.partition("=")
        place = len(parameters)
        keywords = frozenset(names.split("|") if place >= first_named else ())
        parameters.append(Parameter(keywords, place if by_position else None, default))
    return parameters, stars


def takes_the_same_calls(old_text, new_text):
    (old, old_stars), (added, new_stars) = parsed(old_text), parsed(new_text)
    for before in old:
        serving = [
            each
            for each in added
            if before.keywords <= each.keywords
            and before.place in (None, each.place)
            and before.default in ("", each.default)
        ]
        if not serving:
            return False
        added.remove(serving[0])
    hides_rest = "*" in old_stars and any(each.place is not None for each in added)
    return old_stars <= new_stars and not hides_rest and all(each.default for each in added)


def broken(baseline, present):
    """The lines of the baseline that no longer hold."""
    now = dict(line.partition("(")[::2] for line in present)

    def holds(name, rest):
        if name not in now or not rest:
            return name in now
        return bool(now[name]) and takes_the_same_calls(rest[:-1], now[name][:-1])

    return [line for line in baseline if not holds(*line.partition("(")[::2])]


def test_every_released_name_is_there_and_takes_the_same_calls():
    assert broken(BASELINE, present_lines()) == []


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("f", "f(x)", True),
        ("f(x)", "f(x, y=1, *, z=(1, 2))", True),
        ("f(x, /)", "f(y)", True),
        ("f(x, y)", "f(x|a, y=2, **more)", True),
        ("f(*, k=1)", "f(k=1)", True),
        ("f(x)", "g(x)", False),
        ("f()", "f", False),
        ("f(x)", "f(y)", False),
        ("f(x)", "f(x, /)", False),
        ("f(x|a)", "f(x)", False),
        ("f(x)", "f(x, y)", False),
        ("f(x, y)", "f(y, x)", False),
        ("f(x, y=1)", "f(x, *, y=1)", False),
        ("f(x=(1, 2))", "f(x=(1, 3))", False),
        ("f(x=1)", "f(x)", False),
        ("f(*rest)", "f(x=1, *rest)", False),
        ("f(x, **more)", "f(x)", False),
        ("command eval --trace", "command eval", False),
    ],
)
def test_only_additions_pass(old, new, is_kept):
    assert broken([old], [new]) == ([] if is_kept else [old])


def test_every_public_module_is_listed():
    found = {each.name for each in pkgutil.walk_packages(tenon.__path__, "tenon.")}
    # Importing this one needs QPhase, whose names it has.
    assert {name for name in found if "._" not in name} - {"tenon.integrations.qphase"} == set(
        MODULES[1:]
    )


def test_no_module_offers_what_it_merely_imports():
    for name, value in public_members():
        if isinstance(value, types.ModuleType):
            assert value.__name__ == name
        elif isinstance(value, types.FunctionType):
            assert value.__module__.startswith("tenon"), name
