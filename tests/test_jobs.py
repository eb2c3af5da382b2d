"""Whole jobs through the official MCP client, each within its number of calls."""

import math
import re

import pytest
from conversation import applied, converse, plan_of
from harness import change, differences, step, write_wav

SETUP = """
Note = Live.Clip.MidiNoteSpecification
track = song.tracks[0]
def knob(device, name):
    return next(each for each in device.parameters if each.name == name)
def shown(parameter):
    return parameter.str_for_value(parameter.value)
def notes(clip):
    row = lambda n: [n.pitch, round(n.start_time, 3), n.probability, n.velocity_deviation]
    return sorted(map(row, clip.get_all_notes_extended()))
"""


@pytest.fixture
def live(any_live):
    any_live.run(SETUP)
    return any_live


def test_a_drum_rack_from_a_folder_and_a_beat(studio, live, tmp_path):
    folder = tmp_path / "Trommeln für mich"
    drums = ["Kick", "Snare", "Clap", "Closed Hat", "Open Hat", "Tom", "Crash", "Pércussion"]
    for name in drums:
        for number in range(1, 5):
            write_wav(folder / f"{name} {number}.wav")
    for number in range(4):
        write_wav(folder / f"Groove Loop 12{number}bpm.wav", 8)
    (folder / "Broken Ride.wav").write_bytes(b"RIFF" + bytes(20))
    for name in drums[:3]:
        (folder / f"._{name} 1.wav").write_bytes(bytes(4096))
    before = live.state()

    if live("app.get_minor_version()") != 4:
        refused = studio.text("load_sound", target="track 1", sound=str(folder), apply=True)
        assert "UNSUPPORTED" in refused and "Places" in refused and live.state() == before
        live(f"standin.add_place({str(folder)!r})")

    async def story(say):
        kit = await say("load_sound", target="track 1", sound=str(folder), apply=True)
        beat = "kick 1/4: x.x.; snare 1/4: .x.x; hat 1/8: xxxxxxxx"
        return kit, await say("write_notes", target="track 1/scene 1", notes=beat, apply=True)

    kit, beat = converse(studio, 2, story)
    changes = f"{applied(kit)}, {applied(beat)}"
    assert all(name in kit for name in ("Broken Ride.wav", "._Kick 1.wav", "Groove Loop 120bpm"))
    filled = "[p for p in track.devices[0].drum_pads if len(p.chains)]"
    pads = dict(live(f"[[p.note, [p.chains[0].name, p.chains[0].choke_group]] for p in {filled}]"))
    assert pads[36][0].startswith("Kick") and pads[38][0].startswith("Snare")
    assert "Hat" in pads[42][0] and pads[42][1] == pads[46][1] != 0 == pads[36][1]
    assert {row[0] for row in live("notes(track.clip_slots[0].clip)")} == {36, 38, 42}
    studio.apply("revert_change", change=changes)
    assert differences(before, live.state()) == []


def test_undo_what_you_did_to_the_bass_and_keep_my_edits(studio, live):
    live("track.name = 'Bass'; gain = knob(standin.add_device(track, 'EQ Eight'), '1 Gain A')")
    live("track.clip_slots[0].create_clip(4.0); clip = track.clip_slots[0].clip")
    studio.set("Bass", "volume", "-6 dB")
    studio.set("track 2", "volume", "-3 dB")
    studio.set("Bass/EQ Eight", "1 Gain A", "4 dB")
    studio.apply("write_notes", target="Bass/scene 1", notes="1|1 C1 1/4; 1|3 D1 1/4")
    live("other = song.tracks[1]; standin.move_track(track, 3)")
    live("track.mixer_device.volume.value = 0.5")
    live("clip.add_new_notes((Note(70, 1.0, 1.0), Note(71, 3.0, 1.0)))")
    studio.cli("stop")
    edited = live.state()

    async def story(say):
        history = await say("list_changes", target="Bass", since="15 min")
        ids = re.findall(r"(?m)^(c\d+) ", history)
        assert ids == ["c4", "c3", "c1"]
        return await say("revert_change", change=", ".join(ids), apply=True)

    reply = converse(studio, 2, story)
    assert "conflict" in reply and "volume" in reply
    assert live("[gain.value, [n[0] for n in notes(clip)], song.tracks[3].name]") == [
        0,
        [70, 71],
        "Bass",
    ]
    assert live("[track.mixer_device.volume.value, shown(other.mixer_device.volume)]") == [
        0.5,
        "-3.0 dB",
    ]
    studio.apply("revert_change", change=applied(reply))
    assert differences(edited, live.state()) == []


@pytest.mark.parametrize("is_on_timeline", [False, True])
def test_swing_these_hats_then_less_then_a_fill(studio, live, is_on_timeline):
    live("song.signature_numerator = 6; song.signature_denominator = 8")
    live("rack = standin.add_device(track, 'Drum Rack')")
    for note, name in (36, "Kick"), (38, "Snare"), (42, "Closed Hat"):
        live(f"standin.add_chain(rack, {note}).name = {name!r}")
    live("track.clip_slots[0].create_clip(24.0); clip = track.clip_slots[0].clip")
    live("clip.add_new_notes(tuple(Note(42, n / 4, 0.1, probability=0.75) for n in range(96)))")
    live(
        "clip.add_new_notes(tuple(Note(36, n * .75, .1, velocity_deviation=9) for n in range(32)))"
    )
    if is_on_timeline:
        live("clip = track.duplicate_clip_to_arrangement(clip, 0.0)")
    live("song.view.selected_track = track; song.view.detail_clip = clip")
    live("standin.set_expression(clip, clip.get_all_notes_extended()[0].note_id, 0.5)")
    before, kicks = live.state(), live("notes(clip)")[:32]

    async def story(say):
        changes, offsets = [], []
        for amount in "60%", "30%":
            hats = dict(target="selected", pitch="hats", swing=amount, apply=True)
            changes.append(applied(await say("reshape_notes", **hats)))
            offsets.append(live("notes(clip)")[33][1] - 0.25)
        assert offsets[1] == pytest.approx(offsets[0] / 2, abs=0.002) and offsets[1] > 0
        fill = "8|4 D1 1/16; 8|5 D1 1/16; 8|6 D1 1/16"
        return [
            *changes,
            applied(await say("write_notes", target="selected", notes=fill, apply=True)),
        ]

    changes = converse(studio, 4, story)
    after = live("notes(clip)")
    assert after[:32] == kicks and [row[1] for row in after[32:35]] == [22.5, 23, 23.5]
    assert {row[2] for row in after[35:]} == {0.75}
    studio.apply("revert_change", change=", ".join(changes))
    assert differences(before, live.state()) == []


