"""What docs/limits.md says of expressions, subscripts, configuration and capabilities."""

import json
from pathlib import Path

import pytest

MIB = 2**20
# Nobody can judge the params of a backend that is absent, so they may be anything.
PARAMS = "backend:\n  name: cuda\n  params:\n"


@pytest.mark.parametrize(
    "nest",
    [
        lambda n: "(" * (n - 1) + "1" + ")" * (n - 1),
        lambda n: "+" * (n - 1) + "1",
        lambda n: "1" + "*1" * (n - 1),
        lambda n: "1" + "**1" * (n - 1),
        lambda n: "abs(" * (n - 1) + "1" + ")" * (n - 1),
        lambda n: "array(1)" + ".T" * (n - 2),
    ],
)
def test_expression_depth(capped, nest):
    assert capped("eval", nest(500)).out == "1\n"
    for depth in (501, 20_000):
        assert "more than 500 deep" in capped.error("eval", nest(depth))


def test_rank(capped):
    for text in (lambda n: "[" * n + "1" + "]" * n, lambda n: f"ones({(1,) * n})"):
        assert len(capped.json("eval", text(32))["shape"]) == 32
        assert "at most 32" in capped.error("eval", text(33))


def test_einsum_operands(capped):
    def product(count):
        return f"einsum('{','.join('i' * count)}', {'[1, -1, 1],' * count})"

    assert capped("eval", product(256)).out == "3\n"
    assert "at most 256 operands, got 257" in capped.error("eval", product(257))


def settings(tenon, text):
    Path("global.yaml").write_text(text)
    return {s["key"].split(".")[-1]: s["value"] for s in tenon.json("config")["settings"]}


def refusal(tenon, text):
    Path("global.yaml").write_text(text)
    error = tenon.error("config")
    assert "global.yaml" in error
    return error


def test_yaml_size(capped):
    text = "routing: {fusion: false} ".ljust(MIB, "#")
    assert settings(capped, text)["fusion"] is False
    assert "at most 1 MiB" in refusal(capped, text + "#")
    assert "at most 1 MiB" in capped.error("config", "--config", "/dev/zero")


def test_yaml_depth(capped):
    assert settings(capped, "backend: cpu\nother: " + "[" * 63 + "]" * 63)["name"] == "cpu"
    for text in (
        "other: " + "[" * 64 + "]" * 64,
        "[" * MIB,
        "- " * (MIB // 2),
        "{a: " * 10_000 + "}" * 10_000,
    ):
        assert "nested more than 64 deep" in refusal(capped, text)


def test_yaml_values_with_aliases_expanded(capped):
    def with_values(count):
        """Six are outside the rows. The first counts once more for having an anchor."""
        aliases, rest = divmod(count - 6 - 2 * 1000, 1000)
        return f"backend: cpu\nrow: &r {[0] * 999}\nrows: [{'*r,' * aliases}{'0,' * rest}]"

    assert settings(capped, with_values(200_000))["name"] == "cpu"
    assert "more than 200000 values" in refusal(capped, with_values(200_001))
    laughs = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(30))
    assert "aliases expanded" in refusal(capped, "a0: &a0 ha\n" + laughs)


def test_yaml_text_with_aliases_expanded(capped):
    def with_aliases(count):
        keys = "".join(f"    key{n}: *long\n" for n in range(count))
        return f"other: &long {'x' * 4200}\n{PARAMS}{keys}"

    assert settings(capped, with_aliases(990))["key989"] == "x" * 4200
    assert "or 4 MiB, aliases expanded" in refusal(capped, with_aliases(1000))


def test_keys_and_items_of_one_setting(capped):
    def with_keys(count):
        return PARAMS + "".join(f"    key{n}: {n}\n" for n in range(count))

    def with_items(count):
        return f"routing: {{fallback_backends: {['cpu'] * count}}}"

    assert settings(capped, with_keys(1000))["key999"] == 999
    assert "at most 1000 keys" in refusal(capped, with_keys(1001))
    assert settings(capped, with_items(1000))["fallback_backends"] == ["cpu"] * 1000
    assert "at most 1000 items" in refusal(capped, with_items(1001))


@pytest.mark.parametrize("text", ["[" * 10**5 + "]" * 10**5, "\ufeff1", "1\0 more"], ids=range(3))
def test_a_param_that_only_looks_like_json_stays_a_string(capped, text):
    assert settings(capped, f"{PARAMS}    key: {json.dumps(text)}")["key"] == text


@pytest.fixture
def told(capped, tenon, monkeypatch):
    """What `tenon info` says of a plugin with the given capabilities."""
    monkeypatch.setenv("TENON_PLUGIN_PATH", str(tenon.tree / "tests/limits/told.so"))

    def describe(text):
        Path("told.json").write_text(text)
        return capped.json("info")["plugins"][0]

    return describe


def test_capabilities_size(told):
    text = ('{"own": [' + "{}," * 50_000 + "{}]}").ljust(MIB)
    assert len(told(text)["devices"][0]["capabilities"]["own"]) == 50_001
    assert "at most 1 MiB" in told(text + " ")["reason"]


def test_capabilities_depth(told):
    def nested(depth):
        return '{"own": ' + "[" * (depth - 1) + r'"\"[["' + "]" * (depth - 1) + "}"

    assert told(nested(32))["status"] == "ready"
    for depth in (33, 500_000):
        assert "nested at most 32 deep" in told(nested(depth))["reason"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("array_split(ones(3), 2**32)", "no memory for 4294967296 views"),
        ("array_split(ones(3), 2**62)", f"no memory for {2**62} views"),
        ("unstack(broadcast_to(1, (2**40,)))", f"no memory for {2**40} views"),
        ("triu_indices(1, m=2**63-1)", "is too large"),
        ("linspace(0, 1, -2**63)", f"{-(2**63)}"),
    ],
)
def test_a_count_out_of_all_proportion_is_refused(capped, text, cause):
    assert cause in capped.error("eval", text)
