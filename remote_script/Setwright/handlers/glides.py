"""Faders that wait for the next bar line, and then move smoothly."""

from __future__ import annotations

import time

from . import members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator

    from ..run import Run

GLIDE_BEATS = 2.0
LONGEST_WAIT_S = 13.0
LONGEST_GLIDE_S = 3.0


def next_bar(song: Any) -> Generator[bool, None, None]:
    """Ends when the playhead is in another bar or has jumped back, or the song stops."""
    give_up = time.monotonic() + LONGEST_WAIT_S
    bar, beat = song.get_current_beats_song_time().bars, song.current_song_time
    while song.is_playing and time.monotonic() < give_up:
        if song.get_current_beats_song_time().bars != bar or song.current_song_time < beat:
            return
        beat = song.current_song_time
        yield True


def glide(run: Run, rows: list[list[Any]]) -> Generator[bool, None, list[dict[str, Any]]]:
    """Rows of a parameter and its end. Those that the producer takes hold of are left to them,
    and returned."""
    song, began = run.song, time.monotonic()
    seconds = min(GLIDE_BEATS * 60 / song.tempo, LONGEST_GLIDE_S)
    parameters = [(members.argument(run, reference), end, reference) for reference, end in rows]
    moving = [(each, each.value, end, each.value, name) for each, end, name in parameters]
    while True:
        share = min((time.monotonic() - began) / seconds, 1.0) if song.is_playing else 1.0
        ours = [row for row in moving if members.same(row[0].value, row[3])]
        for parameter, start, end, _, _ in ours:
            parameter.value = start + (end - start) * share
        if share == 1.0 or not ours:
            kept = [row[4] for row in ours]
            return [reference for reference, _ in rows if reference not in kept]
        moving = [(each, start, end, each.value, name) for each, start, end, _, name in ours]
        yield True
