"""Run every `bench_*` module, or those named, and print the results as Markdown tables."""

import argparse
import logging
import os
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import DATA, Figure, Timing
from curvesift._utils.threads import set_threads


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def line(row):
    if isinstance(row, Figure):
        return f"| {row.name} | {row.value:.4g} | {row.note} |"
    peer, ratio = "", ""
    if row.theirs:
        peer = f"{row.peer}: {duration(row.theirs.seconds)}"
        ratio = f"{row.theirs.seconds / row.ours.seconds:,.1f}"
    cells = (row.job, duration(row.ours.seconds), peer, ratio, f"{row.ours.peak_mb:.0f}", row.note)
    return f"| {' | '.join(cells)} |"


def main():
    names = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--threads", type=int, default=1, help="for curvesift and the peers alike")
    options = parser.parse_args()
    if not DATA.is_dir():
        sys.exit("The benchmarks need the public data sets in the folder CURVESIFT_DATA: see docs/data.md.")
    set_threads(options.threads)
    # Warnings about dropped rows, and the log of light-curve's solver, would bury the results.
    logging.getLogger("curvesift").setLevel(logging.ERROR)
    os.environ["GLOG_minloglevel"] = "3"  # noqa: SIM112

    rows = []
    for name in options.only or names:
        for row in import_module(f"benchmarks.bench_{name}").run():
            print(line(row), file=sys.stderr, flush=True)
            rows.append(row)
    print("\n| Job | curvesift | Peer | Times faster | Peak MB added | Note |\n|---|--:|--:|--:|--:|---|")
    print("\n".join(line(row) for row in rows if isinstance(row, Timing)))
    print("\n| Measure | Value | Note |\n|---|--:|---|")
    print("\n".join(line(row) for row in rows if isinstance(row, Figure)))


if __name__ == "__main__":
    main()
