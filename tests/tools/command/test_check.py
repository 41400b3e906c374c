"""`tenon check` passes honest plugins, and fails each wrong one for its own reason."""

import json
import re
import shlex
import shutil

import pytest

ABS = ["--op", "abs", "--dtype", "float64"]
TINY_ABS = ["--case", "abs/float64/5"]
MEAN = ["--op", "mean", "--dtype", "float32"]


def faulty(tenon, variant="host"):
    return str(tenon.tree / "tests" / "faulty" / f"{variant}.so")


def double(tenon, name):
    return str(tenon.tree / "tests" / "doubles" / name / f"{name}.so")


def check_fault(tenon, fault, selection=ABS, variant="host", status=1):
    plugin = faulty(tenon, variant)
    return tenon.json("check", plugin, "--param", f"fault={fault}", *selection, status=status)


# The fault, the plugin's memory, what is run, and patterns for the case and for the reason.
FAULTS = [
    ("one_ulp", "host", ABS, r"abs \[float64 \(\) ", r"expected .*with the map kernel hidden"),
    ("negative_zero", "host", ABS, r"\((1, 1|1,)\) dense", r"expected 0, got -0"),
    ("flush", "host", ABS, r"\((1, 1|1,|)\) ", r"expected \S+e-3\d\d, got 0"),
    ("nan", "host", ABS, r"\((1, 1|1,)\) dense", r"expected nan, got 0"),
    ("float32", "host", ["--op", "abs"], r"abs \[float32", r"element 0: expected"),
    ("tail", "host", ABS, r"\((9,|3, 3|1, 9)\) dense", r"element 8: expected"),
    ("negative_stride", "host", ABS, r"\((2,|1, 2|2, 1)\) reversed", r"element 0: expected"),
    ("zero_stride", "host", ABS, r"\((1, 2|2, 1|2,)\) repeated", r"element 1: expected"),
    ("offset", "host", ABS, r"\((1, 1|1,)\) (offset|padded)", r"element 0: expected"),
    ("running_sum", "host", MEAN, r"mean over", r"element \d+: expected"),
    ("overrun", "host", ABS, r"\(\) ", r"abs kernel wrote outside its output, 8 bytes from"),
    ("overrun", "queued", ABS, r"\(\) ", r"abs kernel wrote outside its output, 8 bytes from"),
    ("underrun", "host", ABS, r"\(\) ", r"abs kernel wrote outside its output, -8 bytes from"),
    ("fills_gaps", "host", ["--op", "assign"], r"\(2,\) stepped", r"copy kernel wrote outside"),
    ("changes_input", "host", ABS, r"^abs", r"abs kernel changed an input"),
    ("changes_input", "queued", ABS, r"^abs", r"abs kernel changed an input"),
    ("leak", "host", ABS, r"^abs", r"it leaks"),
    ("device_leak", "queued", ABS, r"^abs", r"it leaks: memory grew by about 256 bytes"),
    ("declines_late", "host", ABS, r"\(3, 11\)", r"supports took a call .* declined: not today"),
    ("fickle", "host", ABS, r"^abs", r"supports gave two answers"),
    ("writes_and_declines", "host", ABS, r"^abs", r"wrote to its output and then declined"),
    ("race", "host", MEAN, r"mean on several threads at once", r"element 0: expected"),
    ("fails", "host", ABS, r"^abs", r"abs kernel failed with status 2: out of order"),
    ("lost", "queued", ABS, r"^abs", r"abs kernel failed with status 4"),
    ("logs_error", "host", ABS, r"^abs", r"logged an error: faulty: a barrier is missing"),
    ("crash", "host", ABS, r"abs \[float64 \(3, 11\)", r"it crashed \(Abort"),
    ("exit", "host", ABS, r"abs \[float64 \(3, 11\)", r"it exited"),
    ("hang", "host", [*ABS, "--timeout", "2"], r"abs \[float64 \(3, 11\)", r"it hung for 2 s"),
    ("crash_on_close", "host", ABS, r"closing the plugin", r"it crashed"),
    ("misaligned", "host", ABS, r"memory", r"not aligned to 64"),
    ("dirty_zeros", "queued", ABS, r"memory", r"zeros gave memory that is not zero"),
    ("late_source", "queued", ABS, r"memory", r"array read its source after it had returned"),
    ("early_release", "queued", ABS, r"^abs", r"got 0.*passed when each kernel ran alone"),
    ("out_of_order", "queued", ABS, r"^abs", r"element 0: expected"),
    (
        "logs_on_open",
        "host",
        ABS,
        r"opening the plugin",
        r"logged an error: .*a feature is missing",
    ),
    ("asarray_copies", "queued", ABS, r"sharing", r"asarray made a copy"),
    ("frees_adopted", "queued", ABS, r"sharing", r"release freed memory that asarray had adopted"),
    ("counts_adopted", "queued", ABS, r"sharing", r"releasing adopted memory lowered bytes_in_use"),
    ("ignores_event", "queued", ABS, r"sharing", r"wait_event did not hold a queue back"),
    ("no_hand_over", "queued", ABS, r"sharing", r"hand_over did not hold a queue back"),
    ("no_take_over", "queued", ABS, r"sharing", r"take_over did not hold a queue back"),
]

