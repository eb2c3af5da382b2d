"""Scanning 1,000 sets against `abletoolz`, scanning them again, and asking about them."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Iterator

from figures import Figure, skipped
from rig import NO_SETS, SETS, Mcp, scratch_home

MANY, FEW = 1000, 100
LEAST_SPEED_UP = 10
LEAST_CORES = 1.6
MOST_GROWTH = 1.25
MOST_SLOWING = 12.5
MOST_RESCAN = 0.02
MOST_QUESTION_MS = 50
QUESTIONS = (
    {"topic": "uses", "name": "EQ Eight"},
    {"topic": "uses", "name": "Serum"},
    {"topic": "chains", "role": "drums"},
    {"topic": "palette"},
    {"topic": "forms"},
    {"topic": "missing"},
)
# Only its parsing, which is the least that any of its jobs does. Linux has no time of creation.
PEER = """
import pathlib, sys, time
from abletoolz.ableton_set import AbletonSet
AbletonSet.get_file_times = lambda self: None
start = time.perf_counter()
count = sum(AbletonSet(pathlib.Path(path)).parse() for path in sys.argv[1:])
print((time.perf_counter() - start) / count)
"""


def measure(binary: Path) -> Iterator[Figure]:
    sets = [file for file in sorted(SETS.glob("*.als")) if file.read_bytes()[:2] == b"\x1f\x8b"]
    if not sets or not Path("/proc/self/stat").exists():
        yield skipped("Scanning", f"{NO_SETS}, and Linux")
        return
    with tempfile.TemporaryDirectory(prefix="setwright-bench-") as folder:
        with scanned(binary, lay_out(Path(folder) / "few", sets, FEW)) as (mcp, few_seconds, _):
            few_mib = peak_mib(mcp.engine_pid())
        with scanned(binary, lay_out(Path(folder) / "many", sets, MANY)) as (mcp, seconds, cpu):
            many_mib = peak_mib(mcp.engine_pid())
            yield against_peer(sets, seconds / MANY)
            cores = cpu / seconds
            yield Figure(
                "Scan: cores used", f"{cores:.2f}", f"{LEAST_CORES} or more", cores >= LEAST_CORES
            )
            yield Figure(
                f"Scan: peak memory, {MANY:,} sets against {FEW}",
                f"{many_mib / few_mib:.2f}x: {many_mib:.0f} MiB against {few_mib:.0f} MiB",
                f"{MOST_GROWTH}x at most",
                many_mib / few_mib <= MOST_GROWTH,
            )
            yield Figure(
                f"Scan: time, {MANY:,} sets against {FEW}",
                f"{seconds / few_seconds:.1f}x: {seconds:.1f} s against {few_seconds:.1f} s",
                f"{MOST_SLOWING}x at most",
                seconds / few_seconds <= MOST_SLOWING,
            )
            again = median_ms(mcp, "manage_engine", {"action": "scan"})
            share = again / 1000 / seconds
            yield Figure(
                "Scan again, unchanged",
                f"{share:.2%}: {again:.0f} ms",
                f"under {MOST_RESCAN:.0%}",
                share < MOST_RESCAN,
            )
            for question in QUESTIONS:
                ms = median_ms(mcp, "ask_archive", question)
                yield Figure(
                    f"Ask: {' '.join(question.values())}",
                    f"{ms:.0f} ms",
                    f"under {MOST_QUESTION_MS} ms",
                    ms < MOST_QUESTION_MS,
                )


def lay_out(folder: Path, sets: list[Path], count: int) -> Path:
    """The real sets in turn, each copy in a project of its own."""
    for number in range(count):
        project = folder / f"Song {number} Project"
        project.mkdir(parents=True)
        shutil.copyfile(sets[number % len(sets)], project / "Song.als")
    return folder


@contextlib.contextmanager
def scanned(binary: Path, folder: Path) -> Iterator[tuple[Mcp, float, float]]:
    """With the scan's time and the engine's CPU time."""
    with scratch_home(binary) as env, contextlib.closing(Mcp([binary, "mcp"], env)) as mcp:
        mcp.initialize()
        engine, start = mcp.engine_pid(), time.perf_counter()
        subprocess.run([binary, "scan", folder], env=env, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        ticks = Path(f"/proc/{engine}/stat").read_text().rpartition(")")[2].split()[11:13]
        yield mcp, seconds, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def against_peer(sets: list[Path], ours: float) -> Figure:
    name = f"Scan {MANY:,} sets: time for each"
    peer = subprocess.run([sys.executable, "-c", PEER, *sets], capture_output=True, text=True)
    if peer.returncode != 0:
        return skipped(name, "needs abletoolz")
    theirs = float(peer.stdout.split()[-1])
    return Figure(
        name,
        f"{theirs / ours:.1f}x faster than `abletoolz`: "
        f"{ours * 1000:.1f} ms against {theirs * 1000:.0f} ms",
        f"{LEAST_SPEED_UP}x or more",
        theirs / ours >= LEAST_SPEED_UP,
    )


def peak_mib(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def median_ms(mcp: Mcp, tool: str, arguments: dict[str, str]) -> float:
    def once() -> float:
        start = time.perf_counter()
        mcp.call(tool, arguments)
        return (time.perf_counter() - start) * 1000

    return median(once() for _ in range(7))
