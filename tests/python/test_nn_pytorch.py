"""tenon.nn and tenon.optim beside PyTorch itself."""

import importlib

import numpy as np
import pytest
from agreement import assert_same
from nn_cases import CASES, Case, Trained, to_tenon

import tenon

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("ignore:Using padding='same'")]
inf, nan = np.inf, np.nan


@pytest.fixture(scope="module")
def torch():
    return importlib.import_module("torch")


def agree(ours, theirs, tolerance=1e-10):
    assert_same(ours.detach(), theirs.detach().numpy(), rtol=tolerance, atol=tolerance / 10)


def differentiate_both(torch, ours, theirs):
    weights = np.random.default_rng(0).standard_normal(ours.shape)
    (ours * weights).sum().backward()
    (theirs * torch.tensor(weights)).sum().backward()


def edge(name, x, *others, **options):
    arrays = (np.array(each) if isinstance(each, list) else each for each in others)
    return pytest.param(Case(name, (Trained(np.array(x, float)), *arrays), options), id=name)


FAR = [-1e4, -100, -0.0, 0, 100, 1e4, nan]
LOGITS = [[1e4, 1e4 - 1, -inf], [0, -1e4, -inf], [-inf, -inf, -inf]]
EDGES = [
    *(edge(name, FAR) for name in ("relu", "sigmoid", "silu", "gelu")),
    edge("gelu", FAR, approximate="tanh"),
    *(edge(name, LOGITS, dim=1) for name in ("softmax", "log_softmax")),
    edge("cross_entropy", LOGITS[:2], [1, 2], reduction="none"),
    edge("binary_cross_entropy", [0, 1, 0, 1, 1e-20], [0.0, 0, 1, 1, 1], reduction="none"),
    edge("binary_cross_entropy_with_logits", FAR, [1.0, 0, 1, 0, 1, 0, 1], reduction="none"),
    edge("huber_loss", [-inf, -1, 0, 1, inf], [0.0] * 5, reduction="none"),
    edge("l1_loss", [-1, 0, 1], [0.0] * 3),
    edge("max_pool2d", np.ones((1, 5, 5)), 3, 2, 1),
    edge("max_pool2d", np.ones((1, 8, 8)), 4, 2),
    edge("max_pool1d", [[1, nan, 2, 2, -inf, -inf]], 2),
    edge("layer_norm", [[3, 3, 3], [0, 1e-9, 0]], (3,)),
    pytest.param(Case("embedding", (np.array([0, 2, 2]), Trained(np.eye(3)), 2), {}), id="padding"),
]


@pytest.mark.parametrize("case", CASES + EDGES)
def test_functions_agree_forward_and_backward(torch, case):
    ours, our_leaves = case.call(tenon.nn.functional, to_tenon)
    theirs, leaves = case.call(torch.nn.functional, lambda x, g: torch.tensor(x, requires_grad=g))
    agree(ours, theirs)
    differentiate_both(torch, ours, theirs)
    for our_leaf, leaf in zip(our_leaves, leaves, strict=True):
        agree(our_leaf.grad, leaf.grad)


def twins(torch, make):
    """One model in both libraries, in float64, with the same random variables."""
    torch.manual_seed(0)
    theirs, ours = make(torch.nn).double(), make(tenon.nn).double()
    for each in theirs.parameters():
        each.data += 0.1 * torch.randn_like(each)
    assert list(ours.state_dict()) == list(theirs.state_dict())
    ours.load_state_dict({name: each.numpy() for name, each in theirs.state_dict().items()})
    return ours, theirs


def agree_in_gradients_and_state(ours, theirs):
    for our_leaf, leaf in zip(ours.parameters(), theirs.parameters(), strict=True):
        agree(our_leaf.grad, leaf.grad)
    for name, each in theirs.state_dict().items():
        agree(ours.state_dict()[name], each)


def images(nn):
    return nn.Sequential(
        *(nn.Conv2d(2, 6, 3, padding=1, groups=2), nn.BatchNorm2d(6), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(6, 4, 2, bias=False), nn.SiLU(), nn.AvgPool2d(2, 1), nn.AdaptiveAvgPool2d(2)),
        *(nn.Flatten(), nn.Linear(16, 8), nn.BatchNorm1d(8, momentum=None), nn.LogSoftmax(1)),
    )


def tokens(nn):
    return nn.Sequential(
        *(nn.Embedding(9, 8, 0), nn.LayerNorm(8), nn.Conv1d(5, 4, 3), nn.GELU(), nn.RMSNorm(6)),
        *(nn.MaxPool1d(2, 1), nn.AvgPool1d(2, 1), nn.AdaptiveAvgPool1d(3), nn.Sigmoid()),
        *(nn.BatchNorm1d(4, affine=False, track_running_stats=False), nn.Tanh(), nn.Softmax(1)),
    )


random = np.random.default_rng(3)
MODELS = [(images, random.standard_normal((5, 2, 8, 8))), (tokens, random.integers(0, 9, (3, 5)))]


