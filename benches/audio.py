"""`measure` on five minutes of 48 kHz 24-bit WAV: against ffmpeg's meter, and at ten times that."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from typing import Iterator

from figures import Figure, skipped
from files import MIB, TIME, peak_bytes
from rig import SHARED

SONG = SHARED / "audio" / "music" / "mr_mrs_robot.ogg"
SECONDS = 300
TIMES_LONGER = 10
RUNS = 5
MOST_TIME = 0.4
MEMORY_LIMIT_MIB = 64
#: How much more than in proportion the time may grow, and how far the memory.
MOST_SLOWING = 1.25
MOST_GROWTH_MIB = 16


def measure(binary: Path) -> Iterator[Figure]:
    for need, is_met in {
        "ffmpeg": shutil.which("ffmpeg"),
        TIME: os.path.exists(TIME),
        "the music in $SETWRIGHT_SHARED": SONG.exists(),
    }.items():
        if not is_met:
            yield skipped("`measure`", f"needs {need}")
            return
    with tempfile.TemporaryDirectory(prefix="setwright-bench-") as folder:
        short, long = Path(folder, "short.wav"), Path(folder, "long.wav")
        run(ffmpeg("-stream_loop -1 -i", SONG, f"-t {SECONDS} -ar 48000 -c:a pcm_s24le", short))
        run(ffmpeg(f"-stream_loop {TIMES_LONGER - 1} -i", short, "-c copy", long))
        yield from figures(binary, short, long)


def figures(binary: Path, short: Path, long: Path) -> Iterator[Figure]:
    ours, ours_long = ([str(binary), "measure", str(file), "--json"] for file in (short, long))
    theirs = ffmpeg("-i", short, "-af ebur128=peak=true -f null -")
    # A fast answer counts only if it is right. This also warms the caches.
    lufs = json.loads(run(ours).stdout)["integrated_lufs"]
    their_lufs = float(re.findall(r"I: +(\S+) LUFS", run(theirs).stderr)[-1])
    yield Figure(
        "`measure`: loudness",
        f"{lufs} LUFS against ffmpeg's {their_lufs}",
        "within 0.2",
        abs(lufs - their_lufs) <= 0.2,
    )

    # In turns, so that a busy moment costs all alike.
    rounds = [[cpu_seconds(each) for each in (ours, theirs, ours_long)] for _ in range(RUNS)]
    time, their_time, long_time = map(median, zip(*rounds))
    yield Figure(
        "`measure`, 5 minutes: CPU time",
        f"{time / their_time:.2f}x ffmpeg's `ebur128`: {time:.2f} s against {their_time:.2f} s",
        f"{MOST_TIME}x at most",
        time / their_time <= MOST_TIME,
    )
    yield Figure(
        "`measure`, 50 minutes: CPU time",
        f"{long_time / time:.1f}x that of 5 minutes: {long_time:.2f} s",
        f"{TIMES_LONGER * MOST_SLOWING}x at most",
        long_time / time <= TIMES_LONGER * MOST_SLOWING,
    )
    peak, long_peak = peak_bytes(ours) / MIB, peak_bytes(ours_long) / MIB
    yield Figure(
        "`measure`, 5 minutes: memory",
        f"{peak:.1f} MiB",
        f"under {MEMORY_LIMIT_MIB} MiB",
        peak < MEMORY_LIMIT_MIB,
    )
    yield Figure(
        "`measure`, 50 minutes: memory",
        f"{long_peak:.1f} MiB",
        f"under {MEMORY_LIMIT_MIB} MiB, and {MOST_GROWTH_MIB} more at most",
        long_peak < MEMORY_LIMIT_MIB and long_peak - peak <= MOST_GROWTH_MIB,
    )


def ffmpeg(*parts: str | Path) -> list[str]:
    """Text is split into words, and a path is kept whole."""
    words = (part.split() if isinstance(part, str) else [str(part)] for part in parts)
    return ["ffmpeg", "-nostdin", "-nostats", *(word for each in words for word in each)]


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True)


def cpu_seconds(command: list[str]) -> float:
    """User and system time, over all threads."""
    before = os.times()
    run(command)
    after = os.times()
    return (after.children_user + after.children_system) - (
        before.children_user + before.children_system
    )