# The op, and patterns for the case and for the reason.
FAULTY_OPS = [
    ("overruns", r"\(1,\) dense", r"named kernel wrote outside its output"),
    ("changes_input", r"\(1,\) dense", r"named kernel changed an input"),
    ("skips_last", r"\(1,\) dense", r"element 0: expected 0, got .* compared with itself"),
    ("unsteady", r"\(1,\) dense", r"element 0: expected .* compared with itself"),
    ("ignores_strides", r"2,?\) (rev|step|rep)", r"element 1: expected .* compared with itself"),
    ("trusts_shapes", r"\(2,\) dense\] \[float64 \(1?,?\)", r"element 1: .* compared with itself"),
    ("trusts_dtypes", r"float64 .* \[float32", r"element \d: .* compared with itself"),
    ("fickle_shape", r"\(1,\)", r"its shape rule gave two answers"),
    ("negative_shape", r"\(1,\)", r"its shape rule gave a negative length"),
    ("silent_shape", r"\(\)", r"its shape rule refused without a reason"),
]

# The op, the fault, and a pattern for the reason.
FAULTY_LINALG = [
    ("lu", "pivots_from_one", r"a pivot is not among the remaining rows"),
    ("lu", "single_precision", r"element \d+: expected"),
    ("qr", "long_q", r"q's columns are not orthonormal"),
    ("qr", "single_precision", r"element \d+: expected"),
    ("eigh", "descending", r"element 0: expected"),
    ("eigh", "other_vectors", r"a v is not v diag\(w\)"),
    ("eigh", "no_info", r"expected the error"),
    ("eig", "long_vectors", r"v's columns do not have length 1"),
    ("svd", "one_sign", r"u diag\(s\) vh is not a"),
    ("conv_transpose", "no_padding", r"element \d+: expected"),
]


def assert_fails_twice(tenon, report, case, reason):
    first = report["failures"][0]
    again = tenon.json(*shlex.split(first["command"])[1:], status=1)["failures"][0]
    for failure in (first, again):
        assert re.search(case, failure["case"])
        assert re.search(reason, failure["reason"])
    assert again["case"] == first["case"]


@pytest.mark.parametrize("row", FAULTS, ids=[f"{row[0]}-{row[1]}" for row in FAULTS])
def test_a_wrong_plugin_fails_for_its_reason_and_the_command_repeats_that(tenon, row):
    fault, variant, selection, case, reason = row
    assert_fails_twice(tenon, check_fault(tenon, fault, selection, variant), case, reason)


@pytest.mark.parametrize(("op", "case", "reason"), FAULTY_OPS, ids=[row[0] for row in FAULTY_OPS])
def test_a_wrong_op_of_a_plugins_own_fails_for_its_reason(tenon, op, case, reason):
    selection = ["--op", f"named:{op}", "--dtype", "float64"]
    report = tenon.json("check", faulty(tenon, "ops"), *selection, status=1)
    assert_fails_twice(tenon, report, case, reason)


@pytest.mark.usefixtures("cpu_tbb")
@pytest.mark.parametrize(("op", "fault", "reason"), FAULTY_LINALG)
def test_a_wrong_decomposition_or_convolution_fails_for_its_reason(tenon, op, fault, reason):
    report = check_fault(tenon, fault, [f"--op={op}", "--dtype=float64"], "linalg")
    assert re.search(reason, report["failures"][0]["reason"])


@pytest.mark.usefixtures("cpu_tbb")
def test_the_signs_and_the_order_that_the_contract_leaves_open_may_differ(tenon):
    selection = ["--dtype=float64", "--op=qr", "--op=eigh", "--op=eig", "--op=svd"]
    kernels = check_fault(tenon, "other_choices", selection, "linalg", status=0)["kernels"]
    assert all(kernels[op] > 0 for op in ("qr", "eigh", "eig", "svd"))


