"""A whole project from a brief, and its revert."""

from __future__ import annotations

import re
from pathlib import Path
from statistics import median
from typing import Iterator

from figures import Figure
from rig import studio
from writes import time_write

ROLES = "kick, snare, hats, percussion, bass, sub, chords, keys, pad, strings, lead, arp"
BRIEF = f"house, 124 bpm, F minor, 128 bars, {ROLES}"
MOST_TICKS = 300
RUNS = 3


def measure(binary: Path) -> Iterator[Figure]:
    ticks, restored = [], 0
    for run in range(RUNS):
        with studio(binary) as session:
            before = session.live.run("standin.state()")
            ticks.append(time_write(session, "arrange_song", {"brief": BRIEF}, run)[0])
            built = session.live.run("[t.arrangement_clips[-1].end_time for t in song.tracks[4:]]")
            if (len(built), max(built)) != (12, 4 * 128):
                raise RuntimeError(f"the tracks end at {built}")
            change = re.findall(r"\bc\d+", session.mcp.call("list_changes", {}))[0]
            session.mcp.call("revert_change", {"change": change, "apply": True})
            restored += session.live.run("standin.state()") == before
    yield Figure(
        "Ticks to build and verify 12 tracks and 128 bars",
        f"median {median(ticks)}, worst {max(ticks)}",
        f"under {MOST_TICKS}",
        max(ticks) < MOST_TICKS,
    )
    yield Figure(
        "Reverts that left the set as it was", f"{restored} of {RUNS}", "all", restored == RUNS
    )