@pytest.mark.parametrize(("make", "x"), MODELS)
def test_layers_agree_in_training_and_after_it(torch, make, x):
    ours, theirs = twins(torch, make)
    for training in (True, True, False):
        results = ours.train(training)(x), theirs.train(training)(torch.tensor(x))
        agree(*results)
        differentiate_both(torch, *results)
        agree_in_gradients_and_state(ours, theirs)


@pytest.mark.parametrize(
    ("options", "shapes", "call"),
    [
        ({}, [(4, 3, 6)] * 3, {"attn_mask": ~np.tri(4, dtype=bool), "is_causal": True}),
        ({"bias": False}, [(4, 6), (5, 6), (5, 6)], {"key_padding_mask": np.arange(5) > 2}),
        ({"batch_first": True}, [(3, 4, 6)], {"need_weights": False}),
        (
            {"kdim": 2, "vdim": 7, "batch_first": True},
            [(3, 4, 6), (3, 5, 2), (3, 5, 7)],
            {
                "attn_mask": random.standard_normal((6, 4, 5)),
                "key_padding_mask": random.standard_normal((3, 5)),
                "average_attn_weights": False,
            },
        ),
    ],
)
def test_multi_head_attention_agrees(torch, options, shapes, call):
    ours, theirs = twins(torch, lambda nn: nn.MultiheadAttention(6, 2, **options))
    inputs = [np.random.default_rng(k).standard_normal(shape) for k, shape in enumerate(shapes)]

    def attend(layer, convert):
        masks = {k: convert(v) if isinstance(v, np.ndarray) else v for k, v in call.items()}
        return layer(*[convert(each) for each in inputs] * (3 // len(inputs)), **masks)

    (our_output, our_weights), (output, weights) = (
        attend(ours, to_tenon),
        attend(theirs, torch.tensor),
    )
    agree(our_output, output)
    assert (our_weights is None) == (weights is None)
    if weights is not None:
        agree(our_weights, weights)
    differentiate_both(torch, our_output, output)
    agree_in_gradients_and_state(ours, theirs)


@pytest.mark.parametrize(
    ("name", "options", "schedule"),
    [
        ("SGD", {"lr": 0.1}, None),
        ("SGD", {"lr": 0.1, "momentum": 0.9, "dampening": 0.1, "weight_decay": 0.01}, None),
        ("SGD", {"lr": 0.1, "momentum": 0.9, "nesterov": True}, ("StepLR", 30, 0.5)),
        ("Adam", {"lr": 0.01}, None),
        ("Adam", {"lr": 0.01, "weight_decay": 0.01}, ("CosineAnnealingLR", 80, 1e-4)),
        ("AdamW", {"lr": 0.01, "weight_decay": 0.1}, None),
    ],
)
def test_a_10_50_2_network_follows_pytorchs_losses_for_100_steps(
    torch, backend, name, options, schedule
):
    x = np.random.default_rng(4).standard_normal((64, 10))
    labels = (x[:, 0] * x[:, 1] > 0).astype(int)

    def losses(library, model, convert):
        optimizer = getattr(library.optim, name)(model.parameters(), **options)
        rates = schedule and getattr(library.optim.lr_scheduler, schedule[0])(
            optimizer, *schedule[1:]
        )
        for _ in range(100):
            optimizer.zero_grad()
            loss = library.nn.CrossEntropyLoss()(model(convert(x)), convert(labels))
            loss.backward()
            if rates:
                library.nn.utils.clip_grad_norm_(model.parameters(), 0.1)
            optimizer.step()
            if rates:
                rates.step()
            yield loss.detach()

    ours, theirs = twins(
        torch, lambda nn: nn.Sequential(nn.Linear(10, 50), nn.ReLU(), nn.Linear(50, 2))
    )
    got = list(losses(tenon, ours, tenon.array))
    expected = [each.item() for each in losses(torch, theirs, torch.tensor)]
    assert expected[-1] < 0.9 * expected[0]
    assert {each.backend_type for each in got} == {backend}
    np.testing.assert_allclose([each.item() for each in got], expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize(("make", "x"), MODELS)
def test_weights_go_both_ways_through_safetensors(torch, tmp_path, make, x):
    files = importlib.import_module("safetensors.torch")
    x = x.astype("float32") if x.dtype == float else x
    path = tmp_path / "weights.safetensors"
    torch.manual_seed(1)
    tenon.nn.manual_seed(1)

    theirs, ours = make(torch.nn), make(tenon.nn)
    theirs(torch.tensor(x))
    files.save_file(theirs.state_dict(), path)
    ours.load(path)
    agree(ours.eval()(x), theirs.eval()(torch.tensor(x)), 1e-4)

    ours = make(tenon.nn)
    ours(x)
    ours.save(path)
    theirs.load_state_dict(files.load_file(path))
    agree(ours.eval()(x), theirs(torch.tensor(x)), 1e-4)