def test_a_right_op_of_a_plugins_own_passes_and_one_that_declines_does_not(tenon):
    plugin = faulty(tenon, "ops")
    cells = tenon.json("check", plugin, "--op=named:right", "--op=named:declines")["ops"]
    assert [cell["passed"] for cell in cells["named:right"].values()] == [10, 10]
    assert [cell["passed"] for cell in cells["named:declines"].values()] == [0, 0]
    assert [cell["fell_back"] for cell in cells["named:declines"].values()] == [10, 10]
    assert "has no op called 'absent'" in tenon.error("check", plugin, "--op=named:absent")


@pytest.mark.parametrize("selection", [[], ["--op=named"]])
def test_an_op_that_needs_an_attribute_is_checked(tenon, selection):
    report = tenon.json("check", double(tenon, "named"), *selection)
    assert (
        report["kernels"]["named"] == report["ops"]["named:scaled_outer"]["float64"]["passed"] > 0
    )


@pytest.mark.parametrize("variant", ["host", "queued"])
def test_without_a_fault_the_same_plugin_passes_on_every_kernel(tenon, variant):
    report = tenon.json("check", faulty(tenon, variant))
    assert report["success"]
    assert report["unchecked"] == []
    assert set(report["kernels"]) == {"abs", "copy", "map", "mean"}
    assert all(report["kernels"].values())


def test_denormals_may_be_flushed_only_by_leave_and_that_hides_no_other_fault(tenon):
    allowed = [*ABS, "--param", "allow_flush_denormals=true"]
    assert check_fault(tenon, "flush", allowed, status=0)["total"]["passed"] > 0
    assert check_fault(tenon, "negative_zero", allowed)["total"]["failed"] > 0


def test_a_fault_in_one_dtype_fails_only_that_cell(tenon):
    cells = check_fault(tenon, "float32", ["--op", "abs"])["ops"]["abs"]
    assert cells["float32"]["failed"] > 0
    assert cells["float64"]["failed"] == 0 < cells["float64"]["passed"]


def test_a_plugin_that_declines_everything_has_passed_nothing(tenon):
    report = check_fault(tenon, "declines_all", [])
    assert report["total"]["passed"] == report["total"]["failed"] == 0
    assert report["total"]["fell_back"] > 0
    assert not report["success"]


def test_a_kernel_may_decline_on_seeing_the_data(tenon):
    report = check_fault(tenon, "declines_negatives", status=0)
    assert report["fallbacks"]["faulty declined: it is negative"] > 0


def test_one_kernel_with_default_capabilities_is_checked_for_that_alone(tenon):
    report = tenon.json("check", double(tenon, "tiny"))
    assert {op: list(cells) for op, cells in report["ops"].items()} == {"abs": ["float64"]}
    assert report["kernels"] == {"abs": report["total"]["passed"]}
    assert report["total"]["needed_no_kernel"] > 0


def test_the_kernels_that_the_host_could_lower_are_reached(tenon):
    kernels = tenon.json("check", double(tenon, "protocol"))["kernels"]
    assert set(kernels) == {"copy", "concatenate", "stack", "mean", "fftfreq", "reduce"}
    assert all(kernels.values())


@pytest.mark.usefixtures("cpu_tbb")
@pytest.mark.parametrize(
    "declared",
    [
        '"software": true',
        '"strided": false, "alignment": 256, "max_buffer_bytes": 65536',
        '"map": {"ops": ["add", "negative"], "max_instructions": 4, "max_inputs": 2}',
    ],
)
def test_a_device_with_its_own_memory_passes_and_its_refusals_are_counted(tenon, declared):
    ops = [f"--op={op}" for op in ("add", "chain", "fft", "put", "solve", "einsum")]
    plugin = [double(tenon, "remote"), "--param", f"declare='{declared}'"]
    report = tenon.json("check", *plugin, "--dtype", "complex64", *ops)
    assert all(cells["complex64"]["passed"] > 0 for cells in report["ops"].values())
    assert any("odd length" in reason for reason in report["fallbacks"])
    assert report["kernels"]["einsum"] == 0


@pytest.mark.parametrize(
    ("example", "ops"),
    [("eigen", ["matmul", "einsum"]), ("queued", ["add", "sqrt", "stack", "sum"])],
)
def test_the_example_plugins_pass(tenon, example, ops):
    plugin = tenon.tree / "examples" / "plugins" / f"{example}.so"
    if not plugin.exists():
        pytest.skip("the examples were not built")
    report = tenon.json("check", plugin, *(f"--op={op}" for op in ops))
    assert all(report["ops"][op]["float64"]["passed"] > 0 for op in ops)
    assert any("the order of events" in what for what in report["unchecked"]) == (
        example == "queued"
    )


