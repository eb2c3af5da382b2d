"""Five of the twelve jobs. The others lie with the tests of their subjects."""

import math
import re
import time

import pytest
from conversation import applied, ask, converse, plan_of, settle_in, take_back, undisturbed
from harness import differences, step, write_wav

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


def test_job_04_a_drum_rack_from_a_folder_and_a_beat(studio, live, tmp_path):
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
    settle_in(live, solo="track")
    before = live.state()

    if live("app.get_minor_version()") != 4:
        refused = ask(studio, "load_sound", target="selected", sound=str(folder), apply=True)
        assert "UNSUPPORTED" in refused and "Places" in refused and live.state() == before
        live(f"standin.add_place({str(folder)!r})")

    async def story(say):
        kit = await say("load_sound", target="selected", sound=str(folder), apply=True)
        beat = "kick 1/4: x.x.; snare 1/4: .x.x; hat 1/8: xxxxxxxx"
        return kit, await say("write_notes", target="selected/scene 1", notes=beat, apply=True)

    with undisturbed(live):
        kit, beat = converse(studio, 2, story)
    for name, reason in ("Broken Ride", "corrupt"), ("._Kick 1", "metadata"), ("120bpm", "a loop"):
        assert re.search(rf"skipped \(.*{reason}.*\): .*{name}", kit)
    filled = "[p for p in track.devices[0].drum_pads if len(p.chains)]"
    pads = dict(live(f"[[p.note, [p.chains[0].name, p.chains[0].choke_group]] for p in {filled}]"))
    assert pads[36][0].startswith("Kick") and pads[38][0].startswith("Snare")
    assert "Hat" in pads[42][0] and pads[42][1] == pads[46][1] != 0 == pads[36][1]
    assert {row[0] for row in live("notes(track.clip_slots[0].clip)")} == {36, 38, 42}
    assert sum("Pércussion" in name for name, _ in pads.values()) == 4

    take_back(studio, applied(kit), applied(beat))
    assert differences(before, live.state()) == []

    live("mine = standin.add_chain(standin.add_device(track, 'Drum Rack'), 36)")
    live("standin.add_device(mine, 'Operator') and None")
    before = live.state()
    for target, sound in ("track 1", folder), ("track 1/Drum Rack/C1", folder / "Tom 1.wav"):
        assert plan_of(ask(studio, "load_sound", target=target, sound=str(sound), apply=True))
    assert live.state() == before


def test_job_05_undo_what_you_did_to_the_bass_and_keep_my_edits(studio, live):
    live("track.name = 'Bass'; gain = knob(standin.add_device(track, 'EQ Eight'), '1 Gain A')")
    live("track.clip_slots[0].create_clip(4.0); clip = track.clip_slots[0].clip")
    settle_in(live, solo="track")
    studio.set("Bass", "volume", "-6 dB")
    studio.set("track 2", "volume", "-3 dB")
    studio.set("Bass/EQ Eight", "1 Gain A", "4 dB")
    studio.apply("write_notes", target="Bass/scene 1", notes="1|1 C1 1/4; 1|3 D1 1/4")
    written = time.monotonic()
    live("other = song.tracks[1]; standin.move_track(track, 3)")
    live("track.mixer_device.volume.value = 0.5")
    live("clip.add_new_notes((Note(70, 1.0, 1.0), Note(71, 3.0, 1.0)))")
    studio.cli("stop")
    edited = live.state()

    async def story(say):
        history = await say("list_changes", target="Bass", since="15 min")
        ids = re.findall(r"(?m)^(c\d+) ", history)
        assert ids == ["c4", "c3", "c1"] and "Bass: volume 0.0 dB -> -6.0 dB" in history
        return await say("revert_change", change=", ".join(ids), apply=True)

    with undisturbed(live):
        reply = converse(studio, 2, story)
    assert re.search(r"conflict.*volume", reply), reply
    assert live("[gain.value, [n[0] for n in notes(clip)], song.tracks[3].name]") == [
        0,
        [70, 71],
        "Bass",
    ]
    assert live("[track.mixer_device.volume.value, shown(other.mixer_device.volume)]") == [
        0.5,
        "-3.0 dB",
    ]
    time.sleep(max(0, written + 2 - time.monotonic()))
    assert "c4 " not in ask(studio, "list_changes", target="Bass", since="1 s")
    take_back(studio, applied(reply))
    assert differences(edited, live.state()) == []

    for how in "standin.install_plugin(", "standin.add_plugin(track, ":
        live(how + "'Serum', ['Cutoff'], kind='instrument') and None")
    asked = ask(studio, "delete_objects", targets=["Bass/Serum"], apply=True)
    assert plan_of(asked) and "inner state of Serum" in asked and live("len(track.devices)") == 2


