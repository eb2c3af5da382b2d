"""The named mix chores, in the open set and in a saved one."""

import json
import math
import re
from xml.etree import ElementTree

import pytest
from conversation import applied, converse, settle_in, take_back, undisturbed
from harness import change, differences, refusal, step
from saved_sets import project, xml
from signals import noise, write

SETUP = """
from Live.Clip import MidiNoteSpecification as Note
def play(track, pitches, name=None):
    standin.add_device(track, "Operator")
    track.clip_slots[0].create_clip(4)
    notes = [Note(pitch, beat, 0.9) for beat in range(4) for pitch in pitches[beat % len(pitches)]]
    track.clip_slots[0].clip.add_new_notes(tuple(notes))
    if name: track.name = name
kit, bass = song.tracks[0], song.tracks[1]
keys, odd = song.create_midi_track(2), song.create_midi_track(3)
standin.add_device(kit, "Drum Rack")
kit.clip_slots[0].create_clip(4)
play(bass, [[33], [36], [31], [38]])
play(keys, [[60, 63, 67]], "Night Keys")
play(odd, [[72, 75, 79]], "Sub Bass")
group = standin.group_tracks([kit], "Beats")
bass.mixer_device.volume.value = 0.8
standin.automate(keys.mixer_device.volume, [(0, 0.7), (16, 0.85)])
"""
FADERS = (
    "[str(t.mixer_device.volume.str_for_value(t.mixer_device.volume.value))"
    " for t in (group, kit, bass, song.return_tracks[0], song.master_track)]"
)


def test_job_11_tidy_up_and_gain_stage_then_check_my_stems(studio, newest, tmp_path):
    newest("kit.clip_slots[0].clip.add_new_notes((Note(36, 0, 1),)); song.tempo = 240.0")
    newest("standin.add_device(standin.add_chain(kit.devices[0], 36), 'Operator') and None")
    newest.run(
        "for t in (kit, bass, keys): t.duplicate_clip_to_arrangement(t.clip_slots[0].clip, 0)"
    )
    settle_in(newest)
    newest("song.view.selected_track = keys")
    before, stems = newest.state(), tmp_path / "stems"

    def export(listing):
        """As the producer would, badly."""
        names = re.findall(r"(?m)^- ([^,\n]+)", listing)
        audio = dict.fromkeys(names, noise(1))
        audio[names[1]] = 0 * noise(1)
        audio[names[2]] = (30 * noise(1)).clip(-1, 1)
        audio["Night Keys"] = noise(0.5)
        del audio["Sub Bass"], audio["A-Reverb"]
        for name, samples in audio.items():
            write(stems / f"Song {name}.wav", samples, subtype="PCM_24")
        write(stems / "Song A-Reverb.wav", noise(1.1)[:48000], rate=48000, subtype="PCM_24")

    async def story(say):
        tidied = await say("apply_plan", move="tidy", apply=True)
        staged = await say("apply_plan", move="gain_stage", amount="-6 dB", apply=True)
        listing = await say("export_files", kind="stems")
        assert "the producer does" in listing
        export(listing)
        return tidied, staged, await say("measure_audio", folder=str(stems))

    with undisturbed(newest):
        tidied, staged, checked = converse(studio, 4, story)
    assert newest("[t.name for t in (keys, odd)]") == ["Night Keys", "Sub Bass"]
    assert newest("bass.name").startswith("Bass") and newest("kit.name").startswith("Drum")
    assert newest("[t.color_index for t in (group, kit, bass, keys)]") == [14, 14, 9, 19]
    (asked,) = re.findall(r"ask the producer.*", tidied)
    assert "Sub Bass" in asked and "harmony" in asked
    assert studio.call("apply_plan", move="tidy")["edits"] == []

    assert [float(each.split()[0]) for each in newest(FADERS)] == [0, -6, -8, 0, 0]
    gain = "[p.str_for_value(p.value) for p in keys.devices[-1].parameters if p.name == 'Output']"
    assert newest(gain) == ["-6.00 dB"] and "Night Keys has an automated fader" in staged
    assert newest("keys.mixer_device.volume.automation_state") == 1

    assert "ok=false" in checked and "\nmissing: Sub Bass\n" in checked
    for fault in "Drum Rack: it is silent", ": it clips", "Keys: it lasts 0.50 s", "48000 Hz, not":
        assert fault in checked
    assert len(re.findall(r"(?m)^Song ", checked)) == 4
    take_back(studio, applied(tidied), applied(staged))
    assert differences(before, newest.state()) == []


