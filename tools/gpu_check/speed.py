"""`tenon bench` beside CuPy and PyTorch, and the targets."""

import json
import os
from typing import Any

from gpu_check.command import CheckError, Tenon, run_part
from gpu_check.report import Report

PEERS = {"cupy": "CuPy", "torch": "PyTorch"}
SHARE_OF_BANDWIDTH = 0.85
LARGEST_ARRAY_BYTES = 512 << 20

# The least that a peer's time over Tenon's may be.
TARGETS = dict.fromkeys(("axpy", "pipeline", "transcendental", "mean0", "sde"), 2.0)
TARGETS |= dict.fromkeys(("matmul", "fft", "cholesky", "cholesky_batch"), 1 / 1.05)


def time_peers(report: Report, device: str, results: list[Any]) -> dict[str, dict[str, float]]:
    """Milliseconds by peer and workload."""
    inputs = {one["workload"]: one["inputs"] for one in results if one["workload"] in TARGETS}
    times = {}
    for module, title in PEERS.items():
        arguments = [module, device.rpartition(":")[2], json.dumps(inputs)]
        try:
            answer = run_part("peers", arguments, os.environ)
        except CheckError as error:
            answer = {"problem": str(error)}
        if "problem" in answer:
            report.gaps.append(f"{device}: not compared with {title}: {answer['problem']}")
        else:
            times[f"{title} {answer['version']}"] = answer["milliseconds"]
    return times


def judge_workload(
    report: Report, device: str, result: Any, peers: dict[str, dict[str, float]]
) -> list[str]:
    """Its row of the table."""
    workload, own = result["workload"], result["milliseconds"]
    if own is None:
        report.failures.append(f"{device}: {workload}: {result['fallback'] or result['error']}")
    row = [f"`{workload}`", f"{own:.4g}" if own else "failed"]
    for peer, times in peers.items():
        if not own or workload not in times:
            row.append("")
            continue
        ratio, target = times[workload] / own, TARGETS[workload]
        word = "met" if ratio >= target else "MISSED"
        row.append(f"{times[workload]:.4g}; {ratio:.2f} for a target of {target:.2f}, {word}")
        if ratio < target:
            report.failures.append(
                f"{device}: {workload} has {ratio:.2f} times the speed of {peer}, not {target:.2f}"
            )
    return row


def judge_bandwidth(report: Report, device: str, rate: float, peak: float) -> None:
    text = f"`add` on arrays beyond the caches moves {rate / 1e9:.0f} GB/s"
    if not peak:
        report.add(f"{text}.")
        report.gaps.append(f"{device}: the driver gives no memory bandwidth to judge by")
        return
    text += f", {rate / peak:.1%} of the memory's {peak / 1e9:.0f} GB/s"
    report.add(f"{text}. The target is {SHARE_OF_BANDWIDTH:.0%}.")
    if rate < SHARE_OF_BANDWIDTH * peak:
        report.failures.append(f"{device}: {text}")


def time_device(
    report: Report, tenon: Tenon, device: str, capabilities: Any, *, has_targets: bool
) -> None:
    bench = tenon.json("bench", "--backend", device)
    peers = time_peers(report, device, bench["results"]) if has_targets else {}
    report.add("Best times in milliseconds. A ratio over 1 means that Tenon is faster.")
    rows = [judge_workload(report, device, result, peers) for result in bench["results"]]
    report.add_table(["workload", "Tenon", *peers], rows)
    overheads = bench["backends"][0]["overheads"] or {}
    report.add_list(f"{key.replace('_', ' ')}: {value:.4g}" for key, value in overheads.items())
    if has_targets:
        size = min(LARGEST_ARRAY_BYTES, capabilities["memory_bytes"] // 8)
        rate = run_part("bandwidth", [str(tenon.tree), device, str(size)], tenon.environment)
        judge_bandwidth(report, device, rate, capabilities["memory_bytes_per_second"])
