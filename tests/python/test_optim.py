"""Optimisers, schedules, clipping and checkpoints."""

import numpy as np
import pytest
from agreement import assert_same

import tenon
from tenon import nn, optim
from tenon.nn import functional as F


def with_gradient(value, gradient):
    parameter = nn.Parameter(np.array(value))
    parameter.grad = tenon.array(gradient)
    return parameter


@pytest.mark.every_backend
def test_adam_corrects_its_bias_and_adamw_decays_before_the_step():
    first, second = with_gradient(1.0, 0.5), with_gradient(2.0, 0.5)
    optim.Adam([first], lr=0.1).step()
    optim.AdamW([second], lr=0.1, weight_decay=0.5).step()
    assert (first.item(), second.item()) == pytest.approx((0.9, 1.8), abs=1e-8)


def sgd(x, slope, lr, momentum=0, dampening=0, weight_decay=0, nesterov=False):
    velocity = None
    while True:
        g = slope(x) + weight_decay * x
        velocity = g if velocity is None else momentum * velocity + (1 - dampening) * g
        x = x - lr * (g + momentum * velocity if nesterov else velocity)
        yield x


def adam(x, slope, lr, betas=(0.9, 0.999), eps=1e-8, weight_decay=0, shrinks=0):
    m = v = 0
    for t in range(1, 100):
        g = slope(x) + weight_decay * x
        m, v = betas[0] * m + (1 - betas[0]) * g, betas[1] * v + (1 - betas[1]) * g * g
        change = m / (1 - betas[0] ** t) / (np.sqrt(v / (1 - betas[1] ** t)) + eps)
        x = x * (1 - lr * shrinks) - lr * change
        yield x


def adamw(x, slope, weight_decay=0.01, **options):
    return adam(x, slope, shrinks=weight_decay, **options)


@pytest.mark.parametrize("size", [3, 5000])
@pytest.mark.parametrize(
    ("kind", "formula", "options"),
    [
        (optim.SGD, sgd, {}),
        (optim.SGD, sgd, {"momentum": 0.9, "dampening": 0.2, "weight_decay": 0.1}),
        (optim.SGD, sgd, {"momentum": 0.8, "nesterov": True, "weight_decay": 0.1}),
        (optim.Adam, adam, {"betas": (0.7, 0.9), "eps": 1e-3, "weight_decay": 0.1}),
        (optim.AdamW, adamw, {}),
    ],
)
def test_steps_follow_the_formula(kind, formula, options, size):
    start = np.random.default_rng(0).standard_normal(size)
    x = nn.Parameter(start)
    optimizer = kind([x], lr=0.05, **options)
    for _, expected in zip(range(5), formula(start, np.cos, lr=0.05, **options), strict=False):
        optimizer.backward_step(tenon.sin(x).sum())
        assert_same(x.detach(), expected, rtol=1e-12, atol=1e-14)


def test_adam_takes_a_complex_number_as_two_real_ones():
    z = with_gradient(1 + 1j, 5 - 0.1j)
    optim.Adam([z], lr=0.1).step()
    assert z.item() == pytest.approx(0.9 + 1.1j, abs=1e-7)


