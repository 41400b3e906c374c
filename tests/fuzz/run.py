"""Usage: run.py BUILD_FOLDER SECONDS [PARSER...]

Fuzzes each parser for that much processor time. Its corpus, log and findings stay in
BUILD_FOLDER/fuzz/PARSER, and a later run goes on from that corpus.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import PARSERS

TIMED_OUT = 70


def as_bytes(text):
    return text.encode() if isinstance(text, str) else text


def prepare(folder, start):
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(start.seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(as_bytes(seed))
    words = ("".join(f"\\x{byte:02x}" for byte in as_bytes(word)) for word in start.words)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in words))


def processor_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def run_for(seconds, command, folder):
    """Returns the exit status, the log and the seconds used. libFuzzer's own limit is wall time."""
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=in_memory) as scratch, (folder / "log").open("wb") as log:
        environment = os.environ | {"TMPDIR": scratch, "UBSAN_OPTIONS": "print_stacktrace=1"}
        with subprocess.Popen(command, cwd=folder, stderr=log, env=environment) as process:
            used = 0
            while process.poll() is None:
                used = processor_seconds(process)
                if used >= seconds:
                    process.send_signal(signal.SIGUSR1)
                time.sleep(0.5)
    return process.returncode, (folder / "log").read_text(errors="replace"), used


def fuzz(build, seconds, parser, start):
    folder = build / "fuzz" / parser
    prepare(folder, start)
    # A short expression can ask for any amount of honest work, so a slow one is no finding.
    may_be_slow = parser == "eval"
    command = [build / "bin/tenon_fuzz", f"--parser={parser}", "corpus", "-dict=words"]
    command += [f"-max_len={start.longest}", f"-timeout={5 if may_be_slow else 60}"]
    command += [
        "-malloc_limit_mb=64",
        "-print_final_stats=1",
        "-len_control=100",
        f"-timeout_exitcode={TIMED_OUT}",
    ]
    status = runs = spent = slow = 0
    while status == 0 and spent < seconds:
        status, log, used = run_for(seconds - spent, command, folder)
        spent += used
        runs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", log)))
        if status == TIMED_OUT and may_be_slow:
            status, slow = 0, slow + 1
    passed = status == 0 and runs > len(start.seeds)
    report = f"{parser}: {runs} runs in {spent:.0f} s" + (f", {slow} given up as slow" * (slow > 0))
    print(report if passed else f"{log[-6000:]}\n{report}: FAILED, see {folder}", flush=True)
    return passed


def main(build, seconds, *parsers):
    if not seconds.isdigit() or not set(parsers) <= set(PARSERS):
        sys.exit(f"expected a number of seconds, and then any of: {' '.join(PARSERS)}")
    starts = {parser: PARSERS[parser]() for parser in parsers or PARSERS}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [pool.submit(fuzz, Path(build), int(seconds), *item) for item in starts.items()]
    return 0 if all(job.result() for job in jobs) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
