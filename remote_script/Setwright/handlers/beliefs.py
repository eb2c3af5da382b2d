"""What Setwright and its stand-in believe of Live, as checks that are safe on a real one.

Each takes the song and a new MIDI track. One that must wait for Live is a generator.
"""

from __future__ import annotations

import time

import Live  # type: ignore[import-not-found]

from . import members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Generator

    Waiting = Generator[bool, None, None]

SLOW_TICK_S = 0.15
ALL: list[tuple[str, Callable[[Any, Any], Any]]] = []


class Untestable(Exception):
    pass


def belief(text: str) -> Callable[[Callable[[Any, Any], Any]], None]:
    return lambda check: ALL.append((text, check))


def untestable(text: str, why: str) -> None:
    def check(song: Any, track: Any) -> None:
        raise Untestable(why)

    ALL.append((text, check))


def expect(found: Any, wanted: Any) -> None:
    if not members.same(found, wanted):
        raise AssertionError(f"expected {wanted!r}, found {found!r}")


def raises(kind: type, action: Callable[..., Any], *arguments: Any) -> None:
    try:
        action(*arguments)
    except Exception as error:
        expect(kind.__name__ if isinstance(error, kind) else type(error).__name__, kind.__name__)
    else:
        raise AssertionError(f"expected {kind.__name__}, and nothing was raised")


def since(*version: int) -> bool:
    app = Live.Application.get_application()
    return (app.get_major_version(), app.get_minor_version(), app.get_bugfix_version()) >= version


def new_clip(track: Any, slot: int = 0, beats: float = 4.0) -> Any:
    track.clip_slots[slot].create_clip(beats)
    return track.clip_slots[slot].clip


def add_notes(clip: Any, *spans: tuple[float, float]) -> Any:
    specify = Live.Clip.MidiNoteSpecification
    return clip.add_new_notes(tuple(specify(pitch=60, start_time=a, duration=b) for a, b in spans))


def load(song: Any, track: Any, shelf: str, name: str) -> Generator[bool, None, Any]:
    browser = Live.Application.get_application().browser
    items = getattr(browser, shelf).children
    if name not in [item.name for item in items]:
        raise Untestable(f"this Live has no {name}")
    song.view.selected_track = track
    expect(browser.load_item(next(item for item in items if item.name == name)), None)
    yield from members.pause(SLOW_TICK_S)
    return track.devices[len(track.devices) - 1]


@belief("a member exists only from its version on")
def _(song: Any, track: Any) -> None:
    found = [hasattr(track, name) for name in ("create_clip", "create_midi_clip", "insert_device")]
    expect(found, [False, since(12, 1, 10), since(12, 3)])


@belief("a property that cannot be set raises AttributeError")
def _(song: Any, track: Any) -> None:
    raises(AttributeError, setattr, new_clip(track), "start_time", 1.0)


@belief("keywords, and floats for integers, raise TypeError")
def _(song: Any, track: Any) -> None:
    raises(TypeError, lambda: track.clip_slots[1].create_clip(length=4))
    raises(TypeError, setattr, new_clip(track).view, "grid_quantization", 4.0)


@belief("vectors are not lists, and two reads of an object are equal")
def _(song: Any, track: Any) -> None:
    expect([isinstance(song.tracks, (list, tuple)), hasattr(song.tracks, "index")], [False, False])
    expect(song.tracks[0] == song.tracks[0], True)


@belief("a deleted object equals None, and its members raise TypeError")
def _(song: Any, track: Any) -> None:
    song.delete_track(len(song.tracks) - 1)
    expect(track == None, True)  # noqa: E711
    raises(TypeError, getattr, track, "name")


@belief("the main track's mute raises RuntimeError")
def _(song: Any, track: Any) -> None:
    raises(RuntimeError, getattr, song.master_track, "mute")


@belief("a write inside a listener raises")
def _(song: Any, track: Any) -> Waiting:
    refusals = []

    def listener() -> None:
        try:
            track.name = "inside"
        except RuntimeError as error:
            refusals.append(error)

    track.add_color_index_listener(listener)
    track.color_index = (track.color_index + 1) % 60
    yield from members.pause(0)
    track.remove_color_index_listener(listener)
    expect(len(refusals), 1)


@belief("a timer fires at most every 10 ms")
def _(song: Any, track: Any) -> Waiting:
    calls: list[None] = []
    clock = time.monotonic
    timer = Live.Base.Timer(
        callback=lambda: calls.append(None), interval=1, repeat=True, start=True
    )
    began = clock()
    yield from members.pause(2 * SLOW_TICK_S)
    timer.stop()
    expect(0 < len(calls) <= (clock() - began) / 0.008 + 2, True)


untestable("loading a set makes a new surface", "it would close the set")


@belief("the loop switch reads its old value until a later tick")
def _(song: Any, track: Any) -> Waiting:
    was = song.loop
    song.loop = not was
    at_once = song.loop
    yield from members.pause(SLOW_TICK_S)
    expect([at_once, song.loop], [was, not was])


@belief("a parameter keeps 32 bits, and raises above its maximum")
def _(song: Any, track: Any) -> None:
    volume = track.mixer_device.volume
    volume.value = 0.7
    raises(Exception, setattr, volume, "value", 1.5)
    expect(repr(volume.value), "0.699999988079071")


@belief("only a stepped parameter has items, and only a continuous one a default")
def _(song: Any, track: Any) -> None:
    raises(Exception, getattr, track.mixer_device.volume, "value_items")
    raises(Exception, getattr, track.mixer_device.track_activator, "default_value")


