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


def glide(run: Run, rows: list[list[Any]]) -> Generator[bool, None, None]:
    """Rows of a parameter and its end. One that the producer takes hold of is left to them."""
    song, began = run.song, time.monotonic()
    seconds = min(GLIDE_BEATS * 60 / song.tempo, LONGEST_GLIDE_S)
    parameters = [(members.argument(run, reference), end) for reference, end in rows]
    moving = [(each, each.value, end, each.value) for each, end in parameters]
    while moving:
        share = min((time.monotonic() - began) / seconds, 1.0) if song.is_playing else 1.0
        ours = [row for row in moving if members.same(row[0].value, row[3])]
        for parameter, start, end, _ in ours:
            parameter.value = start + (end - start) * share
        if share == 1.0:
            return
        moving = [(each, start, end, each.value) for each, start, end, _ in ours]
        yield True
