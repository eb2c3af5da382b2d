"""Reverting around the producer's own edits, and telling those edits from ours."""

import pytest
from harness import change, refusal, step

SETUP = """
Note = Live.Clip.MidiNoteSpecification
bass = song.tracks[0]; bass.name = "Bass"
eq = standin.add_device(bass, "EQ Eight")
gain = [p for p in eq.parameters if p.name == "1 Gain A"][0]
def pitches(clip):
    return sorted(note.pitch for note in clip.get_all_notes_extended())
"""


@pytest.fixture
def live(live):
    live.run(SETUP)
    return live


def test_a_revert_keeps_the_producers_edits_and_reports_the_conflict(studio, live):
    steps = [
        ("set_values", {"changes": [change("Bass", "volume", "-6 dB")]}),
        ("set_values", {"changes": [change("Bass/EQ Eight", "1 Gain A", "4 dB")]}),
        ("write_notes", {"target": "Bass/scene 1", "notes": "1|1 C1 1/4; 1|3 D1 1/4"}),
    ]
    done = studio.apply("apply_plan", steps=[dict(tool=t, arguments=a) for t, a in steps])
    live("standin.move_track(bass, 3); bass.name = 'Low'; bass.mixer_device.volume.value = 0.55")
    live("clip = bass.clip_slots[0].clip")
    live("clip.add_new_notes((Note(70, 1.0, 1.0), Note(71, 3.0, 1.0)))")
    studio.cli("stop")

    reverted = studio.revert(done)
    assert live("[gain.value, pitches(clip), song.tracks[3].name]") == [0, [70, 71], "Low"]
    assert live("bass.mixer_device.volume.value") == pytest.approx(0.55)
    fader = {"target": "Low", "ours": "volume -6.0 dB", "theirs": "volume -12.0 dB"}
    assert fader in reverted["conflicts"] and len(reverted["conflicts"]) == 2
    assert refusal(studio.call("revert_change", change=done["change"], apply=True)) == "STALE"

    studio.revert(reverted)
    assert live("[round(gain.value, 1), pitches(clip)]") == [4, [36, 38, 70, 71]]


def test_one_tracks_part_goes_back_once_and_the_rest_later(studio, live):
    live("bass.clip_slots[0].create_clip(4.0); clip = bass.clip_slots[0].clip")
    live("clip.add_new_notes((Note(36, 0.0, 1.0),))")
    start = live.state()
    values = [change("Bass/EQ Eight", "1 Gain A", "4 dB"), change("track 2", "pan", "25L")]
    steps = [
        step("set_values", changes=[*values, change("Bass", "pan", "10L")]),
        step("reshape_notes", target="Bass/scene 1", transpose="+12"),
    ]
    studio.apply("apply_plan", steps=steps)
    studio.set("Bass", "pan", "20L")
    history = studio.text("list_changes", target="Bass")
    assert "other tracks are in c1 too" in history
    assert "1 transposed by +12 semitones" in studio.text("list_changes", change="c1")
    now = "[round(gain.value), pitches(clip), song.tracks[1].mixer_device.panning.value]"

    preview = studio.call("revert_change", change="c1", target="Bass")
    part = studio.call("apply_plan", plan=preview["plan"])
    assert "reverted Bass's part of c1" in part["message"] and len(part["conflicts"]) == 1
    assert live(now) == [0, [36], -0.5]
    assert refusal(studio.call("revert_change", change="c1", target="Bass")) == "NOT_FOUND"
    studio.revert(part)
    assert live(now) == [4, [48], -0.5]
    studio.apply("revert_change", change="c1", target="Bass")
    assert studio.apply("revert_change", change="c1")["conflicts"] == []
    # The pan that c2 was in the way of still waits.
    studio.apply("revert_change", change="c2")
    assert live.state() == start

    item = {"from": "Bass/scene 1", "to": "track 2/scene 1", "move": True}
    moved = studio.apply("copy_objects", True, items=[item])["change"]
    assert refusal(studio.call("revert_change", change=moved, target="Bass")) == "UNSUPPORTED"


def test_reverting_the_second_of_three_keeps_the_others(studio, live):
    writes = [studio.set(f"track {number}", "mute", "on") for number in (1, 2, 3)]
    assert studio.cli("revert", writes[1]["change"]).returncode == 0
    assert live("[track.mute for track in song.tracks]") == [True, False, True, False]
    history = studio.call("list_changes")["changes"]
    assert [(c["id"], c["reverted_by"]) for c in history] == [
        ("c4", None),
        ("c3", None),
        ("c2", "c4"),
        ("c1", None),
    ]
    assert "c4 applied, just now, reverts c2" in studio.cli("history").stdout