@belief("the fader's curve")
def _(song: Any, track: Any) -> None:
    shown = [str(track.mixer_device.volume.str_for_value(value)) for value in (0.85, 0.2)]
    expect(shown, ["0.0 dB", "-34.4 dB"])


@belief("EQ Eight's parameters were renamed between 12.1 and 12.4")
def _(song: Any, track: Any) -> Waiting:
    names = [
        each.name for each in (yield from load(song, track, "audio_effects", "EQ Eight")).parameters
    ]
    if since(12, 2) and not since(12, 4):
        raise Untestable("it is not known in which version")
    expect(("1 Q A" if since(12, 4) else "1 Resonance A") in names, True)


@belief("a return's name gets its letter, and a colour snaps to the palette")
def _(song: Any, track: Any) -> None:
    song.create_return_track()
    last = song.return_tracks[len(song.return_tracks) - 1]
    last.name, track.color = "X", 0xFF0000
    expect([last.name[1:], track.color], ["-X", 0xFF3636])


@belief("undo passes over solo, and takes back the edit before it")
def _(song: Any, track: Any) -> Waiting:
    song.begin_undo_step()
    track.name = "renamed"
    song.end_undo_step()
    track.solo = True
    yield from members.pause(SLOW_TICK_S)
    song.undo()
    expect([track.solo, track.name == "renamed"], [True, False])


@belief("a parameter written with notes is a second undo step")
def _(song: Any, track: Any) -> Waiting:
    clip = new_clip(track)
    yield from members.pause(SLOW_TICK_S)
    song.begin_undo_step()
    add_notes(clip, (0.0, 1.0))
    track.mixer_device.panning.value = 0.5
    song.end_undo_step()
    yield from members.pause(SLOW_TICK_S)
    song.undo()
    expect([len(clip.get_all_notes_extended()), track.mixer_device.panning.value], [1, 0.0])


@belief("a note inside another of its pitch shortens that one")
def _(song: Any, track: Any) -> None:
    clip = new_clip(track)
    add_notes(clip, (0.0, 2.0))
    add_notes(clip, (1.0, 0.5))
    expect(sorted(note.duration for note in clip.get_all_notes_extended()), [0.5, 1.0])


@belief("notes are modified only through the vector that Live gave")
def _(song: Any, track: Any) -> None:
    clip = new_clip(track)
    add_notes(clip, (0.0, 1.0))
    notes = clip.get_all_notes_extended()
    raises(Exception, clip.apply_note_modifications, list(notes))
    clip.apply_note_modifications(notes)


@belief("an unlooped clip ignores its start marker, and a loop cannot start at its end")
def _(song: Any, track: Any) -> None:
    clip = new_clip(track)
    raises(Exception, setattr, clip, "loop_start", 4.0)
    clip.looping = False
    clip.start_marker = 1.0
    expect(clip.start_marker, 0.0)


@belief("duplicating a slot destroys the clip below it")
def _(song: Any, track: Any) -> None:
    new_clip(track)
    new_clip(track, 1, 8.0)
    track.duplicate_clip_slot(0)
    expect(track.clip_slots[1].clip.length, 4.0)


@belief("a new Arrangement clip trims the one under it")
def _(song: Any, track: Any) -> None:
    for start in (0.0, 2.0):
        track.duplicate_clip_to_arrangement(new_clip(track, int(start)), start)
    expect([clip.end_time for clip in track.arrangement_clips], [2.0, 6.0])


untestable("duplicating an Arrangement clip onto another crashes Live", "it would crash Live")


@belief("a looped Arrangement clip keeps its end when its loop changes")
def _(song: Any, track: Any) -> None:
    clip = track.duplicate_clip_to_arrangement(new_clip(track), 0.0)
    clip.loop_end = 2.0
    expect([clip.length, clip.end_time], [2.0, 4.0])


@belief("a locator is added at the playhead, and deleted by the same call")
def _(song: Any, track: Any) -> Waiting:
    song.current_song_time, times = 4.0, []
    for _turn in range(2):
        yield from members.pause(SLOW_TICK_S)
        song.set_or_delete_cue()
        times.append([cue.time for cue in song.cue_points])
    expect(times, [[4.0], []])


@belief("only a Session clip takes an envelope, and only once")
def _(song: Any, track: Any) -> None:
    clip, pan = new_clip(track), track.mixer_device.panning
    placed = track.duplicate_clip_to_arrangement(clip, 0.0)
    raises(Exception, placed.create_automation_envelope, pan)
    clip.create_automation_envelope(pan)
    raises(Exception, clip.create_automation_envelope, pan)


@belief("an envelope's step begins just after its time")
def _(song: Any, track: Any) -> None:
    envelope = new_clip(track).create_automation_envelope(track.mixer_device.panning)
    envelope.insert_step(1.0, 1.0, 0.5)
    expect([envelope.value_at_time(1.0), envelope.value_at_time(1.001)], [0.0, 0.5])


@belief("a track has no routings in the tick that makes it")
def _(song: Any, track: Any) -> None:
    song.create_audio_track(-1)
    offered = song.tracks[len(song.tracks) - 1].available_input_routing_types
    expect(any(each.display_name for each in offered), False)


@belief("the browser loads onto the selected track, and replaces its instrument")
def _(song: Any, track: Any) -> Waiting:
    for name in ("Simpler", "Impulse"):
        yield from load(song, track, "instruments", name)
    expect(len(track.devices), 1)


@belief("every new chain of a Drum Rack starts on note 36")
def _(song: Any, track: Any) -> Waiting:
    if not since(12, 3):
        raise Untestable("it needs Live 12.3")
    rack = yield from load(song, track, "instruments", "Drum Rack")
    expect([rack.insert_chain().in_note for _ in range(2)], [36, 36])
