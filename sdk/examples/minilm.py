"""A small semantic search with all-MiniLM-L6-v2, on whichever backend global.yaml names.

Needs tokenizers<1, and huggingface_hub unless the model is in a folder. Any BERT encoder
that was trained for the mean of its tokens will do.
"""

import argparse
import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tenon
from tenon import Tensor, nn
from tenon.nn import functional as F

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = [
    "Knead the dough for ten minutes, then leave it somewhere warm to rise.",
    "The last train to the coast leaves a little before midnight.",
    "A tenon fits into a mortise to join two pieces of timber.",
    "Sunspots wax and wane over about eleven years.",
    "The goalkeeper saved a penalty in the final minute.",
    "Interest rates rose again, and mortgages with them.",
    "Our cat sleeps on the radiator all winter.",
    "The program crashed because it ran out of memory.",
]
QUERIES = ["How do I bake bread?", "woodworking joints", "Is it dearer now to buy a house?"]

Config = Mapping[str, Any]


class Embeddings(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config["hidden_size"]
        self.word_embeddings = nn.Embedding(config["vocab_size"], width)
        self.position_embeddings = nn.Embedding(config["max_position_embeddings"], width)
        self.token_type_embeddings = nn.Embedding(config["type_vocab_size"], width)
        self.LayerNorm = nn.LayerNorm(width, config["layer_norm_eps"])

    def forward(self, tokens: Tensor) -> Any:
        places = self.position_embeddings(tenon.arange(tokens.shape[1]))
        # All tokens are of type 0, since a row is one text and not a pair.
        offsets = places + self.token_type_embeddings.weight[0]
        return self.LayerNorm(self.word_embeddings(tokens) + offsets)


class SelfAttention(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config["hidden_size"]
        self.heads = config["num_attention_heads"]
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))

    def forward(self, x: Tensor, is_token: Tensor) -> Tensor:
        query, key, value = (
            project(x).reshape((*x.shape[:2], self.heads, -1)).swapaxes(1, 2)
            for project in (self.query, self.key, self.value)
        )
        attended = F.scaled_dot_product_attention(query, key, value, is_token[:, None, None])
        return attended.swapaxes(1, 2).reshape(x.shape)


class Output(nn.Module):
    """Ends each half of a layer: adds its result to its input."""

    def __init__(self, config: Config, features: int) -> None:
        super().__init__()
        self.dense = nn.Linear(features, config["hidden_size"])
        self.LayerNorm = nn.LayerNorm(config["hidden_size"], config["layer_norm_eps"])

    def forward(self, result: Tensor, x: Tensor) -> Any:
        return self.LayerNorm(self.dense(result) + x)


class Layer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width, inner = config["hidden_size"], config["intermediate_size"]
        self.attention = nn.ModuleDict(
            {"self": SelfAttention(config), "output": Output(config, width)}
        )
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(width, inner)})
        self.output = Output(config, inner)

    def forward(self, x: Tensor, is_token: Tensor) -> Any:
        x = self.attention["output"](self.attention["self"](x, is_token), x)
        return self.output(F.gelu(self.intermediate["dense"](x)), x)


class Encoder(nn.Module):
    """BERT, whose variables have the names that they have in its file."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        built = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
        for key, value in built.items():
            if config.get(key, value) != value:
                raise ValueError(f"expected a model whose {key} is {value!r}, got {config[key]!r}")
        self.embeddings = Embeddings(config)
        layers = nn.ModuleList(Layer(config) for _ in range(config["num_hidden_layers"]))
        self.encoder = nn.ModuleDict({"layer": layers})

    def forward(self, tokens: Tensor, is_token: Tensor) -> Tensor:
        """A unit vector for each row of tokens. `is_token` is false where a row is padded."""
        x = self.embeddings(tokens)
        for layer in self.encoder["layer"]:
            x = layer(x, is_token)
        total = tenon.sum(x * is_token[..., None], axis=1)
        return total / tenon.linalg.vector_norm(total, axis=1, keepdims=True)


def find(model: str, file: str) -> Path:
    """A file of the model in that folder, or else of that name on the Hugging Face Hub."""
    if Path(model).is_dir():
        return (Path(model) / file).resolve(strict=True)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(model, file))


def load_encoder(model: str) -> Encoder:
    encoder = Encoder(json.loads(find(model, "config.json").read_text()))
    file = tenon.load(find(model, "model.safetensors"))
    unused = ("pooler.", "embeddings.position_ids")
    encoder.load_state_dict({name: file[name] for name in file if not name.startswith(unused)})
    return encoder.requires_grad_(False)


class Embedder:
    """Turns texts into vectors, which lie close together if the texts mean much the same."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        from tokenizers import Tokenizer

        self.encoder = load_encoder(model)
        self.tokenizer = Tokenizer.from_file(str(find(model, "tokenizer.json")))
        self.tokenizer.enable_padding()
        self.tokenizer.enable_truncation(self.encoder.embeddings.position_embeddings.num_embeddings)

    def __call__(self, texts: Sequence[str]) -> Any:
        rows = self.tokenizer.encode_batch(list(texts))
        tokens = tenon.array([row.ids for row in rows])
        return self.encoder(tokens, tenon.array([row.attention_mask for row in rows]) != 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", default=QUERIES, metavar="QUERY")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a folder, or a name on the Hub")
    arguments = parser.parse_args()
    try:
        embed = Embedder(arguments.model)
    except (ImportError, OSError, ValueError) as error:
        sys.exit(f"cannot load {arguments.model}: {error}")
    similarities = embed(arguments.queries) @ embed(SENTENCES).T
    for query, row in zip(arguments.queries, similarities.tolist(), strict=True):
        print(query)
        for similarity, sentence in sorted(zip(row, SENTENCES, strict=True), reverse=True)[:2]:
            print(f"  {similarity:5.2f}  {sentence}")
    print("computed by", similarities.backend_type)


if __name__ == "__main__":
    main()
