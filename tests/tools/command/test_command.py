"""The subcommands, their flags and their exit status."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest


def test_explain_shows_cpu_tbb_finding_the_solar_cycle(tenon, cpu_tbb, solar_cycle):
    process = tenon(*solar_cycle, "--explain")
    assert process.out == "28\n"
    header, *rows = process.err.splitlines()
    assert header.split() == ["ops", "result", "ran", "on", "why"]
    assert all("cpu-tbb" in row and "auto" in row for row in rows)
    for op in ("mean", "subtract", "rfft", "abs", "argmax"):
        assert op in process.err


def test_without_plugins_reference_answers_with_a_warning(bare_tenon, solar_cycle):
    process = bare_tenon(*solar_cycle)
    assert process.out == "28\n"
    assert re.search("warning.*rfft.*reference", process.err)
    calls = bare_tenon.json(*solar_cycle, "--explain")["calls"]
    assert {(call["backend"], call["fallback"]) for call in calls} == {("reference", True)}


def test_a_forbidden_fallback_is_a_failure(bare_tenon, solar_cycle):
    Path("global.yaml").write_text("routing: {on_fallback: error}\n")
    assert "on_fallback" in bare_tenon.error(*solar_cycle)


def test_temporaries_of_an_expression_share_one_kernel(tenon, cpu_tbb):
    inputs = tenon.inputs(a=np.ones((500, 500)), b=np.ones((500, 500)))
    calls = tenon.json("eval", "sqrt(a*2 + b)", *inputs, "--explain", "-o", "out.npy")["calls"]
    assert [call["ops"] for call in calls] == [["multiply", "add", "sqrt"]]


@pytest.mark.parametrize("place", [0, 1, 2])
def test_common_flags_go_before_or_after_the_subcommand(tenon, place):
    Path("mine.yaml").write_text("routing: {on_fallback: error}\n")
    arguments = ["eval", "-sum(ones(3))"]
    arguments[place:place] = ["--json", "--backend", "reference", "--config", "mine.yaml"]
    expected = {"dtype": "float64", "shape": [], "backend": "reference", "value": -3.0}
    assert json.loads(tenon(*arguments).out) == expected


@pytest.mark.parametrize("text", ["-x", "-1*x", "-ones(1)*x", "-hypot(x, 0)", "-(x)"])
def test_an_expression_may_begin_with_a_minus(tenon, text):
    assert tenon.evaluate(text, x=np.array([2.0])) == [-2.0]
    tenon("eval", "-o", "-first.npy", text, "x=x.npy")
    assert np.load("-first.npy") == [-2.0]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[[nan, inf], [-inf, 0.1]]", [["nan", "inf"], ["-inf", 0.1]]),
        ("[1 + 2j]", [[1.0, 2.0]]),
        ("2**64 - 1", 2**64 - 1),
        ("[-1, 2]", [-1, 2]),
        ("arange(2) > 0", [False, True]),
        ("zeros((3, 0))", []),
    ],
)
def test_json_holds_every_kind_of_value(tenon, text, value):
    assert json.dumps(tenon.json("eval", text)["value"]) == json.dumps(value)


def test_json_errors_are_valid_whatever_bytes_they_quote(tenon):
    error = tenon.json("eval", "x", b'x=\xff"\n.npy', status=1)["error"]
    assert error["kind"] == "io"
    assert r'\xff"\x0a.npy' in error["message"]
    assert '\ufffd"\n' in tenon.json("eval", "x", b'\xff"\n', status=2)["error"]["message"]
    assert tenon.json("eval", "ones(2) + ones(3)", status=1)["error"]["kind"] == "shape"
    assert tenon.json("info", "--nothing", status=2)["error"]["kind"] == "usage"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "expected a subcommand"),
        (["evla"], "did you mean 'eval'?"),
        (["eval"], "expression is required"),
        (["eval", "1", "--expain"], "--expain"),
        (["eval", "x", "in.npy"], "NAME=FILE"),
        (["eval", "x", "x="], "NAME=FILE"),
        (["eval", "x", "2x=in.npy"], "NAME=FILE"),
        (["eval", "x", "x=a.npy", "x=b.npy"], "given twice"),
        (["eval", "1", "-o", "out.npz:"], "expected a key"),
        (["eval", "1", "-o", "out.npy", "--compress"], "ends in .npz"),
        (["bench", "axpi"], "unknown workload 'axpi'"),
        (["bench", "--seconds", "nan"], "--seconds"),
        (["info", "--backend"], "--backend"),
    ],
)
def test_wrong_usage_exits_with_2(tenon, arguments, message):
    assert message in tenon.error(*arguments, status=2)


@pytest.mark.parametrize("command", [["info"], ["config"], ["demo"], ["bench"], ["eval", "1"]])
def test_a_wrong_configuration_exits_with_1(tenon, command):
    assert "'reference'" in tenon.error(*command, "--backend", "referense")
    assert "absent.yaml" in tenon.error(*command, "--config", "absent.yaml")


@pytest.mark.parametrize("command", ["", "demo", "info", "config", "eval", "bench", "ops"])
def test_help_has_examples(tenon, command):
    assert re.search(f"Examples?:\n  tenon {command}", tenon(*command.split(), "--help").out)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_output_that_cannot_be_written_is_a_failure(tenon):
    with open("/dev/full", "wb") as full:
        assert "standard output" in tenon.error("eval", "1", stdout=full)


def test_info_lists_devices_and_their_capabilities(tenon, cpu_tbb):
    plugins = {plugin["name"]: plugin for plugin in tenon.json("info")["plugins"]}
    for name in ("cpu-tbb", "reference"):
        assert plugins[name]["status"] == "ready"
        assert "complex128" in plugins[name]["devices"][0]["capabilities"]["dtypes"]
    assert Path(plugins["cpu-tbb"]["path"]).is_file()
    assert re.search(r"cpu-tbb: ready\n(.+\n)+ +threads +\d+", tenon("info").out)


def test_info_says_why_a_file_is_not_a_plugin(bare_tenon):
    broken = bare_tenon.tree / "lib" / "tenon" / "plugins" / "broken.so"
    broken.write_text("not a library")
    (plugin,) = (p for p in bare_tenon.json("info")["plugins"] if p["name"] != "reference")
    assert (plugin["path"], plugin["status"], plugin["devices"]) == (str(broken), "rejected", [])
    assert plugin["reason"]
    assert plugin["reason"] in bare_tenon("info").out


def test_config_says_where_each_value_came_from(tenon, monkeypatch):
    Path("global.yaml").write_text("routing:\n  fusion: false\n")
    monkeypatch.setenv("SMALL_TENSOR_THRESHOLD", "7")
    report = tenon.json("config", "--backend", "reference")
    found = {s["key"]: (s["value"], s["origin"]) for s in report["settings"]}
    assert found["routing.fusion"] == (False, f"{report['file']}:2")
    assert found["routing.small_tensor_threshold"] == (7, "environment SMALL_TENSOR_THRESHOLD")
    assert found["plugins.backend.name"] == ("reference", "flag --backend")
    assert found["routing.on_fallback"] == ("warn", "default")
    assert re.search(r"routing.fusion +false +\S+global.yaml:2\n", tenon("config").out)


def test_demo_finds_the_cycle_from_a_moved_tree(bare_tenon):
    assert bare_tenon.json("demo")["period"] == 309 / 28
    text = bare_tenon("demo").out
    assert "a cycle of 11.0 years" in text
    assert "NOAA" in text
    suggested = shlex.split(text.splitlines()[-1])
    assert subprocess.run(suggested, capture_output=True, check=True).stdout == b"1957\n"


def test_the_op_reference_is_the_op_table(tenon, source):
    assert tenon("ops").out in (source / "docs" / "ops.md").read_text(), "paste in `tenon ops`"
    assert len(tenon.json("ops")["ops"]) == len(tenon("ops").out.splitlines()) - 2
