"""Measures Setwright against its targets in one run, and exits with 1 if it misses any.

python3 benches/run.py [JOB ...]
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Callable, Iterator

import archive
import audio
import files
import growth
import holds
import project
import scale
import search
import startup
import surfaces
import trials
import writes
from figures import Figure, print_table
from rig import ROOT

JOBS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    "startup": startup.measure,
    "writes": writes.measure,
    "holds": holds.measure,
    "scale": scale.measure,
    "growth": growth.measure,
    "project": project.measure,
    "search": search.measure,
    "files": files.measure,
    "audio": audio.measure,
    "archive": archive.measure,
    "surfaces": surfaces.measure,
    "trials": trials.measure_search,
    "faults": trials.measure_faults,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"of {', '.join(JOBS)}; default all")
    parser.add_argument("--binary", type=Path, help="measure this one instead of building")
    arguments = parser.parse_args()
    for job in arguments.jobs:
        if job not in JOBS:
            parser.error(f"there is no job {job!r}: choose from {', '.join(JOBS)}")
    binary = arguments.binary.resolve() if arguments.binary else build()
    figures: list[Figure] = []
    for job in arguments.jobs or JOBS:
        print(f"measuring {job}", file=sys.stderr)
        figures += JOBS[job](binary)
    print_table(figures)
    return int(any(figure.is_met is False for figure in figures))


def build() -> Path:
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    built = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8")
    if built.returncode != 0:
        sys.exit("the release build failed")
    messages = map(json.loads, built.stdout.splitlines())
    return next(Path(each["executable"]) for each in messages if each.get("executable"))


if __name__ == "__main__":
    sys.exit(main())