@pytest.mark.parametrize("is_on_timeline", [False, True])
def test_job_06_swing_these_hats_then_less_then_a_fill(studio, live, is_on_timeline):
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
    settle_in(live, solo="track")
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
        fill = "8|4 snare 1/8: xxx"
        return [
            *changes,
            applied(await say("write_notes", target="selected", notes=fill, apply=True)),
        ]

    with undisturbed(live):
        changes = converse(studio, 4, story)
    after = live("notes(clip)")
    assert after[:32] == kicks and [row[1] for row in after[32:35]] == [22.5, 23, 23.5]
    assert {row[2] for row in after[35:]} == {0.75}
    assert str(live.state()).count("'expression': 0.5") == 1
    take_back(studio, *changes)
    assert differences(before, live.state()) == []


def test_job_07_sweep_the_filter_with_a_delay_throw_at_the_end(studio, live):
    live("track.name = 'Pad'; cutoff = knob(standin.add_device(track, 'Auto Filter'), 'Frequency')")
    live("track.clip_slots[0].create_clip(160.0)")
    live("clip = track.duplicate_clip_to_arrangement(track.clip_slots[0].clip, 0.0)")
    live("standin.automate(cutoff, [(0.0, cutoff.max), (160.0, cutoff.min)])")
    settle_in(live, solo="track")
    live("song.view.detail_clip = clip")
    before = live.state()

    def shown_at(beat, parameter):
        live(f"song.current_song_time = {beat}")
        live.wait_for(f"abs(song.current_song_time - {beat}) < 1e-6")
        return live(f"shown({parameter})")

    def hertz(beat):
        number, unit = shown_at(beat, "cutoff").split()
        return float(number) * (1000 if unit == "kHz" else 1)

    outside = [hertz(beat) for beat in (40.0, 95.9, 128.1, 150.0)]
    inside = hertz(112.0)
    bars = dict(target="selected", range="bars 25-32")
    sweep = {"parameter": "Auto Filter/Frequency", "from": "200 Hz", "to": "12 kHz"}
    steps = [step("write_automation", **bars, **each) for each in (sweep, {"recipe": "dub_throw"})]

    async def story(say):
        asked = await say("apply_plan", steps=steps, apply=True)
        return asked if "UNSUPPORTED" in asked else await say("apply_plan", plan=plan_of(asked))

    with undisturbed(live):
        reply = converse(studio, 2, story)
    if live("app.get_minor_version()") != 4:
        assert "12.4" in reply and "Session clip" in reply and live.state() == before
        # The old Auto Filter, by the way that the refusal names.
        reply = ask(studio, "write_automation", target="Pad/scene 1", apply=True, **sweep)
        assert applied(reply) and "envelope" in reply and "read back" in reply
        live("envelope = track.clip_slots[0].clip.automation_envelope(cutoff)")
        ends = "[cutoff.str_for_value(envelope.value_at_time(t)) for t in (0.0001, 159.9999)]"
        assert live(ends) == ["200 Hz", "12.0 kHz"]
        return
    assert applied(reply) and all(word in reply for word in ("lane", "afterwards", "read back"))
    path = [hertz(beat) for beat in (96.0001, 104.0, 112.0, 120.0, 127.9999)]
    assert [path[0], path[-1]] == [200, 12000]
    octaves = [math.log2(high / low) for low, high in zip(path, path[1:])]
    assert octaves == pytest.approx([math.log2(60) / 4] * 4, abs=0.03)
    assert [hertz(beat) for beat in (40.0, 95.9, 128.1, 150.0)] == outside
    throw = [shown_at(beat, "track.mixer_device.sends[1]") for beat in (126.9, 127.5, 128.1)]
    assert [level == "-inf dB" for level in throw] == [True, False, True]
    take_back(studio, applied(reply))
    assert hertz(112.0) == pytest.approx(inside, rel=0.02)
    assert shown_at(127.5, "track.mixer_device.sends[1]") == "-inf dB"


