"""Every row of the table of properties is written, read back from Live itself, and reverted.

The rows come from the reference page, which another test holds to the table.
"""

import re

from harness import ROOT, change, differences, write_wav

SETUP = """
def follow(thing, member):
    for part in member.split("."):
        thing = thing[int(part)] if part.isdigit() else getattr(thing, part)
    return thing
def seen(thing, member):
    found = follow(thing, member)
    if member == "warp_markers":
        return [[each.beat_time, each.sample_time] for each in found]
    if member == "visible_modulation_target_names":
        return [thing.get_modulation_value(n, s) for n in range(len(found)) for s in range(11)]
    if member == "sample.slices":
        return list(found)
    return getattr(found, "display_name", None) or getattr(found, "name", found)
def device(name):
    track = song.create_midi_track(-1) or song.tracks[-1]; track.name = name + " track"
    return standin.add_device(track, name)
midi, audio, _ = list(song.tracks)[1:]
midi.name, audio.name = "Midi", "Audio"
group = standin.group_tracks([song.tracks[0]], "Bus")
rack = standin.add_device(midi, "Drum Rack"); chain = standin.add_chain(rack, 36)
standin.add_device(chain, "Operator")
song.set_or_delete_cue()
grooves = [standin.add_groove(name) for name in ("Straight", "Swung")]
"""
OWNERS = {
    "song": ("song", "song"),
    "track": ("Audio", "audio"),
    "group": ("Bus", "group"),
    "return": ("return B", "song.return_tracks[1]"),
    "main": ("main", "song.master_track"),
    "scene": ("scene 2", "song.scenes[1]"),
    "locator": ("locator 1", "song.cue_points[0]"),
    "clip": ("Audio/scene 1", "audio.clip_slots[0].clip"),
    "device": ("Midi/device 1", "rack"),
    "chain": ("Midi/device 1/chain 1", "chain"),
    "take": ("Midi/take 1", "midi.take_lanes[0]"),
    "groove": ("groove 1", "song.groove_pool.grooves[0]"),
}
#: Values to try in turn, by how the page describes them. One differs from the present value.
FORMS = {
    "text of": ["Renamed"],
    "on or off": ["on", "off"],
    "a level": ["-7.5 dB"],
    "50L": ["12L"],
    "50A": ["12B"],
    "0%": ["35%"],
    "1, 2, 4": ["8"],
    "a colour": ["7", "8"],
    "a note name": ["F#"],
    "one of Live's scales": ["Dorian"],
    "an object's": ["Swung"],
    "a note such": ["D1"],
    "whole semitones": ["-5"],
    "every marker": ["beat 1 = 0 s; beat 4 = 1 s; beat 5 = 2 s"],
    "every slice": ["0 s; 0.3 s; 0.7 s"],
    "rows to change": ["LFO 1 > Osc 1 Pos = 40%"],
}
SPECIAL = {"sample_start": "0.5 s", "sample_end": "1.5 s", "voices": "8", "macros": "4"}
SPECIAL["meld_voices"] = "4"
FROM_LIVE_12 = ("Roar", "Meld")
#: What must be set first for a menu to offer a second entry.
FIRST = {"input_channel": ("input", "Midi"), "sidechain_channel": ("sidechain", "Midi")}
FIRST["output_channel"] = ("output", "Ext. Out")


def rows():
    page = (ROOT / "docs" / "tools.md").read_text(encoding="utf-8").split("can set\n")[-1]
    found = re.findall(r"(?m)^\| `(\w+)` \| (.*?) \| (.*?) \| `(.*?)` \| (.*?) ?\|$", page)
    assert len(found) == page.count("\n| `") > 100
    return [(name, owner, *rest) for name, owners, *rest in found for owner in owners.split(", ")]


def candidates(studio, target, name, form):
    for start, values in FORMS.items():
        if form.startswith(start):
            return values
    if form.startswith("one of"):
        return form[len("one of ") :].split(", ")
    if "menu" in form:
        offer = studio.call("set_values", changes=[change(target, name, "?")])
        entries = offer["outcome"]["next_step"].partition(": ")[2].rstrip(".")
        return [entry.strip('"`') for entry in entries.split(", ")]
    low, high = map(float, re.search(r"(-?[\d.]+) to (-?[\d.]+)", form).groups())
    return [str(round(low + (high - low) * share)) for share in (0.2, 0.6)]


def check(studio, live, target, thing, name, values, member):
    """What went wrong, if anything."""
    read = f"seen({thing}, {member!r})"
    before, old = live.state(), live(read)
    for value in values:
        result = studio.call("set_values", changes=[change(target, name, value)], apply=True)
        if result["outcome"]["code"] == "NEEDS_CONFIRMATION":
            result = studio.call("apply_plan", plan=result["plan"])
        if result["outcome"]["kind"] != "applied":
            return result["message"]
        if live(read) != old:
            reverted = studio.call("revert_change", change=result["change"], apply=True)
            is_back = reverted["outcome"]["verified"] and live(read) == old
            return differences(before, live.state()) or (None if is_back else reverted["message"])
    return f"it stayed {old} through {values}"


def test_every_row_is_written_read_back_and_reverted(studio, any_live, tmp_path):
    live = any_live
    version = studio.call("get_status")["live_version"]
    files = [write_wav(tmp_path / "samples" / f"{name}.wav", 2) for name in "AB"]
    live.run(SETUP)
    live(f"audio.clip_slots[0].create_audio_clip({files[0]!r}) and None")
    live(f"standin.add_place({str(tmp_path / 'samples')!r})")
    live("audio.clip_slots[0].clip.groove = song.groove_pool.grooves[0]")
    has_takes = live("hasattr(midi, 'create_take_lane') and bool(midi.create_take_lane())")
    owners, problems, written = dict(OWNERS), {}, 0

    def is_later(since):
        return [*map(int, (since or "0").split("."))] > [*map(int, version.split("."))]

    for name, owner, form, member, since in rows():
        if (owner == "take" and not has_takes) or (owner in FROM_LIVE_12 and is_later("12")):
            continue
        if owner not in owners:
            owners[owner] = f"{owner} track/device 1", f"device_{len(owners)}"
            live(f"{owners[owner][1]} = device({owner!r})")
            if owner == "Simpler":
                studio.apply("load_sound", True, target="Simpler track", sound=files[0])
                live(f"{owners[owner][1]} = song.tracks[-1].devices[0]")
                live(f"{owners[owner][1]}.playback_mode = 2")
        target, thing = owners[owner]
        if name in FIRST:
            studio.set(target, *FIRST[name])
        special = files[1] if name == "sample" else SPECIAL.get(name)
        values = [special] if special else candidates(studio, target, name, form)
        if is_later(since):
            result = studio.call("set_values", changes=[change(target, name, values[0])])
            problem = result["outcome"]["code"] != "UNSUPPORTED" and result["message"]
        else:
            problem, written = check(studio, live, target, thing, name, values, member), written + 1
        if problem:
            problems[f"{owner} {name}"] = problem
    assert not problems, "\n".join(f"{row}: {problem}" for row, problem in problems.items())
    assert written > 150
