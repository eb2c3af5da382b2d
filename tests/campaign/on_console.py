"""Runs on the stand-in's console: the stage, the producer, and the witness of every write."""

# ruff: noqa: F821 (the console has `song`, `standin` and `Live`)

import collections
import random
import sys
import time

TRACKS = SCENES = 4
# Agents write levels under 0 dB, which the witness knows by their labels.
PRODUCERS_LOWEST = 0.86


def build_stage():
    standin.load_set()
    open_song = open_set()
    for _ in range(2):
        open_song.delete_track(2)
        open_song.create_midi_track(-1)
    while len(open_song.scenes) > SCENES:
        open_song.delete_scene(SCENES)
    for track in open_song.tracks:
        track.clip_slots[0].create_clip(4.0)
    standin.add_device(open_song.master_track, "EQ Eight")


def open_set():
    return Live.Application.get_application().get_document()


def clips_of(track):
    in_slots = [slot.clip for slot in track.clip_slots if slot.has_clip]
    return in_slots + list(track.arrangement_clips)


def census():
    """Each mark in the set, by its place."""
    found, now = {}, open_set()
    named = list(now.scenes)
    for track in now.tracks:
        clips, volume = clips_of(track), track.mixer_device.volume
        named += [track, *track.devices, *clips]
        level = volume.value
        mark = repr(level) if level > PRODUCERS_LOWEST else volume.str_for_value(level)
        found[track._live_ptr, "volume"] = mark
        for clip in clips:
            for note in clip.get_all_notes_extended():
                found[clip._live_ptr, note.note_id] = f"note {note.pitch} {note.start_time:g}"
    found.update(((thing._live_ptr, "name"), thing.name) for thing in named)
    for device in now.master_track.devices:
        for parameter in device.parameters:
            if parameter.name == "1 Frequency A":
                found[device._live_ptr, "frequency"] = parameter.str_for_value(parameter.value)
    return found


def writer():
    """The batch that the script is running, or else a surface's step."""
    frame = sys._getframe()
    while frame is not None and frame.f_code.co_name != "run_batch":
        frame = frame.f_back
    return "surface" if frame is None else frame.f_locals["batch"]


class Witness:
    """Takes a census whenever the hand changes, and only looks on."""

    def __init__(self):
        self.deeds, self._hand, self._marks = [], None, {}
        runtime = standin._rt
        write = runtime.write

        def witnessed(*arguments):
            if runtime.in_script:
                self.pass_to(writer())
            return write(*arguments)

        runtime.write = witnessed

    def pass_to(self, hand):
        if hand == self._hand != "surface":
            return
        if self._hand is not None:
            self._note(census())
        self._hand, self._since = hand, time.monotonic()

    def _note(self, marks):
        before, after = (collections.Counter(it.values()) for it in (self._marks, marks))
        successors = {mark: marks.get(place) for place, mark in self._marks.items()}
        gone = {mark: successors[mark] for mark in before - after}
        came = list((after - before).elements())
        self.deeds.append({"hand": self._hand, "time": self._since, "came": came, "gone": gone})
        self._marks = marks

    def take(self):
        self.pass_to(None)
        deeds, self.deeds = self.deeds, []
        return deeds


class Producer:
    def __init__(self):
        self.random, self.marks, self.chance = None, [], 0
        self._timer = Live.Base.Timer(callback=self._tick, interval=10, repeat=True, start=True)

    def begin(self, seed, chance):
        self.open_another()
        self.random, self.marks, self.chance = random.Random(seed), [], chance

    def open_another(self):
        witness.pass_to("loading")
        build_stage()
        witness.pass_to(None)

    def end(self):
        self.chance = 0
        return self.marks

    def _tick(self):
        witness.pass_to(None)
        if self.chance and len(self.marks) < 600 and self.random.random() < self.chance:
            witness.pass_to("producer")
            self.marks.append(self._edit(open_set(), len(self.marks)))
            witness.pass_to(None)

    def _edit(self, now, number):
        choose, name = self.random.choice, f"producer{number}x"
        track = choose(list(now.tracks))
        clips = clips_of(track)
        empty = [slot for slot in track.clip_slots if not slot.has_clip]
        kind = choose(["track", "scene", "level", "clip", "note", "note", "new", "device", "order"])
        if kind == "level":
            track.mixer_device.volume.value = level = 0.875 + number / 16384
            return repr(level)
        if kind == "note" and clips:
            pitch, start = 80 + number // 16, number % 16 / 4
            choose(clips).add_new_notes((Live.Clip.MidiNoteSpecification(pitch, start, 0.25),))
            return f"note {pitch} {start:g}"
        if kind == "order":
            standin.move_track(track, 0)
            return None
        if kind == "new" and empty:
            slot = choose(empty)
            slot.create_clip(4.0)
            slot.clip.name = name
        elif kind == "device" and len(track.devices) < 2:
            standin.add_device(track, "Utility").name = name
        elif kind == "clip" and clips:
            choose(clips).name = name
        else:
            (choose(list(now.scenes)) if kind == "scene" else track).name = name
        return name


witness, producer = Witness(), Producer()
