"""Finding the machine's GPUs, and checking each."""

import json
import platform
import re
import shutil
from collections.abc import Sequence
from typing import Any

from gpu_check.command import CheckError, Tenon
from gpu_check.report import Report
from gpu_check.speed import time_device

BACKENDS = ("cuda", "vulkan-compute")
FACTS = ("name", "compute_capability", "driver", "memory_bytes", "libraries")


def run_check(
    report: Report, tenon: Tenon, device: str, arguments: Sequence[str], *, has_every_op: bool
) -> None:
    result = tenon.json(*arguments)
    total = result["total"]
    report.add(
        f"`tenon check`: {total['passed']} passed, {total['failed']} failed, "
        f"{total['fell_back']} fell back."
    )
    report.add_list(f"{one['reason']}; repeat: `{one['command']}`" for one in result["failures"])
    if not result["success"]:
        report.failures.append(f"{device}: `tenon check` failed")
    if has_every_op and total["fell_back"]:
        report.add_list(f"fell back: {reason}" for reason in result["fallbacks"])
        report.failures.append(f"{device}: {total['fell_back']} cases did not run on it")


def run_sanitizer(report: Report, tenon: Tenon, device: str, arguments: Sequence[str]) -> None:
    """Only the tool's findings count here: its own memory would look like a leak to the check."""
    sanitizer = shutil.which("compute-sanitizer") or shutil.which(
        "/usr/local/cuda/bin/compute-sanitizer"
    )
    if sanitizer is None:
        report.add("compute-sanitizer is not installed, so the kernels ran without it.")
        return
    # The plugin expects some calls to fail, and checks the others itself.
    options = ["--tool", "memcheck", "--target-processes", "all", "--report-api-errors", "no"]
    output = tenon.capture([sanitizer, *options, tenon.program, *arguments]).stdout
    errors = [int(count) for count in re.findall(r"ERROR SUMMARY: (\d+) error", output)]
    findings = [line for line in output.splitlines() if line.startswith("=========")]
    report.add("Under compute-sanitizer:")
    report.add("\n".join(["```", *(findings[:100] or output.splitlines()[-20:]), "```"]))
    # It also reports no errors in a program that has crashed, or never started.
    has_run = re.search(r"ED: [1-9]\d* passed.*needed no kernel\.$", output, re.MULTILINE)
    if any(errors) or not errors or not has_run:
        outcome = f"found {sum(errors)} errors" if any(errors) else "did not finish"
        report.failures.append(f"{device}: compute-sanitizer {outcome}")


def examine_device(
    report: Report, tenon: Tenon, plugin: Any, device: Any, selection: Sequence[str]
) -> None:
    name, capabilities = device["name"], device["capabilities"]
    report.add(f"## {name}")
    report.add_list(
        f"{key}: {json.dumps(capabilities[key])}" for key in FACTS if key in capabilities
    )
    for library, state in capabilities.get("libraries", {}).items():
        if state.startswith("missing"):
            report.gaps.append(f"{name}: {library} is missing")
    index = name.rpartition(":")[2]
    arguments = ["check", plugin["path"], "--param", f"device={index}", "--timeout", "600"]
    is_cuda = plugin["name"] == "cuda"
    run_check(report, tenon, name, [*arguments, *selection], has_every_op=is_cuda)
    if capabilities["software"]:
        report.gaps.append(f"{name}: it is no GPU, so nothing was timed")
        return
    if is_cuda:
        run_sanitizer(report, tenon, name, [*arguments, *selection])
    time_device(report, tenon, name, capabilities, has_targets=is_cuda)


def usual_devices(plugin: Any) -> list[Any]:
    """Vulkan's software driver is on many machines, and is checked only on request."""
    devices = plugin["devices"] if plugin["status"] == "ready" else []
    if plugin["name"] != "cuda":
        devices = [device for device in devices if not device["capabilities"]["software"]]
    return devices[:1]


def examine_machine(tenon: Tenon, wanted: Sequence[str] | None, selection: Sequence[str]) -> Report:
    report = Report()
    report.add(f"{tenon.version} on {platform.platform()}.")
    if selection:
        report.gaps.append(f"only a part of `tenon check` ran: {' '.join(selection)}")
    found = []
    for plugin in tenon.json("info")["plugins"]:
        if plugin["name"] not in BACKENDS:
            continue
        named = [device for device in plugin["devices"] if device["name"] in (wanted or ())]
        devices = named if wanted else usual_devices(plugin)
        if not devices and not (wanted and plugin["status"] == "ready"):
            report.add(f"{plugin['name']} was not checked: {plugin['reason'] or 'it has no GPU'}.")
        for device in devices:
            found.append(device["name"])
            try:
                examine_device(report, tenon, plugin, device, selection)
            except CheckError as error:
                report.failures.append(f"{device['name']}: {error}")
    report.failures += [f"there is no {name}" for name in wanted or () if name not in found]
    if not found and not wanted:
        report.failures.append("no GPU was found")
    return report