def test_gain_staging_aims_at_the_measured_peak_of_this_very_mix(studio, newest):
    newest.run(
        "for t in (bass, odd):\n  t.duplicate_clip_to_arrangement(t.clip_slots[0].clip, 0)\n"
        "  t.mixer_device.volume.value = 1.0"
    )
    heard = studio.call("listen", range="bars 1-1")
    peak = studio.call("measure_audio", take=heard["takes"][0]["id"])["true_peak_dbtp"]
    assert peak > -6
    done = studio.apply("apply_plan", move="gain_stage")
    assert (
        f"the peak was {peak:.1f} dBTP" in done["remarks"][0] and "simulated" in done["remarks"][0]
    )
    assert newest(FADERS)[1].startswith(f"{math.floor((-6 - peak) * 10) / 10:.1f}")
    assert "no level was measured" in studio.call("apply_plan", move="gain_stage")["remarks"][0]


def test_the_drum_group_gets_what_it_lacks_once(studio, newest):
    newest("standin.add_device(group, 'Utility').name")
    with studio.reverting("apply_plan", move="drum_buss", amount="-14 dB") as done:
        assert newest("[d.name for d in group.devices]") == [
            "EQ Eight",
            "Glue Compressor",
            "Utility",
        ]
        assert done["outcome"]["side_effects"] == []
        again = studio.call("apply_plan", move="drum_buss")
        assert again["edits"] == [] and "Threshold -14.0 dB" in str(again["remarks"])


def test_clips_just_off_the_beat_move_and_trimmed_ones_stay(studio, newest):
    newest.run("for at in (4.03, 8.03, 15.95, 24.5): bass.create_midi_clip(at, 4)")
    newest.run("c = bass.create_midi_clip(32.05, 3); c.loop_end = 4; c.start_marker = 0.05")
    with studio.reverting("apply_plan", move="align_clips"):
        starts = newest("[round(c.start_time, 4) for c in bass.arrangement_clips]")
        assert starts == [4, 8, 16, 24.5, 32.05]


@pytest.mark.parametrize(
    "arguments, code",
    [
        (dict(move="louder"), "NOT_FOUND"),
        (dict(move="gain_stage", amount="3 Hz"), "INVALID_ARGUMENT"),
        (dict(move="gain_stage", amount="+20 dB"), "INVALID_ARGUMENT"),
        (dict(move="drum_buss"), "NO_EVIDENCE"),
    ],
)
def test_a_move_that_makes_no_sense_is_refused(studio, live, arguments, code):
    assert refusal(studio.call("apply_plan", **arguments)) == code


def test_in_a_file_the_lane_moves_with_its_fader_and_clips_get_fades(shared, studio, tmp_path):
    song = project(tmp_path, "Song", "l12-broom-bap")
    steps = [
        step(
            "write_automation",
            target="track 14",
            parameter="volume",
            points="1|1 -20 dB; 5|1 -10 dB",
        ),
        step("copy_objects", items=[{"from": "track 8/bar 1", "to": "track 8/100|1.04"}]),
        step("set_values", changes=[change("track 8/bar 25", "gain", "-9 dB")]),
    ]
    before = studio.apply("apply_plan", True, set_file=song, steps=steps)["file"]
    levels = lambda: json.loads(studio.cli("inspect", "--json", before).stdout)["tracks"]  # noqa: E731
    old, text = levels(), xml(before)
    moves = [
        studio.apply("apply_plan", set_file=song, move=move)
        for move in ("gain_stage", "align_clips", "drum_buss", "tidy")
    ]
    drops = {
        (
            was["kind"],
            was["name"] in ("21 All", "22 Out"),
            round(now["volume_db"] - was["volume_db"], 1),
        )
        for was, now in zip(old, levels())
    }
    assert drops == {
        ("audio", False, -6),
        ("midi", False, -6),
        ("audio", True, 0),
        ("group", False, 0),
        ("return", False, 0),
    }
    lane = studio.call(
        "read_set", set_file=before, target="track 14", parameter="volume", range="bars 1-4"
    )
    assert lane["points"] == "1|1 -26.0 dB\n5|1 -16.0 dB"
    clips = ElementTree.fromstring(xml(before)).findall(
        ".//Sample/ArrangerAutomation/Events/AudioClip"
    )
    assert {clip.find("Fade").get("Value") for clip in clips} == {"true"}
    assert "396" in [clip.get("Time") for clip in clips]
    assert "gain -9.0 dB ->" in str(studio.text("list_changes", change=moves[1]["change"]))
    studio.apply("revert_change", change=",".join(each["change"] for each in moves))
    assert xml(before) == text