def test_groups_have_their_own_settings_and_a_parameter_without_a_gradient_stays():
    a, b, idle = with_gradient(1.0, 1.0), with_gradient(1.0, 1.0), nn.Parameter(1.0)
    groups = [{"params": [a, idle], "weight_decay": 1}, {"params": b, "lr": 0.5, "name": "b"}]
    optimizer = optim.SGD(groups, lr=0.1)
    optimizer.param_groups[0]["lr"] *= 2
    optimizer.step()
    assert [each.item() for each in (a, b, idle)] == pytest.approx([0.6, 0.5, 1])
    optimizer.zero_grad(set_to_none=False)
    assert a.grad.item() == 0
    optimizer.zero_grad()
    assert a.grad is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: optim.SGD([]), "expected parameters, got none"),
        (lambda x: optim.SGD([x, x]), "is given twice"),
        (lambda x: optim.SGD([x * 2]), "result of a recorded op"),
        (lambda x: optim.SGD([x], lr=-1), "a finite lr of 0 or more, got -1"),
        (lambda x: optim.SGD([x], nesterov=True), "nesterov takes a momentum"),
        (lambda x: optim.Adam([x], betas=(0.9, 1)), "beta2 below 1"),
        (lambda x: optim.Adam([{"params": x, "rate": 1}]), "no setting 'rate'"),
        (lambda x: optim.Adam([{"lr": 1}]), "expected 'params' in a group"),
        (lambda x: optim.SGD([x]).param_groups[0].__setitem__("params", []), "add_param_group"),
        (lambda x: optim.lr_scheduler.StepLR(optim.SGD([x]), 0), "step_size of 1 or more"),
    ],
)
def test_bad_settings_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call(nn.Parameter(1.0))


@pytest.mark.parametrize(("order", "norm"), [(2, 13), (1, 19), ("inf", 12)])
def test_clipping_scales_all_gradients_by_their_joint_norm(order, norm):
    a, b = with_gradient([0.0, 0], [3.0, -4]), with_gradient(0.0, 12.0)
    assert nn.utils.clip_grad_norm_([a, b], 100, order).item() == norm
    assert_same(a.grad, np.array([3.0, -4]))
    nn.utils.clip_grad_norm_([a, b], 1, order)
    assert_same(a.grad, np.array([3, -4]) / norm, rtol=1e-6)
    nn.utils.clip_grad_value_(a, 3.5 / norm)
    assert_same(a.grad, np.array([3, -3.5]) / norm, rtol=1e-6)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda o: optim.lr_scheduler.StepLR(o, 2, 0.5), [4, 4, 2, 2, 1]),
        (lambda o: optim.lr_scheduler.CosineAnnealingLR(o, 3, 2), [4, 3.5, 2.5, 2, 2.5]),
    ],
)
def test_schedules_set_the_rate(make, expected):
    schedule = make(optim.SGD([nn.Parameter(1.0)], lr=4))
    for epoch, rate in enumerate(expected):
        assert (schedule.last_epoch, *schedule.get_last_lr()) == pytest.approx((epoch, rate))
        schedule.step()


class Run:
    """Training in which batch norm, dropout, shuffling and a schedule all have state."""

    def __init__(self, seed, kind=optim.AdamW, width=80, **options):
        nn.manual_seed(seed)
        self.model = nn.Sequential(
            nn.Linear(60, width),
            nn.BatchNorm1d(width),
            nn.Dropout(0.3),
            nn.Linear(width, 1),
            nn.Dropout(0.1, generator=tenon.rng(seed)),
        )
        self.optimizer = kind(self.model.parameters(), lr=0.01 * seed, **options)
        self.schedule = optim.lr_scheduler.CosineAnnealingLR(self.optimizer, 10)
        self.data = tenon.rng(seed + 100)

    def train(self, steps):
        for _ in range(steps):
            x = tenon.randn(self.data, (64, 60), "float32")
            self.optimizer.backward_step(F.mse_loss(self.model(x), x[:, :1]))
            self.schedule.step()
        return self

    def checkpoint(self, function, path, **more):
        parts = (self.model, self.optimizer, self.schedule)
        return function(path, *parts, generators={"data": self.data}, **more)

    def bits(self):
        states = (part.state_dict() for part in (self.model, self.optimizer, self.schedule))
        tensors = [tenon.to_np(each).tobytes() for state in states for each in state.values()]
        return [*tensors, self.data.state, nn.default_generator().state]


