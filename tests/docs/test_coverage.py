"""No code block goes untested."""

import importlib
from pathlib import Path

import pytest
from blocks import CLAIMED, PAGES, SOURCE, blocks_of
from commands import CUT_SHORT, LEFT_TO, commands_of, script_of
from reader import assert_shown

BLOCKS = [block for page in PAGES for block in blocks_of(page)]


def test_every_block_has_a_test():
    for file in Path(__file__).parent.glob("test_*.py"):
        importlib.import_module(file.stem)
    left = {block for block in BLOCKS if block.language == "sh" and not script_of(block)}
    untested = [block.place for block in BLOCKS if block not in CLAIMED | left]
    assert not untested, "give each a test in tests/docs that is marked with `runs`"


def test_every_exception_is_still_in_the_manual():
    commands = {each for block in BLOCKS if block.language == "sh" for each in commands_of(block)}
    assert {*CUT_SHORT, *LEFT_TO} - commands == set()


@pytest.mark.parametrize("command", LEFT_TO)
def test_a_command_that_is_left_to_another_test_is_still_in_it(command):
    file, words = LEFT_TO[command]
    assert words in (SOURCE / file).read_text()


@pytest.mark.parametrize("shown", ["", "a 1\n", "a ...\n", "a 2\n...\n", "...\nb\n", "a.1\nb 2\n"])
def test_output_that_differs_is_caught(shown):
    assert_shown("a ...\n...\n", "a 1\nb 2\n")
    with pytest.raises(AssertionError, match="the manual shows"):
        assert_shown(shown, "a 1\nb 2\n")
