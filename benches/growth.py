"""What ten times the tracks, notes and journal cost. The archive and audio jobs do theirs."""

from __future__ import annotations

import struct
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any, Callable, Iterator

from archive import peak_mib
from figures import Figure, skipped
from rig import Studio, studio, surface

RUNS = 5
#: For a job that must touch everything, and for one that need not.
IN_PROPORTION, FLAT = 12.5, 1.5
PRESSES_AT_ONCE = 100

Costs = dict[str, tuple[float, float]]


def measure(binary: Path) -> Iterator[Figure]:
    if not Path("/proc/self/status").exists():
        yield skipped("Ten times the size", "needs Linux")
        return
    cases: list[tuple[str, int, Callable[[Path, Studio, int], Costs], float]] = [
        ("tracks", 20, tracks, IN_PROPORTION),
        ("notes", 1000, notes, IN_PROPORTION),
        ("changes in the journal", 1000, journal, FLAT),
    ]
    for noun, usual, costs, most_memory in cases:
        measured = []
        for size in (usual, usual * 10):
            with studio(binary) as session:
                measured.append((costs(binary, session, size), peak_mib(session.mcp.engine_pid())))
        (small, small_mib), (large, large_mib) = measured
        sizes = f"{usual * 10:,} {noun} against {usual:,}"
        for job, (seconds, most) in large.items():
            yield ratio(f"{sizes}: {job}", seconds * 1000, small[job][0] * 1000, "ms", most)
        yield ratio(f"{sizes}: peak memory", large_mib, small_mib, "MiB", most_memory)


def ratio(name: str, large: float, small: float, unit: str, most: float) -> Figure:
    measured = f"{large / small:.1f}x: {large:.1f} {unit} against {small:.1f}"
    return Figure(name, measured, f"{most}x at most", large / small <= most)


def seconds(session: Studio, tool: str, arguments: dict[str, Any]) -> float:
    start = time.perf_counter()
    session.mcp.call(tool, arguments)
    return time.perf_counter() - start


def usual_seconds(session: Studio, tool: str, **arguments: Any) -> float:
    return median(seconds(session, tool, arguments) for _ in range(RUNS))


def one_fader(session: Studio) -> float:
    fader = {"target": "track 1", "name": "volume", "by": "-0.5 dB"}
    return usual_seconds(session, "set_values", changes=[fader], apply=True)


def tracks(_: Path, session: Studio, count: int) -> Costs:
    session.live.run(f"build_large_set(song, standin, Live, {count}, 32)")
    session.live.run("import gc; gc.collect(); gc.freeze()")
    reads = {"outline": "read_set", "audit": "critique_set", "status": "get_status"}
    costs = {job: (usual_seconds(session, tool), IN_PROPORTION) for job, tool in reads.items()}
    return {**costs, "one fader": (one_fader(session), IN_PROPORTION)}


def notes(_: Path, session: Studio, count: int) -> Costs:
    clip = {"target": "track 1/scene 1"}
    text = f"hat 1/16: {'x' * 10}......; repeat bars 1-1 through {count // 10}"
    rounds = []
    for first in range(1, 4 * RUNS, 4):
        calls: dict[str, tuple[str, dict[str, Any]]] = {
            "write": ("write_notes", dict(clip, notes=text, apply=True)),
            "read": ("read_set", dict(clip)),
            "transpose": ("reshape_notes", dict(clip, transpose="2", apply=True)),
            "revert": ("revert_change", {"change": f"c{first + 1}", "apply": True}),
        }
        rounds.append({job: seconds(session, *call) for job, call in calls.items()})
        session.mcp.call("revert_change", {"change": f"c{first}", "apply": True})
    return {job: (median(each[job] for each in rounds), IN_PROPORTION) for job in rounds[0]}


def journal(binary: Path, session: Studio, count: int) -> Costs:
    fill_journal(binary, session, count)

    def start_up() -> float:
        subprocess.run([binary, "stop"], env=session.env, stdout=subprocess.DEVNULL)
        return seconds(session, "list_changes", {"limit": 1})

    return {
        # Every page of the file is checked as it is opened.
        "the first call": (median(start_up() for _ in range(RUNS)), IN_PROPORTION),
        "one fader": (one_fader(session), FLAT),
        "the history": (usual_seconds(session, "list_changes"), FLAT),
        "a track's history": (
            usual_seconds(session, "list_changes", target="2-MIDI"),
            IN_PROPORTION,
        ),
    }


def fill_journal(binary: Path, session: Studio, count: int) -> None:
    """From a surface, each of whose presses is a change."""
    with surface(binary, session) as udp:
        udp.settimeout(20)
        for number in range(1, count + 1):
            udp.send(b"/live/track/set/mute\0\0\0\0,ii\0" + struct.pack(">ii", 0, number % 2))
            if number % PRESSES_AT_ONCE == 0:
                udp.send(b"/live/test\0\0,\0\0\0")
                while not udp.recv(4096).startswith(b"/live/test"):
                    pass
                listed = session.mcp.call("list_changes", {"limit": 1})
    if not listed.startswith(f"1 of {count} changes"):
        raise RuntimeError(f"{count} presses left {listed}")
