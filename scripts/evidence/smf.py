"""The notes of a Standard MIDI file."""

from __future__ import annotations

import struct
from pathlib import Path
from typing import Iterator, NamedTuple


class Note(NamedTuple):
    start: float  # In quarter notes.
    length: float
    pitch: int
    velocity: int
    channel: int


def notes(path: Path) -> list[Note]:
    data = path.read_bytes()
    (ticks,) = struct.unpack_from(">H", data, 12)
    found, at = [], 14
    while at < len(data):
        (size,) = struct.unpack_from(">I", data, at + 4)
        held: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for tick, status, pitch, velocity in _events(data[at + 8 : at + 8 + size]):
            waiting = held.setdefault((status & 15, pitch), [])
            if status >> 4 == 9 and velocity:
                waiting.append((tick, velocity))
            elif status >> 4 in (8, 9) and waiting:
                start, struck = waiting.pop(0)
                found.append(
                    Note(start / ticks, (tick - start) / ticks, pitch, struck, status & 15)
                )
        at += 8 + size
    return sorted(found)


def _events(track: bytes) -> Iterator[tuple[int, int, int, int]]:
    at = tick = status = 0
    while at < len(track):
        delta, at = _number(track, at)
        tick += delta
        if track[at] >= 0xF0:
            size, at = _number(track, at + (2 if track[at] == 0xFF else 1))
            at += size
            continue
        if track[at] >= 0x80:
            status, at = track[at], at + 1
        size = 1 if status >> 4 in (12, 13) else 2
        yield tick, status, track[at], track[at + size - 1]
        at += size


def _number(track: bytes, at: int) -> tuple[int, int]:
    number = 0
    while True:
        number, at = number << 7 | track[at] & 127, at + 1
        if track[at - 1] < 128:
            return number, at
