"""The longest that a read holds Live's main thread at a time, on a very large set."""

from __future__ import annotations

import time
from pathlib import Path
from statistics import median
from typing import Iterator

from figures import Figure
from rig import studio

TRACKS = 200
DENSE_NOTES = 5000
RUNS = 5
LONGEST_MS = 8
READS: tuple[tuple[str, str, dict[str, str]], ...] = (
    ("outline", "read_set", {}),
    ("audit", "critique_set", {}),
    ("status", "get_status", {}),
    (f"{DENSE_NOTES:,}-note clip", "read_set", {"target": f"track {TRACKS}/scene 8"}),
)


def measure(binary: Path) -> Iterator[Figure]:
    with studio(binary) as (live, mcp, _):
        live.run(f"build_large_set(song, standin, Live, {TRACKS}, {DENSE_NOTES})")
        # Real Live's objects are not on Python's heap. The stand-in does this for a set it opens.
        live.run("import gc; gc.collect(); gc.freeze()")
        for name, tool, arguments in READS:
            live.run("standin.callback_ms()")
            seconds = []
            for _ in range(RUNS):
                start = time.perf_counter()
                reply = mcp.call(tool, arguments)
                seconds.append(time.perf_counter() - start)
                if "data_source=simulated" not in reply or "could not be read" in reply:
                    raise RuntimeError(f"{tool} did not read the set: {reply}")
            held = live.run("standin.callback_ms()")
            yield Figure(
                f"Longest hold, {TRACKS} tracks: {name}",
                f"{held['wall']:.1f} ms (cpu {held['cpu']:.1f}), in a {median(seconds):.2f} s call",
                f"{LONGEST_MS} ms at most",
                held["wall"] <= LONGEST_MS,
            )
