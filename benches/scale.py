"""A very large write, and what many reads leave behind in the script."""

from __future__ import annotations

from pathlib import Path
from statistics import median
from typing import Iterator

from figures import Figure
from rig import Studio, studio
from writes import time_write

NOTES = 10_000
MOST_TICKS = 30
RUNS = 5
WARM_UP_READS, READS = 250, 2500
#: Python's own caches move a little; a leak of one object in five reads would pass this.
FLAT_BLOCKS = 500


def measure(binary: Path) -> Iterator[Figure]:
    with studio(binary) as session:
        yield many_reads(session)
    with studio(binary) as session:
        yield many_notes(session)


def many_notes(session: Studio) -> Figure:
    text = f"hat 1/16: {'x' * 16}; repeat bars 1-1 through {NOTES // 16}"
    ticks, ms = [], []
    for run in range(RUNS):
        took = time_write(session, "write_notes", {"target": "track 1/scene 1", "notes": text}, run)
        ticks.append(took[0])
        ms.append(took[1])
        count = session.live.run("len(song.tracks[0].clip_slots[0].clip.get_all_notes_extended())")
        if count != NOTES:
            raise RuntimeError(f"{count} notes were written")
        session.live.run("song.tracks[0].clip_slots[0].delete_clip()")
    return Figure(
        f"Ticks to write and verify {NOTES:,} notes",
        f"median {median(ticks)} ({median(ms):.0f} ms), worst {max(ticks)}",
        f"under {MOST_TICKS}",
        max(ticks) < MOST_TICKS,
    )


def many_reads(session: Studio) -> Figure:
    live, mcp, _ = session
    live.run("build_large_set(song, standin, Live, 2, 32)")
    targets = ("song", "track 1", "track 1/scene 1", "track 2/EQ Eight", "track 2/bar 1")

    def after(reads: int) -> tuple[int, int]:
        for number in range(reads):
            mcp.call("read_set", {"target": targets[number % len(targets)]})
        return live.run("standin.listener_count()"), live.run("blocks()")

    (listeners, held), (later_listeners, later_held) = after(WARM_UP_READS), after(READS)
    return Figure(
        f"Left in the script by {READS:,} reads",
        f"listeners {listeners} to {later_listeners}, memory {held:,} to {later_held:,} blocks",
        "flat",
        later_listeners == listeners and held > 0 and later_held - held < FLAT_BLOCKS,
    )