def test_a_revert_is_a_preview_unless_applied(studio, live):
    done = studio.set("Bass", "mute", "on")
    preview = studio.call("revert_change", change=done["change"])
    assert preview["outcome"]["kind"] == "previewed" and live("bass.mute") is True
    assert studio.call("apply_plan", plan=preview["plan"])["outcome"]["kind"] == "applied"
    assert live("bass.mute") is False


def test_a_revert_blocked_by_our_own_later_change_finishes_with_that_ones(studio, live):
    first, second = studio.set("Bass", "pan", "10L"), studio.set("Bass", "pan", "20L")
    assert len(studio.revert(first)["conflicts"]) == 1
    studio.revert(second)
    assert live("bass.mixer_device.panning.value") == 0


def test_a_value_that_the_producer_chose_is_not_mistaken_for_ours(studio, live):
    first = studio.set("Bass", "pan", "25L")
    live("bass.mixer_device.panning.value = 1.0")
    studio.revert(first)
    live("bass.mixer_device.panning.value = -0.5")
    studio.revert(studio.set("Bass", "pan", "10R"))
    assert live("bass.mixer_device.panning.value") == -0.5


@pytest.mark.parametrize(
    "edit",
    [
        "new.name = 'Mine'",
        "new.clip_slots[3].create_clip(4.0)",
        "standin.add_device(new, 'Reverb')",
        "standin.automate(new.mixer_device.volume, [(0, 0.85), (8, 0.85)])",
        "standin.group_tracks([new], 'Bus')",
        "new.clip_slots[0].clip.loop_end = 2.0",
        "new.clip_slots[0].clip.create_automation_envelope(new.mixer_device.panning)",
        "bass.input_routing_type = [r for r in bass.available_input_routing_types"
        " if r.attached_object == new][0]",
    ],
)
def test_a_track_of_ours_stays_once_the_producer_has_worked_on_it(studio, live, edit):
    steps = [
        {"tool": "create_objects", "arguments": {"items": [{"kind": "midi_track", "name": "New"}]}},
        {"tool": "write_notes", "arguments": {"target": "New/scene 1", "notes": "1|1 C3 1/4"}},
    ]
    done = studio.apply("apply_plan", steps=steps)
    track = studio.call("read_set", target="New")["id"]
    live(f"new = song.tracks[4]; {edit}")
    assert (
        refusal(studio.call("delete_objects", targets=[track], apply=True)) == "NEEDS_CONFIRMATION"
    )
    assert studio.revert(done)["conflicts"]
    assert live("new != None")


def test_a_deleted_clip_does_not_come_back_over_the_producers_new_one(studio, live):
    live("bass.clip_slots[0].create_clip(4.0)")
    done = studio.apply("delete_objects", confirm=True, targets=["Bass/scene 1"])
    live("bass.clip_slots[0].create_clip(8.0); bass.clip_slots[0].clip.name = 'Mine'")
    assert "Mine" in studio.revert(done)["conflicts"][0]["theirs"]
    assert live("bass.clip_slots[0].clip.name") == "Mine"


def test_a_change_from_before_live_opened_another_set_is_refused(studio, live):
    done = studio.set("track 2", "mute", "on")
    live("standin.load_set(); song = app.get_document(); song.tracks[1].mute = True")
    assert refusal(studio.call("revert_change", change=done["change"], apply=True)) == "STALE"
    assert live("song.tracks[1].mute") is True


def test_status_tells_the_producers_changes_from_ours(studio, live):
    live("bass.clip_slots[0].create_clip(4.0)")
    studio.call("read_set")
    studio.set("track 2", "volume", "-3 dB")
    studio.apply("write_notes", target="Bass/bar 1", notes="1|1 C3 1/4")
    studio.apply("create_objects", items=[{"kind": "audio_track", "at": "track 1"}])
    studio.apply("load_sound", target="track 3", sound="Operator")
    assert studio.call("get_status")["producer_changes"] == []
    studio.set("Bass/EQ Eight", "2 Gain A", "2 dB")
    live("song.tempo = 100.0; gain.value = 3.0; bass.solo = True; song.create_scene(-1)")
    live("bass.clip_slots[0].clip.add_new_notes((Note(60, 0.0, 1.0),))")
    studio.cli("stop")
    seen = {
        (c["target"], c["name"]): c["after"] for c in studio.call("get_status")["producer_changes"]
    }
    assert seen == {
        ("song", "tempo"): "100 BPM",
        ("Bass", "solo"): "on",
        ("Bass/EQ Eight", "1 Gain A"): "3.00 dB",
        ("scene 9", "scene"): "scene",
        ("Bass/scene 1", "notes"): "1 note (1 added)",
    }
    assert studio.call("get_status")["producer_changes"] == []
