"""A fader's way from a surface to Live, and a minute of flood."""

from __future__ import annotations

import contextlib
import random
import struct
import time
from pathlib import Path
from typing import Callable, Iterator

from figures import Figure
from rig import Studio, studio, surface

MOVES = 1000
MOST_TICKS = 2
RATE, FLOOD_S, PRESS_EVERY = 5000, 60, 250
MOST_GROWTH = 1.1
RECORD = """
import time
landed, ticks, presses = {}, [], []
fader = song.tracks[0].mixer_device.volume
note = lambda: landed.setdefault(round(fader.value * 1e4), standin.ticks)
fader.add_value_listener(note)
song.tracks[1].add_mute_listener(lambda: presses.append(1))
stamp = lambda: ticks.append((time.time(), standin.ticks))
timer = Live.Base.Timer(callback=stamp, interval=10, repeat=True, start=True)
"""

Send = Callable[[str, int, float], object]


def measure(binary: Path) -> Iterator[Figure]:
    with studio(binary) as session, front(binary, session) as send:
        session.live.run(f"exec({RECORD!r})")
        send("/ping", 0, 0)
        time.sleep(1)
        yield latency(session, send)
        session.live.run("timer.stop(); fader.remove_value_listener(note)")
        yield from flood(session, send)


@contextlib.contextmanager
def front(binary: Path, session: Studio) -> Iterator[Send]:
    def padded(text: str) -> bytes:
        return text.encode().ljust(len(text) // 4 * 4 + 4, b"\0")

    with surface(binary, session) as udp:
        yield lambda address, track, value: udp.send(
            padded(address) + padded(",if") + struct.pack(">if", track, value)
        )


def latency(session: Studio, send: Send) -> Figure:
    """Counts the ticks after sending, up to the one in which that value or a later one is set."""
    sent, dice = [], random.Random(1)
    for number in range(1, MOVES + 1):
        sent.append(time.time())
        send("/live/track/set/volume", 0, number / 1e4)
        time.sleep(dice.uniform(0, 0.03))
    time.sleep(0.2)
    landed, ticks = session.live.run("[list(landed.items()), ticks]")
    waits = sorted(
        min(tick for value, tick in landed if value >= number)
        - max(tick for at, tick in ticks if at <= when)
        for number, when in enumerate(sent, 1)
    )
    median, slow = waits[MOVES // 2], waits[MOVES * 99 // 100]
    measured = f"median {median}, 99th percentile {slow}, worst {waits[-1]}"
    return Figure("Ticks from a fader to Live", measured, "2 at the 99th", slow <= MOST_TICKS)


def flood(session: Studio, send: Send) -> Iterator[Figure]:
    status = Path(f"/proc/{session.mcp.engine_pid()}/status")
    began, total, sizes = time.monotonic(), RATE * FLOOD_S, []
    for number in range(1, total + 1):
        send("/live/track/set/volume", number % 4, number / total)
        if number % PRESS_EVERY == 0:
            send("/live/track/set/mute", 1, number // PRESS_EVERY % 2)
        if number % 25 == 0:
            time.sleep(max(0, began + number / RATE - time.monotonic()))
        if number in (total // 4, total) and status.exists():
            sizes.append(int(status.read_text().split("VmRSS:")[1].split()[0]) / 1024)
    time.sleep(0.5)
    last, presses = session.live.run("[fader.value, len(presses)]")
    measured = f"{presses} of {total // PRESS_EVERY} presses; last value {last}"
    is_whole = (presses, last) == (total // PRESS_EVERY, 1.0)
    yield Figure(f"{RATE} messages a second for {FLOOD_S} s", measured, "all; 1.0", is_whole)
    if sizes:
        growth = sizes[1] / sizes[0]
        measured = f"{growth:.2f}x ({sizes[0]:.1f} MiB, then {sizes[1]:.1f})"
        name = "The engine's memory, from 15 s to 60 s of that"
        yield Figure(name, measured, f"{MOST_GROWTH}x at most", growth <= MOST_GROWTH)
