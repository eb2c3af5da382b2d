"""Runs the beliefs for `setwright selftest`, each on a scratch track of an empty set."""

from __future__ import annotations

import json

from . import beliefs, members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator

    from ..run import Run


def survey(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    song = run.song
    counts = [len(song.tracks), len(song.return_tracks), len(song.scenes), song.tempo]
    found = {"counts": counts, "main_devices": len(song.master_track.devices)}
    yield False
    return json.dumps(dict(found, material=_material(song)))


def probe(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    song, (text, belief) = run.song, beliefs.ALL[request["number"] - 1]
    told = {"belief": text}
    if _material(song):
        return json.dumps(dict(told, skipped="the set is not empty"))
    tracks, returns, selected = len(song.tracks), len(song.return_tracks), song.view.selected_track
    playhead, is_looping = song.current_song_time, song.loop
    try:
        song.create_midi_track(-1)
        yield from members.pause(0)
        yield from belief(song, song.tracks[tracks]) or ()
    except beliefs.Untestable as why:
        told["skipped"] = str(why)
    except AssertionError as why:
        told["failed"] = str(why)
    except Exception as error:
        # Live's own words could hold a name or a path.
        told["failed"] = f"it raised {type(error).__name__}"
    finally:
        while len(song.tracks) > tracks:
            song.delete_track(tracks)
        while len(song.return_tracks) > returns:
            song.delete_return_track(returns)
        song.view.selected_track, song.current_song_time, song.loop = selected, playhead, is_looping
    yield from members.pause(0)
    return json.dumps(told)


def _material(song: Any) -> str | None:
    """A new set has effects on its returns, so only the tracks count."""
    for track in song.tracks:
        if any(slot.has_clip for slot in track.clip_slots):
            return "it has clips"
        if not track.is_foldable and len(track.arrangement_clips):
            return "it has clips in the Arrangement"
        if len(track.devices):
            return "it has devices on its tracks"
    if len(song.cue_points):
        return "it has locators"
    return "it is playing" if song.is_playing else None
