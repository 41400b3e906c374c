"""One library's side of one workload of tools/bench-nn.

Usage: worker.py tenon|torch WORKLOAD FOLDER

Says "ready" once it has loaded. For each number of seconds that it then reads, it runs that long
and prints the median time of a run. At the end of its input it prints results, to be compared.
"""

import importlib
import itertools
import runpy
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Run = Callable[[], Any]
EXAMPLE = Path(__file__).parents[2] / "sdk/examples/minilm.py"


def network(nn: Any, workload: str, dropout: float = 0) -> Any:
    if workload == "dense":
        return nn.Sequential(nn.Linear(10, 50), nn.ReLU(), nn.Linear(50, 2))
    return nn.Sequential(
        *(nn.Conv2d(1, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU()),
        *(nn.Conv2d(16, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Dropout(dropout), nn.Linear(32 * 4 * 4, 10)),
    )


def read(library: Any, path: Path) -> dict[str, Any]:
    return {name: library.asarray(values, copy=True) for name, values in np.load(path).items()}


def training(library: Any, workload: str, folder: Path, dropout: float) -> Run:
    model = network(library.nn, workload, dropout)
    model.load_state_dict(read(library, folder / "weights.npz"))
    if workload == "dense":
        optimizer = library.optim.SGD(model.parameters(), lr=0.1)
    else:
        quickest = {"fused": True} if library.__name__ == "torch" else {}
        optimizer = library.optim.AdamW(model.parameters(), lr=5e-3, **quickest)
    data = read(library, folder / "data.npz")
    batches = itertools.cycle(list(zip(data["inputs"], data["labels"], strict=True)))

    def step() -> Any:
        inputs, labels = next(batches)
        optimizer.zero_grad()
        loss = library.nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def tenon_encoding(model: Path, tokens: Any, is_token: Any) -> Run:
    encoder = runpy.run_path(str(EXAMPLE))["load_encoder"](str(model))
    return lambda: np.asarray(encoder(tokens, is_token))


def torch_encoding(model: Path, tokens: Any, is_token: Any) -> Run:
    torch, transformers = map(importlib.import_module, ("torch", "transformers"))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    encoder = transformers.BertModel.from_pretrained(
        model, attn_implementation="sdpa", add_pooling_layer=False
    )
    # Mapped weights are read now, or they would count as the growth of the first run.
    for parameter in encoder.parameters():
        parameter.detach().sum()

    def encode() -> Any:
        with torch.inference_mode():
            states = encoder(tokens, is_token).last_hidden_state
            return torch.nn.functional.normalize((states * is_token[..., None]).sum(1)).numpy()

    return encode


def median_run(run: Run, seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or len(times) < 3:
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(name: str, workload: str, folder: Path) -> None:
    library = importlib.import_module(name)
    is_encoding = workload.startswith("minilm")
    if is_encoding:
        encoding = tenon_encoding if name == "tenon" else torch_encoding
        run = encoding(folder / "model", **read(library, folder / "data.npz"))
    else:
        run = training(library, workload, folder, dropout=0.25)
    print("ready", flush=True)
    for line in sys.stdin:
        print(median_run(run, float(line)), flush=True)
    if is_encoding:
        print(*run().ravel())
    else:
        # The two libraries draw different masks, so these steps have no dropout.
        step = training(library, workload, folder, dropout=0)
        print(*(step() for _ in range(10)))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