def test_a_plugin_is_found_by_name_by_device_or_as_the_default(tenon, tmp_path, monkeypatch):
    shutil.copy(faulty(tenon, "queued"), tmp_path)
    monkeypatch.setenv("TENON_PLUGIN_PATH", str(tmp_path))
    for arguments in (["faulty"], ["faulty:0"], ["--backend", "faulty"], ["queued.so"]):
        assert tenon.json("check", *arguments, *TINY_ABS)["device"] == "faulty:0"
    assert "no device 1" in tenon.error("check", "faulty:1")
    shutil.copy(double(tenon, "tiny"), tmp_path)
    assert tenon.json("check")["backend"] == "tiny"


def test_a_name_whose_file_was_skipped_gets_the_reason(tenon, tmp_path, monkeypatch):
    (tmp_path / "mine.so").touch()
    monkeypatch.setenv("TENON_PLUGIN_PATH", str(tmp_path))
    message = tenon.error("check", "Mine", "--param", "its_own=1")
    assert "mine is unavailable: the file is empty" in message


def test_the_text_has_the_table_and_a_failure_and_progress_goes_elsewhere(tenon):
    process = tenon("check", faulty(tenon), "--param", "fault=float32", "--op", "abs", status=1)
    assert re.search(r"op +f32 +f64\nabs +FAIL +\d+\*\n", process.out)
    assert re.search(r"repeat: \S*tenon'? check .* --case abs/float32/\d+\n", process.out)
    assert process.out.splitlines()[-1].startswith("FAILED: ")
    assert "[2/2] abs/float64" in process.err


def test_what_a_plugin_prints_stays_out_of_the_report(tenon):
    process = tenon("check", faulty(tenon), "--param", "fault=prints", *ABS, "--json")
    assert json.loads(process.out)["success"]
    assert "chatter" in process.err


def test_shards_together_run_each_case_once(tenon):
    plugin = [faulty(tenon), "--op=abs", "--op=copy", "--op=stack"]
    whole = tenon.json("check", *plugin)["ops"]
    parts = [tenon.json("check", *plugin, "--shard", f"{i}/3")["ops"] for i in (1, 2, 3)]

    def cells(ops):
        return [(op, dtype, str(tally)) for op in ops for dtype, tally in ops[op].items()]

    assert sorted(cell for part in parts for cell in cells(part)) == sorted(cells(whole))


def test_a_failure_in_a_shard_is_repeated_without_it(tenon):
    failure = check_fault(tenon, "nan", ["--op", "abs", "--shard", "2/2"])["failures"][0]
    again = tenon.json(*shlex.split(failure["command"])[1:], status=1)["failures"][0]
    assert failure["dtype"] == "float64"
    assert again["case"] == failure["case"]


def test_a_misspelt_capability_is_reported(tenon):
    process = tenon("check", faulty(tenon), "--param", "fault=misspells", *TINY_ABS)
    assert re.findall("Not checked: (.*) in the capabilities", process.out) == [
        '"flaot32" under "dtypes"',
        '"double" under "mean"',
        '"sine" under "ops"',
    ]


def test_a_file_may_look_like_a_flag(tenon):
    shutil.copy(faulty(tenon), "-x.so")
    assert "PASSED" in tenon("check", *TINY_ABS, "--", "-x.so").out


def test_the_timeout_of_a_case_does_not_limit_opening(tenon):
    assert check_fault(tenon, "slow_open", [*TINY_ABS, "--timeout", "1"], status=0)["success"]


def test_the_seed_decides_the_cases(tenon):
    def reason(seed):
        report = check_fault(tenon, "float32", ["--op", "abs", "--seed", seed])
        return report["failures"][0]["reason"]

    assert reason("1") == reason("1") != reason("2")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--op", "sine"], 2, "unknown op 'sine'"),
        (["--dtype", "float"], 2, "unknown dtype 'float'"),
        (["--dtype", "named:x"], 2, "unknown dtype 'named:x'"),
        (["--case", "sin/int8/3"], 2, "unknown case 'sin/int8'"),
        (["--param", "isa"], 2, "expected --param KEY=VALUE"),
        (["--timeout", "0"], 2, "expected a timeout of 1 or more"),
        *((["--shard", s], 2, "expected --shard I/N") for s in ("0/2", "3/2", "1", "1/2x", "/")),
        (["reference"], 1, "expected a plugin, got reference"),
        (["nobody"], 1, "check: plugins.backend.name: unknown backend"),
        (["absent.so"], 1, "there is no such file"),
        (["text.so"], 1, "text.so is not a usable plugin"),
    ],
)
def test_a_wrong_request_is_refused_with_its_cause(tenon, tmp_path, arguments, status, message):
    (tmp_path / "text.so").write_text("not a library")
    assert message in tenon.error("check", *arguments, status=status)
