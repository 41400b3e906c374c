"""sdk/examples/minilm.py: a tiny model beside NumPy, and the real one beside PyTorch."""

import json
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy
import scipy.special
from agreement import assert_same
from clients import kernels_run, require

import tenon

EXAMPLE = Path(__file__).parents[2] / "sdk/examples/minilm.py"
minilm = SimpleNamespace(**runpy.run_path(str(EXAMPLE)))

WIDTH, INNER, HEADS, LAYERS = 12, 20, 3, 2
TINY = {
    "vocab_size": 30,
    "max_position_embeddings": 8,
    "type_vocab_size": 2,
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
    "layer_norm_eps": 1e-12,
}


def tiny_weights():
    shapes = {"embeddings.LayerNorm": (WIDTH,), "pooler.dense": (WIDTH, WIDTH)}
    for layer in range(LAYERS):
        own = {f"attention.self.{name}": (WIDTH, WIDTH) for name in ("query", "key", "value")}
        own |= {"attention.output.dense": (WIDTH, WIDTH), "attention.output.LayerNorm": (WIDTH,)}
        own |= {"intermediate.dense": (INNER, WIDTH), "output.dense": (WIDTH, INNER)}
        own |= {"output.LayerNorm": (WIDTH,)}
        shapes |= {f"encoder.layer.{layer}.{name}": shape for name, shape in own.items()}
    named = {f"{name}.weight": shape for name, shape in shapes.items()}
    named |= {f"{name}.bias": shape[:1] for name, shape in shapes.items()}
    for name, rows in (("word", 30), ("position", 8), ("token_type", 2)):
        named[f"embeddings.{name}_embeddings.weight"] = (rows, WIDTH)
    random = np.random.default_rng(0)
    return {name: random.normal(0, 0.5, shape).astype("float32") for name, shape in named.items()}


def write_model(folder, weights, **changes):
    (folder / "config.json").write_text(json.dumps(TINY | changes))
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    return str(folder)


def by_formula(weights, tokens):
    """The embedding of one row that has no padding, in float64."""

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        unit = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return unit * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": tokens, "position": np.arange(len(tokens)), "token_type": 0}
    tables = {name: weights[f"embeddings.{name}_embeddings.weight"] for name in rows}
    x = norm("embeddings", sum(tables[name][rows[name]].astype("float64") for name in rows))
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        parts = (dense(f"{layer}.attention.self.{name}", x) for name in ("query", "key", "value"))
        heads = [
            scipy.special.softmax(q @ k.T / np.sqrt(WIDTH / HEADS), axis=1) @ v
            for q, k, v in zip(*(np.hsplit(part, HEADS) for part in parts), strict=True)
        ]
        name = f"{layer}.attention.output"
        x = norm(name, dense(f"{name}.dense", np.hstack(heads)) + x)
        inner = dense(f"{layer}.intermediate.dense", x)
        gelu = inner * scipy.special.ndtr(inner)
        x = norm(f"{layer}.output", dense(f"{layer}.output.dense", gelu) + x)
    return x.mean(0) / np.linalg.norm(x.mean(0))


def test_each_row_of_a_padded_batch_follows_the_formula(backend, tmp_path):
    weights = tiny_weights()
    encoder = minilm.load_encoder(write_model(tmp_path, weights))
    tokens = np.random.default_rng(1).integers(30, size=(3, 7))
    lengths = np.array([7, 4, 1])
    got = encoder(tenon.array(tokens), tenon.array(np.arange(7) < lengths[:, None]))
    expected = [by_formula(weights, row[:n]) for row, n in zip(tokens, lengths, strict=True)]
    assert_same(got, np.array(expected, "float32"), rtol=0, atol=1e-5)
    assert kernels_run(backend)["matmul"] == 8 * LAYERS


def test_a_model_that_would_be_misread_is_refused(tmp_path):
    weights = tiny_weights()
    with pytest.raises(FileNotFoundError, match=r"config\.json"):
        minilm.load_encoder(str(tmp_path))
    with pytest.raises(ValueError, match="hidden_act is 'gelu', got 'relu'"):
        minilm.load_encoder(write_model(tmp_path, weights, hidden_act="relu"))
    with pytest.raises(ValueError, match=r"encoder\.layer\.1\."):
        minilm.load_encoder(write_model(tmp_path, weights, num_hidden_layers=1))


@pytest.fixture(scope="module")
def real_model():
    require("huggingface_hub")
    require("tokenizers")
    try:
        for file in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
            path = minilm.find(minilm.DEFAULT_MODEL, file)
    except OSError as error:
        pytest.skip(f"cannot download {minilm.DEFAULT_MODEL}: {error}")
    return path.parent


@pytest.mark.full
def test_the_real_model_gives_pytorchs_embeddings(backend, real_model):
    torch, transformers = require("torch"), require("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(real_model)
    theirs = transformers.AutoModel.from_pretrained(real_model)
    ours = minilm.Embedder()
    ragged = ["", "Naïve café, 東京!", " ".join(minilm.SENTENCES[:4]), *minilm.QUERIES]
    for texts in (minilm.SENTENCES[:1], ragged):
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        with torch.inference_mode():
            mask = inputs["attention_mask"][..., None]
            means = (theirs(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)
        assert_same(ours(texts), torch.nn.functional.normalize(means).numpy(), rtol=0, atol=1e-4)
    assert kernels_run(backend)["matmul"] == 2 * 8 * 6


@pytest.mark.full
def test_the_search_finds_what_each_query_means(backend, real_model, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), "--model", str(real_model)])
    minilm.main()
    lines = capsys.readouterr().out.splitlines()
    for query, word in zip(minilm.QUERIES, ("dough", "mortise", "mortgages"), strict=True):
        assert word in lines[lines.index(query) + 1]
    assert lines[-1] == f"computed by {backend}"