def test_sweep_the_filter_with_a_delay_throw_at_the_end(studio, live):
    live("track.name = 'Pad'; cutoff = knob(standin.add_device(track, 'Auto Filter'), 'Frequency')")
    live("track.clip_slots[0].create_clip(160.0)")
    live("track.duplicate_clip_to_arrangement(track.clip_slots[0].clip, 0.0) and None")
    live("standin.automate(cutoff, [(0.0, cutoff.max), (160.0, cutoff.min)])")
    before = live.state()

    def hertz(beat):
        live(f"song.current_song_time = {beat}")
        live.wait_for(f"abs(song.current_song_time - {beat}) < 1e-6")
        number, unit = live("shown(cutoff)").split()
        return float(number) * (1000 if unit == "kHz" else 1)

    outside = [hertz(beat) for beat in (40.0, 95.9, 128.1, 150.0)]
    bars = dict(target="Pad", range="bars 25-32")
    sweep = {"parameter": "Auto Filter/Frequency", "from": "200 Hz", "to": "12 kHz"}
    steps = [step("write_automation", **bars, **each) for each in (sweep, {"recipe": "dub_throw"})]

    async def story(say):
        asked = await say("apply_plan", steps=steps, apply=True)
        return asked if "UNSUPPORTED" in asked else await say("apply_plan", plan=plan_of(asked))

    reply = converse(studio, 2, story)
    if live("app.get_minor_version()") != 4:
        assert "12.4" in reply and "Session clip" in reply and live.state() == before
        return
    assert applied(reply) and all(word in reply for word in ("lane", "afterwards", "read back"))
    path = [hertz(beat) for beat in (96.0001, 104.0, 112.0, 120.0, 127.9999)]
    assert [path[0], path[-1]] == [200, 12000]
    octaves = [math.log2(high / low) for low, high in zip(path, path[1:])]
    assert octaves == pytest.approx([math.log2(60) / 4] * 4, abs=0.03)
    assert [hertz(beat) for beat in (40.0, 95.9, 128.1, 150.0)] == outside


SIXTY_TRACKS = """
for n in range(56):
    song.create_midi_track(0)
parts = list(song.tracks)[:58]
for n, part in enumerate(parts[:50]):
    part.name = "Part %d" % n
    standin.add_device(part, "Operator")
    slot = part.clip_slots[0]; slot.create_clip(32.0)
    slot.clip.add_new_notes(tuple(Note(pitch, 0.0, 32.0) for pitch in (60, 64, 67)))
    for start in 0.0, 64.0:
        part.duplicate_clip_to_arrangement(slot.clip, start)
pad = parts[0]; pad.name = "Pad"
group = standin.group_tracks(parts[:4], "Synths"); standin.group_tracks(parts[4:9], "Keys")
"""
CAUSES = {
    "deactivated": "for clip in pad.arrangement_clips: clip.muted = True",
    "no instrument": "pad.delete_device(0)",
    "is off": "pad.devices[0].parameters[0].value = 0",
    "is closed": "f = knob(standin.add_device(pad, 'Auto Filter'), 'Frequency'); f.value = f.min",
    "Mute at On": "knob(standin.add_device(pad, 'Utility'), 'Mute').value = 1",
    "its fader": "pad.mixer_device.volume.value = 0",
    "group Synths is muted": "group.mute = True",
    "goes nowhere": "pad.output_routing_type = pad.available_output_routing_types[-1]",
    "another solo": "parts[20].solo = True",
}


def test_what_is_unfinished_and_why_cant_i_hear_the_pad(studio, live):
    live.run(SIXTY_TRACKS)

    async def story(say):
        return await say("critique_set")

    overview = converse(studio, 1, story)
    assert "role_gap" in overview and "bars 9-16" in overview and "empty_track" in overview
    assert len(overview) < 1500 * 4 and "cursor" not in overview
    for evidence, line in CAUSES.items():
        live.run(f"song.begin_undo_step()\n{line}\nsong.end_undo_step()")
        before = live.state()
        (cause,) = [
            finding
            for finding in studio.call("critique_set", focus="Pad")["findings"]
            if finding["kind"] == "silent_track"
        ]
        assert evidence in cause["evidence"] and live.state() == before
        if evidence == "no instrument":
            studio.apply("load_sound", target="Pad", sound="Operator")
        else:
            assert cause["plan"], cause
            studio.apply("apply_plan", plan=cause["plan"])
    assert "silent_track" not in studio.text("critique_set", focus="Pad")
    studio.apply("set_values", changes=[change("Pad/Auto Filter", "Frequency", "27 Hz")])
    reply = converse(studio, 1, story)
    assert "1. silent_track Pad: the low-pass filter" in reply and len(reply) < 1500 * 4
