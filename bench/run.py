"""Runs the benchmarks in bench/jobs and prints a Markdown table. Fails if a target is missed."""

import argparse
import importlib
import re
import sys
from pathlib import Path

from harness import Bench, Job, Timing

HEADER = """\
| Job | Time | MB/s | Peak MiB | Peer | Its MB/s | Its peak MiB | Ratio | Target |
|---|--:|--:|--:|---|--:|--:|--:|---|"""


def row(job: Job, timings: list[Timing]) -> tuple[str, bool]:
    """The line for a job, and whether it meets its target."""

    def figures(size: int, timing: Timing) -> list[str]:
        speed = size / 1e6 / timing.seconds
        return [f"{speed:,.{0 if speed >= 20 else 1}f}", f"{timing.peak_mib:,.0f}"]

    cells = [job.name, f"{timings[0].seconds:.3f} s", *figures(job.size, timings[0])]
    is_met = True
    if job.peer:
        peer_size = job.peer.size or job.size
        ratio = (job.size / timings[0].seconds) / (peer_size / timings[1].seconds)
        is_met = job.target is None or ratio >= job.target
        target = "" if job.target is None else f"{job.target:.3g}×{'' if is_met else ' **missed**'}"
        cells += [job.peer.name, *figures(peer_size, timings[1]), f"{ratio:.2f}×", target]
    return "| " + " | ".join(cells + [""] * (9 - len(cells))) + " |", is_met


def main() -> int:
    areas = sorted(path.stem for path in (Path(__file__).parent / "jobs").glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of {', '.join(areas)}; all by default")
    parser.add_argument("--only", default="", metavar="REGEX", help="run the jobs whose name matches")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    bench = Bench()
    missed = 0
    for area in arguments.areas or areas:
        print(f"\n### {area}\n\n{HEADER}", flush=True)
        for job in importlib.import_module(f"jobs.{area}").jobs(bench):
            if re.search(arguments.only, job.name):
                line, is_met = row(job, bench.compare(job, arguments.rounds))
                missed += not is_met
                print(line, flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
