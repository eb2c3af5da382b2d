"""Samples of Arrangement automation. Live shows a lane only as the value at the playhead."""

from __future__ import annotations

import time

from . import members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator

    from ..run import Run

# Parameters follow the playhead on Live's slow tick.
SETTLE_S = 0.1
PATIENCE_S = 2.0
MOST_STRETCHES = 300
_samplers: list[object] = []


def sample(run: Run, probes: list[dict[str, Any]]) -> Generator[bool, None, list[Any]]:
    """Each probe that could be answered, with its `values` and the parameter's `state`."""
    wanted: list[tuple[Any, dict[str, Any]]] = []
    for probe in probes:
        try:
            parameter = members.argument(run, probe["parameter"])
        except Exception:
            continue
        state = int(parameter.automation_state)
        wanted.append((parameter, dict(probe, state=state, values=[])))
    moving = [(parameter, probe) for parameter, probe in wanted if probe["state"] == 1]
    values = yield from _at_times(run.song, moving)
    answered = []
    for parameter, probe in wanted:
        if probe["state"] != 1:
            answered.append(dict(probe, values=[parameter.value] * len(probe["times"])))
        elif values:
            answered.append(probe)
    return answered


def _at_times(song: Any, probes: list[Any]) -> Generator[bool, None, bool]:
    """Fills in the values, unless the song plays."""
    if not probes or song.is_playing:
        return False
    # There is one playhead, so a second reader waits its turn.
    while _samplers:
        yield True
    _samplers.append(probes)
    try:
        yield from _pause()
        playhead, loop_length = song.current_song_time, song.loop_length
        times = sorted({each for _, probe in probes for each in probe["times"]})
        try:
            # The playhead cannot pass the song's end, which the loop pushes out.
            for _ in range(MOST_STRETCHES):
                if song.song_length < times[-1]:
                    song.loop_length = song.song_length - song.loop_start
            for beat in times:
                if not (yield from _locate(song, beat)):
                    return False
                for parameter, probe in probes:
                    probe["values"] += [parameter.value] * probe["times"].count(beat)
        finally:
            if not song.is_playing:
                song.current_song_time = min(playhead, song.song_length)
            if song.loop_length != loop_length:
                song.loop_length = loop_length
        yield from _pause()
        return True
    finally:
        _samplers.clear()


def _locate(song: Any, beat: float) -> Generator[bool, None, bool]:
    song.current_song_time = beat
    give_up = time.monotonic() + PATIENCE_S
    while time.monotonic() < give_up and not song.is_playing:
        yield from _pause()
        if abs(song.current_song_time - beat) < 2e-4:
            return True
    return False


def _pause() -> Generator[bool, None, None]:
    yield from members.pause(SETTLE_S)
