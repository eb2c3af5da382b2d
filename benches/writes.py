"""Timer ticks that verified writes take on a real set, and the memory in use after that work."""

from __future__ import annotations

import functools
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any, Callable, Iterator

from figures import Figure, skipped
from rig import NO_SETS, SETS, Studio, studio

REAL_SET = SETS / "l12-broom-bap.als"
RUNS = 21
TICK_S = 0.010
#: By the number of writes in one change.
MOST_TICKS = {1: 4, 100: 6}
IDLE_S = 3
IDLE_LIMIT_MIB = 30


def measure(binary: Path) -> Iterator[Figure]:
    if not REAL_SET.is_file():
        yield skipped("Ticks for a write", NO_SETS)
        yield skipped("Idle memory", NO_SETS)
        return
    with studio(binary, REAL_SET) as session:
        live, mcp, _ = session
        mcp.call("read_set", {})
        mcp.call("critique_set", {})
        faders, gains = live.run("faders(song)"), live.run("eq_gains(song)")
        clip = {"kind": "midi_clip", "at": "track 14/scene 8", "length": "8 bars"}
        mcp.call("create_objects", {"items": [clip], "apply": True})
        kinds: list[tuple[str, str, Callable[[int, int], dict[str, Any]]]] = [
            ("fader", "set_values", functools.partial(levels, faders)),
            ("device parameter", "set_values", functools.partial(levels, gains)),
            ("note", "write_notes", functools.partial(notes, clip["at"])),
        ]
        for count, most in MOST_TICKS.items():
            for noun, tool, arguments in kinds:
                runs = [time_write(session, tool, arguments(count, n), n) for n in range(RUNS)]
                ticks, ms = zip(*runs)
                yield Figure(
                    f"Ticks to write {count} {noun}{'s in one change' if count > 1 else ''}",
                    f"median {median(ticks)} ({median(ms):.0f} ms), worst {max(ticks)}",
                    f"{most} at most",
                    max(ticks) <= most,
                )
        yield idle_memory(session)


def levels(targets: list[list[str]], count: int, run: int) -> dict[str, Any]:
    """Each run asks for a level that no earlier one did, so none is spared any work."""
    if len(targets) < count:
        raise RuntimeError(f"{REAL_SET.name} has only {len(targets)} of {count} things to write")
    level = f"{-1.1 - run * 0.5 - (0.2 if count > 1 else 0):.1f} dB"
    return {
        "changes": [{"target": at, "name": name, "value": level} for at, name in targets[:count]]
    }


def notes(clip: str, count: int, run: int) -> dict[str, Any]:
    items = [f"{n // 16 + 1}|{n % 16 / 4 + 1:g} {40 + run + n % 12} 1/16" for n in range(count)]
    return {"target": clip, "notes": "; ".join(items), "mode": "replace"}


def time_write(
    session: Studio, tool: str, arguments: dict[str, Any], run: int
) -> tuple[int, float]:
    # A reply comes just after a tick. Left at that, every run would start at the same phase.
    time.sleep(TICK_S * (1 + run / RUNS))
    ticks, start = session.live.run("standin.ticks"), time.perf_counter()
    reply = session.mcp.call(tool, dict(arguments, apply=True))
    ms = (time.perf_counter() - start) * 1000
    ticks = session.live.run("standin.ticks") - ticks
    if not reply.startswith("outcome=applied change="):
        raise RuntimeError(f"{tool} made no change: {reply}")
    return ticks, ms


def idle_memory(session: Studio) -> Figure:
    pids = session.mcp.engine_pid(), session.mcp.pid
    time.sleep(IDLE_S)
    engine, front = (
        int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024 for pid in pids
    )
    return Figure(
        "Idle memory after that work",
        f"{engine + front:.1f} MiB: engine {engine:.1f}, front {front:.1f}{heaps(pids)}",
        f"under {IDLE_LIMIT_MIB} MiB",
        engine + front < IDLE_LIMIT_MIB,
    )


def heaps(pids: tuple[int, int]) -> str:
    """The rest is pages of the binary, which both share and the system can drop."""
    if not Path("/proc/self/status").exists():
        return ""
    states = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
    kib = sum(int(state.split("RssAnon:")[1].split()[0]) for state in states)
    return f"; {kib / 1024:.1f} of it their own"