SIXTY_TRACKS = """
for n in range(56):
    song.create_midi_track(0)
parts = list(song.tracks)[:58]
for n, part in enumerate(parts[:50]):
    part.name = "Part %d" % n
    standin.add_device(part, "Operator")
    slot = part.clip_slots[0]; slot.create_clip(32.0)
    pitches, starts = ((60, 64, 67), (0.0, 64.0)) if n < 9 else ((72,), (0.0, 32.0, 64.0))
    slot.clip.add_new_notes(tuple(Note(pitch, 0.0, 32.0) for pitch in pitches))
    for start in starts:
        part.duplicate_clip_to_arrangement(slot.clip, start)
kit = parts[50]; kit.name = "Kit"
standin.add_device(standin.add_chain(standin.add_device(kit, "Drum Rack"), 36), "Operator")
slot = kit.clip_slots[0]; slot.create_clip(16.0)
slot.clip.add_new_notes(tuple(Note(36, float(beat), 0.25) for beat in range(16)))
for start in 0.0, 32.0, 80.0:
    kit.duplicate_clip_to_arrangement(slot.clip, start)
pad = parts[0]; pad.name = "Pad"
group = standin.group_tracks(parts[:4], "Synths"); standin.group_tracks(parts[4:9], "Keys")
"""
CAUSES = {
    "deactivated": "for clip in pad.arrangement_clips: clip.muted = True",
    "notes are muted": (
        "for clip in pad.arrangement_clips:\n"
        "    held = clip.get_all_notes_extended()\n"
        "    for note in held: note.mute = True\n"
        "    clip.apply_note_modifications(held)"
    ),
    "no instrument": "pad.delete_device(0)",
    "is off": "pad.devices[0].parameters[0].value = 0",
    "is closed": "f = knob(standin.add_device(pad, 'Auto Filter'), 'Frequency'); f.value = f.min",
    "Mute at On": "knob(standin.add_device(pad, 'Utility'), 'Mute').value = 1",
    "its fader": "pad.mixer_device.volume.value = 0",
    "group Synths is muted": "group.mute = True",
    "goes nowhere": "pad.output_routing_type = pad.available_output_routing_types[-1]",
    "another solo": "parts[20].solo = True",
}


def test_job_10_what_is_unfinished_and_why_cant_i_hear_the_pad(studio, live, tmp_path):
    live.run(SIXTY_TRACKS)
    sample = write_wav(tmp_path / "gone.wav")
    live(f"song.tracks[-1].clip_slots[0].create_audio_clip({sample!r}) and None")
    (tmp_path / "gone.wav").unlink()
    is_live_12 = live("app.get_major_version()") == 12
    # Live 11 cannot name a locator, nor tell a track that the Session has stopped.
    for beat, name in [(48.0, "Breakdown"), (80.0, "Drop")] * is_live_12:
        live(f"song.current_song_time = {beat}")
        live.wait_for(f"song.current_song_time == {beat}")
        live("song.set_or_delete_cue()")
        live(f"max(song.cue_points, key=lambda cue: cue.time).name = {name!r}")
    live("group.mute = True")
    settle_in(live)
    before = live.state()
    with undisturbed(live):
        overview = ask(studio, "critique_set")
    findings = re.findall(r"(?m)^\d+\. (.*)", overview)
    assert re.match(r"silent_track .* group Synths is muted.*: Pad, .*unmute Synths", findings[0])
    assert all("Fix: " in finding for finding in findings)
    faults = "\n".join(finding for finding in findings if "likely meant" not in finding)
    assert "empty_track" in faults and re.search(r"missing_sample .*gone.wav", faults)
    assert "no drums for 4 bars (bars 5-8)" in faults
    assert "no harmony for 8 bars (bars 9-16)" in faults
    assert not is_live_12 or "bars 13-20" not in faults
    assert len(overview) < 1500 * 4 and "cursor" not in overview and live.state() == before
    live("group.mute = False")

    async def each_cause(say):
        for evidence, line in CAUSES.items():
            live.run(line)
            before = live.state()
            (cause,) = re.findall(r".*silent_track.*", await say("critique_set", focus="Pad"))
            assert evidence in cause and live.state() == before
            if evidence == "no instrument":
                applied(await say("load_sound", target="Pad", sound="Operator", apply=True))
            elif evidence == "notes are muted":
                assert "write_notes" in cause
                live.run(line.replace("True", "False"))
            else:
                applied(await say("apply_plan", plan=re.search(r"plan=(p\d+)", cause)[1]))
        assert "silent_track" not in await say("critique_set", focus="Pad")

    converse(studio, 2 * len(CAUSES) + 1, each_cause)
    live("pad.clip_slots[0].fire()")
    live.wait_for("pad.playing_slot_index == 0")
    live("pad.stop_all_clips(False)")
    live.wait_for("pad.playing_slot_index < 0")
    stopped = ask(studio, "critique_set", focus="Pad")
    if is_live_12:
        assert "1. silent_track Pad: Session override" in stopped
    else:
        assert "not checked: which tracks the Session has stopped" in stopped
