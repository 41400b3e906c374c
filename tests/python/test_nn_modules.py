"""The tree of modules, layers' variables, and loading weights."""

import copy
import pickle

import nn_formulas
import numpy as np
import pytest
from agreement import assert_same

import tenon
from tenon import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Dropout(0.5))
        self.heads = nn.ModuleList([nn.Linear(4, 2, bias=False)])
        self.gain = nn.Parameter(tenon.ones(2, dtype="float32"))
        self.register_buffer("scratch", tenon.zeros(2), persistent=False)

    def forward(self, x):
        return self.heads[0](self.body(x)) * self.gain


X = np.random.default_rng(0).standard_normal((5, 3)).astype("float32")


def values(module):
    return {name: tenon.to_np(each).copy() for name, each in module.state_dict().items()}


def test_attributes_give_pytorchs_names_in_its_order():
    net = Net()
    trained = ["gain", "body.0.weight", "body.0.bias", "body.1.weight", "body.1.bias"]
    running = ["body.1.running_mean", "body.1.running_var", "body.1.num_batches_tracked"]
    assert [name for name, _ in net.named_parameters()] == [*trained, "heads.0.weight"]
    assert [name for name, _ in net.named_buffers()] == ["scratch", *running]
    assert list(net.state_dict()) == [*trained, *running, "heads.0.weight"]
    assert {str(each.dtype) for each in net.parameters()} == {"float32"}
    assert "(0): Linear(in_features=3, out_features=4)" in repr(net)
    assert list(net.body[1:2].state_dict())[:2] == ["1.weight", "1.bias"]


def test_a_shared_parameter_is_trained_once_and_saved_under_both_names():
    pair = nn.Sequential(nn.Linear(2, 2, bias=False), nn.Linear(2, 2, bias=False))
    pair[1].weight = pair[0].weight
    assert len(list(pair.parameters())) == 1
    assert list(pair.state_dict()) == ["0.weight", "1.weight"]


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [("gain", tenon.ones(2), "Parameter"), ("scratch", X, "Tensor"), ("heads", [], "Module")],
)
def test_an_assignment_cannot_drop_a_member_from_the_tree(name, value, kind):
    with pytest.raises(TypeError, match=f"expected a {kind} or None for '{name}'"):
        setattr(Net(), name, value)


def test_a_parameters_data_is_its_values():
    layer = nn.Linear(2, 1, bias=False)
    layer.weight.data = np.array([[1.0, 2.0]])
    layer.weight.data *= 3
    assert layer([1.0, 10.0]).item() == 63
    with pytest.raises(ValueError, match=r"of shape \(1, 2\), got \(2,\)"):
        layer.weight.data = np.ones(2)


@pytest.mark.parametrize(
    ("make", "name", "deviation"),
    [
        (lambda: nn.Linear(400, 100), "weight", (3 * 400) ** -0.5),
        (lambda: nn.Linear(4, 40_000), "bias", (3 * 4) ** -0.5),
        (lambda: nn.Conv2d(80, 100, (2, 5), groups=2), "weight", (3 * 400) ** -0.5),
        (lambda: nn.Embedding(400, 100), "weight", 1),
        (lambda: nn.MultiheadAttention(120, 2), "in_proj_weight", (2 / 480) ** 0.5),
    ],
)
def test_initial_values_have_pytorchs_spread(make, name, deviation):
    nn.manual_seed(0)
    drawn = values(make())[name]
    assert drawn.std() == pytest.approx(deviation, rel=0.015)
    assert abs(drawn.mean()) < 0.02 * deviation


def test_a_seed_repeats_the_weights_and_the_dropout():
    def run(seed):
        nn.manual_seed(seed)
        return tenon.to_np(Net()(X).detach())

    assert np.array_equal(run(1), run(1))
    assert not np.array_equal(run(1), run(2))


@pytest.mark.parametrize(("momentum", "shares"), [(0.1, (0.81, 0.09, 0.1)), (None, (0, 0.5, 0.5))])
def test_batch_norm_keeps_running_statistics_in_training_alone(momentum, shares):
    layer = nn.BatchNorm1d(3, momentum=momentum, dtype="float64")
    batches = [X.astype(float), X.astype(float) ** 2]
    for batch in batches:
        layer(batch)
    mean = np.dot(shares, [np.zeros(3), *(each.mean(0) for each in batches)])
    variance = np.dot(shares, [np.ones(3), *(each.var(0, ddof=1) for each in batches)])
    layer.track_running_stats = False
    layer(X)
    got = layer.eval()(batches[0]).detach()
    assert_same(got, nn_formulas.batch_norm(batches[0], mean, variance), rtol=1e-12)
    assert_same(layer.num_batches_tracked, np.int64(2))


def test_attention_projects_splits_and_masks():
    layer = nn.MultiheadAttention(6, 2, batch_first=True, dtype="float64")
    own = values(layer)
    x = np.random.default_rng(1).standard_normal((3, 4, 6))
    hidden = np.arange(4) >= np.array([[4], [2], [3]])
    heads = [
        (x @ part.T).reshape(3, 4, 2, 3).swapaxes(1, 2)
        for part in np.split(own["in_proj_weight"], 3)
    ]
    attended = nn_formulas.scaled_dot_product_attention(*heads, ~hidden[:, None, None])
    expected = attended.swapaxes(1, 2).reshape(3, 4, 6) @ own["out_proj.weight"].T
    same = tenon.array(x)
    for inputs in ((same, same, same), (x, x.copy(), x.copy())):
        output, weights = layer(*inputs, key_padding_mask=hidden)
        assert_same(output.detach(), expected, rtol=1e-11)
        assert_same(weights.detach().sum(-1), np.ones((3, 4)), rtol=1e-12)