@pytest.mark.parametrize("before", [0, 3])
@pytest.mark.parametrize("options", [{}, {"kind": optim.SGD, "momentum": 0.9, "dampening": 0.1}])
def test_a_checkpoint_resumes_bit_for_bit(tmp_path, options, before):
    path = tmp_path / "run.safetensors"
    first = Run(1, **options).train(before)
    first.checkpoint(optim.save_checkpoint, path, notes={"epoch": 3})
    expected = first.train(4).bits()
    second = Run(2, **options).train(1)
    assert second.checkpoint(optim.load_checkpoint, path) == {"epoch": "3"}
    assert second.train(4).bits() == expected
    assert [each.name for each in tmp_path.iterdir()] == [path.name]


def test_parameters_that_share_their_elements_each_keep_their_state(tmp_path):
    def make(slope):
        model = nn.Module()
        model.a = with_gradient(1.0, slope)
        model.b = nn.Parameter(model.a)
        model.b.grad = tenon.array(-slope)
        optimizer = optim.SGD(model.parameters(), momentum=0.5)
        optimizer.step()
        return model, optimizer

    optim.save_checkpoint(tmp_path / "run", *make(3.0))
    model, optimizer = make(5.0)
    optim.load_checkpoint(tmp_path / "run", model, optimizer)
    state = optimizer.state_dict()
    assert [state[f"state.#{k}.momentum_buffer"].item() for k in (0, 1)] == [3, -3]
    with pytest.raises(TypeError, match="Module for 'model', got SGD"):
        optim.load_checkpoint(tmp_path / "run", optimizer, model)


def test_a_closure_is_recorded_under_no_grad():
    x = nn.Parameter(1.0)
    with tenon.no_grad():
        optim.SGD([x], lr=0.25).step(lambda: (x * x).backward())
    assert x.item() == 0.5


def truncated(path):
    path.write_bytes(path.read_bytes()[:-5])


def edited(old, new):
    return lambda path: path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    ("options", "spoil", "error", "message"),
    [
        ({}, truncated, OSError, "run.safetensors"),
        ({}, lambda path: Run(1).model.save(path), OSError, "not a checkpoint"),
        ({}, edited(b'checkpoint":"1"', b'checkpoint":"2"'), OSError, "format 1, got 2"),
        ({}, edited(b"generator.data", b"generator.else"), ValueError, "missing 'generator.data'"),
        ({}, edited(b"3.bias.exp_avg_sq", b"3.bias.exp_avg_xx"), ValueError, "bias.exp_avg_sq'"),
        ({"width": 9}, None, ValueError, r"'0.weight' of shape \(9, 60\), got \(80, 60\)"),
        ({"kind": optim.Adam}, None, ValueError, "expected the optimiser Adam, got AdamW"),
    ],
)
def test_a_wrong_checkpoint_is_an_error_that_changes_nothing(
    tmp_path, options, spoil, error, message
):
    path = tmp_path / "run.safetensors"
    Run(1).train(2).checkpoint(optim.save_checkpoint, path)
    if spoil:
        spoil(path)
    run = Run(2, **options).train(1)
    before = run.bits()
    with pytest.raises(error, match=message):
        run.checkpoint(optim.load_checkpoint, path)
    assert run.bits() == before


def test_a_parameter_that_is_frozen_after_the_pass_is_still_stepped():
    parameter = with_gradient(1.0, 0.5).requires_grad_(False)
    optimizer = optim.SGD([parameter], lr=1)
    optimizer.step()
    optimizer.zero_grad()
    optimizer.step()
    assert (parameter.item(), parameter.grad) == (0.5, None)


def test_a_rule_or_a_schedule_of_ones_own_is_refused_with_advice():
    parameters = [with_gradient(1.0, 0.5)]
    with pytest.raises(TypeError, match=r"Lion: expected SGD.*no_grad"):
        type("Lion", (optim.Optimizer,), {})(parameters, {"lr": 1})
    with pytest.raises(TypeError, match=r"Warm: expected StepLR.*'lr'"):
        type("Warm", (optim.lr_scheduler.LRScheduler,), {})(optim.SGD(parameters))
