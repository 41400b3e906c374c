"""Times cpu-tbb beside NumPy, PyTorch, JAX and Numba, and beside the machine's limits.

docs/performance.md has the method. Linux only.
"""

import argparse
import sys
from pathlib import Path

from peers import chart, report
from peers.contest import Contest, ContestError
from peers.libraries import PEERS
from peers.workloads import workloads

ROOT = Path(__file__).resolve().parents[2]


def parse_options() -> argparse.Namespace:
    known = list(workloads())
    parser = argparse.ArgumentParser("tools/bench-peers", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"by default all: {'  '.join(known)}")
    add("--without", action="append", default=[], choices=list(PEERS)[1:], help="leave out a peer")
    add("--rounds", type=int, default=8, help="turns for each library (8)")
    add("--seconds", type=float, default=0.15, help="length of a turn (0.15)")
    add("--avx2", action="store_true", help="hold every library to AVX2")
    add("--growth", action="store_true", help="also run Tenon at ten times the size")
    add("--write", action="store_true", help="put the results in the docs and the README")
    add("--build", type=Path, default=ROOT / "build", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := [name for name in options.workloads if name not in known]:
        parser.error(f"unknown workload {unknown[0]!r}; there are: {'  '.join(known)}")
    if options.rounds < 1 or not 0 <= options.seconds <= 3600:
        parser.error("expected at least one round, and turns of 0 to 3600 seconds")
    if options.write and (options.workloads or options.without):
        parser.error("--write needs every workload and every peer")
    options.workloads = options.workloads or known
    return options


def main(options: argparse.Namespace) -> None:
    peers = [peer for peer in PEERS if peer not in options.without]
    contest = Contest(options.build, peers, options.avx2, options.seconds)
    rows = contest.run(options.workloads, options.rounds)
    tables = {"speed": report.speed_table(rows, contest.versions)}
    if options.growth:
        names = [row.name for row in rows if row.workload.kind != "calls"]
        tables["growth"] = report.growth_table(rows, contest.run(names, 1, scale=10))
    print(*tables.values(), sep="\n\n")
    if not options.write:
        return
    page = ROOT / "docs/performance.md"
    if options.avx2:
        report.replace_section(page, "avx2", tables["speed"])
        return
    for name, table in tables.items():
        report.replace_section(page, name, table)
    report.replace_section(ROOT / "README.md", "headline", report.headline(rows, contest.versions))
    chart.draw(rows, ROOT / "docs/speed.svg")


if __name__ == "__main__":
    try:
        main(parse_options())
    except ContestError as error:
        sys.exit(f"tools/bench-peers: {error}")