def test_modules_without_variables_pass_their_options_on():
    x = np.random.default_rng(2).standard_normal((2, 3, 4, 4))
    layers = nn.Sequential(nn.MaxPool2d(3, 1, 1), nn.GELU("tanh"), nn.Flatten(), nn.Tanh())
    expected = np.tanh(nn_formulas.gelu(nn_formulas.max_pool2d(x, 3, 1, 1), "tanh")).reshape(2, 48)
    assert_same(layers(x), expected, rtol=1e-10)
    weight, target = np.arange(48.0), np.array([5, 7])
    loss = nn.CrossEntropyLoss(weight, label_smoothing=0.1)
    assert list(loss.state_dict()) == ["weight"]
    wanted = nn_formulas.cross_entropy(expected, target, weight, label_smoothing=0.1)
    assert_same(loss(expected, target), wanted, rtol=1e-12)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_copy_computes_the_same_and_shares_nothing(clone):
    net = Net().eval()
    before, other = net(X).detach(), clone(net)
    assert_same(other(X).detach(), before)
    assert all(type(each) is nn.Parameter and each.requires_grad for each in other.parameters())
    other.load_state_dict({name: each * 0 for name, each in values(net).items()})
    assert_same(net(X).detach(), before)


def test_weights_go_through_a_file(tmp_path):
    net, other = Net(), Net().eval()
    net(X)
    net.eval().save(tmp_path / "net.safetensors")
    other.load(tmp_path / "net.safetensors")
    assert_same(other(X).detach(), net(X).detach())


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"heads.0.weight": None}, ValueError, r"missing 'heads.0.weight' of shape \(2, 4\)"),
        ({"more": np.ones(7)}, ValueError, r"unexpected 'more' of shape \(7,\)"),
        (
            {"heads.0.weight": np.ones((4, 2))},
            ValueError,
            r"0.weight' of shape \(2, 4\), got \(4, 2",
        ),
        ({"heads.0.weight": np.ones((2, 4), int)}, TypeError, "like float32, got int64"),
    ],
)
def test_a_wrong_weight_is_named_and_changes_nothing(changes, error, message):
    net = Net()
    before = values(net)
    state = {name: each for name, each in (values(Net()) | changes).items() if each is not None}
    with pytest.raises(error, match=message):
        net.load_state_dict(state)
    np.testing.assert_equal(values(net), before)


def test_a_load_that_is_not_strict_says_what_it_passed_over():
    layer = nn.Linear(1, 1)
    assert layer.load_state_dict({"bias": [3.0], "other": 1}, strict=False) == (
        ["weight"],
        ["other"],
    )
    assert_same(layer.bias.detach(), np.array([3], "float32"))


def test_to_converts_in_place_so_that_an_optimiser_follows(backend):
    net = Net()
    optimizer = tenon.optim.Adam(net.parameters())
    optimizer.backward_step(net(X).sum())
    before = values(net)
    assert net.to("float64").to(backend) is net
    assert net.gain.grad.dtype == tenon.float64
    for name, each in net.state_dict().items():
        assert_same(each, before[name].astype("int64" if "num" in name else "float64"))
    optimizer.backward_step(net(X).sum())
    assert not np.array_equal(values(net)["gain"], before["gain"])
    with tenon.use("reference"):
        assert net(X).backend_type == backend


def test_to_keeps_complex_variables_complex():
    net = Net()
    net.register_buffer("turns", tenon.array([1j], dtype="complex64"))
    assert_same(net.double().turns, np.array([1j]))
    assert_same(net.half().turns, np.array([1j], "complex64"))


def test_to_spoils_no_earlier_graph_or_view_unnoticed(backend):
    layer = nn.Linear(3, 1).to(backend)
    first, second, row = layer(X).sum(), layer(X).sum(), layer.weight[0]
    layer.to(backend, "float32")
    first.backward()
    assert layer.bias.grad.item() == len(X)
    layer.zero_grad(set_to_none=False)
    assert layer.bias.grad.item() == 0
    layer.double()
    for stale in (second, row.sum()):
        with pytest.raises(tenon.GradientError, match="converted"):
            stale.backward()


def test_to_converts_the_gradient_of_a_frozen_parameter():
    layer = nn.Linear(3, 1)
    layer(X).sum().backward()
    layer.requires_grad_(False).double()
    assert not layer.bias.requires_grad
    assert_same(layer.bias.grad, np.array([len(X)], "float64"))


def test_cuda_if_available_names_a_device_that_works():
    assert nn.cuda_if_available(99) == "cpu"
    layer = nn.Linear(3, 2, device=nn.cuda_if_available())
    assert layer(X).device == nn.cuda_if_available()


def test_a_weights_name_that_is_not_unicode_is_refused():
    with pytest.raises(UnicodeEncodeError):
        nn.Linear(1, 1).load_state_dict({"\ud800": [1.0]}, strict=False)
