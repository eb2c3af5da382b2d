"""Clips and notes, in the Session and in the Arrangement, on every version of Live."""

import pytest
from harness import change, differences, refusal

SETUP = """
Note = Live.Clip.MidiNoteSpecification
track = song.tracks[0]; track.name = "Bass"
def notes(clip):
    return sorted([n.start_time, n.pitch, n.duration] for n in clip.get_all_notes_extended())
def spans(of=None):
    return [[clip.start_time, clip.end_time] for clip in (of or track).arrangement_clips]
def theirs(scene, length=8.0):
    track.clip_slots[scene].create_clip(length)
    clip = track.clip_slots[scene].clip
    ids = clip.add_new_notes(tuple(Note(48, float(beat), 1.0) for beat in range(0, int(length), 2)))
    standin.set_expression(clip, ids[0], 0.5)
    return clip
"""
PLACES = {"Bass/scene 2": "track.clip_slots[1].clip", "Bass/bar 9": "track.arrangement_clips[0]"}


@pytest.fixture
def live(any_live):
    any_live.run(SETUP)
    return any_live


def copy(studio, source, to, confirm=False, **more):
    return studio.apply("copy_objects", confirm, items=[{"from": source, "to": to, **more}])


@pytest.mark.parametrize("place", PLACES)
def test_notes_are_written_read_and_written_back_without_loss(studio, live, place):
    start = live.state()
    text = "0|4 G2 1/8; 1|1 [C3 Eb3 G3] 1bar; 2|2.5 Eb1 1/16 v80 p50; 2|4 C1 1/8t"
    written = studio.apply("write_notes", target=place, notes=text)
    assert live(f"notes({PLACES[place]})")[:2] == [[-1.0, 55, 0.5], [0.0, 60, 4.0]]
    assert live(f"{PLACES[place]}.loop_end") == 8
    state = live.state()
    read = studio.call("read_set", target=place)["notes"]
    assert studio.apply("write_notes", target=place, notes=read, mode="replace")["edits"] == []
    assert live.state() == state
    studio.revert(written)
    assert live.state() == start
    assert live("song.current_song_time") == 0


@pytest.mark.parametrize("meter", ["4/4", "6/8", "2/2"])
def test_a_quarter_note_is_a_quarter_note_in_every_meter(studio, live, meter):
    studio.set("song", "meter", meter)
    studio.apply("write_notes", target="Bass/scene 1", notes="1|1 C3 1/4")
    assert live("notes(track.clip_slots[0].clip)") == [[0, 60, 1]]


def test_bad_notation_names_its_place_and_writes_nothing(studio, live):
    start = live.state()
    notes = "1|1 C3 1/4\n1|2 319 1/4"
    result = studio.call("write_notes", target="Bass/scene 1", notes=notes, apply=True)
    assert refusal(result) == "INVALID_ARGUMENT"
    assert "line 2" in result["message"] and "319" in result["message"]
    assert live.state() == start


def test_a_lane_plays_the_kits_own_pad_or_is_refused(studio, live):
    live("kit = standin.add_device(track, 'Drum Rack'); standin.add_chain(kit, 77).name = 'Kick 9'")
    studio.apply("write_notes", target="Bass/scene 1", notes="kick 1/4: x.x.")
    assert [note[1] for note in live("notes(track.clip_slots[0].clip)")] == [77, 77]
    result = studio.call("write_notes", target="Bass/scene 2", notes="snare 1/4: .x.x", apply=True)
    assert refusal(result) == "INVALID_ARGUMENT" and "Kick 9" in result["message"]
    off_pad = studio.apply("write_notes", target="Bass/scene 2", notes="1|1 C1 1/4")
    assert any("no pad" in remark for remark in off_pad["remarks"])


def test_adding_beside_the_producers_notes_needs_no_confirmation(studio, live):
    live("clip = theirs(0)")
    start = live.state()
    done = studio.apply("write_notes", target="Bass/scene 1", notes="1|2 E2 1/4; 5|1 E2 1/4")
    assert any("will not sound" in remark for remark in done["remarks"])
    again = studio.apply("write_notes", target="Bass/scene 1", notes="1|2 E2 1/2")
    studio.revert(again)
    studio.revert(done)
    assert live.state() == start
    live("clip.loop_start = 4.0; clip.start_marker = 4.0")
    early = studio.text("write_notes", target="Bass/scene 1", notes="1|1 C2 1/8")
    assert "its first beat is written 2|1" in early and "1 note, 1|1 C2 1/4" in early, early
    assert "would delete MIDI clip" in studio.text("delete_objects", targets=["Bass/scene 1"])
    assert "will not sound" not in studio.text(
        "reshape_notes", target="Bass/scene 1", transpose="+2"
    )
    turned = studio.text("reshape_notes", target="Bass/scene 1", range="bar 2", reverse=True)
    assert "(2 moved in time)" in turned, turned


@pytest.mark.parametrize(
    "arguments",
    [
        {"notes": "1|1.5 C2 1/4"},
        {"notes": "1|1 C2 1/4 v20"},
        {"notes": "2|1 D2 1/4", "mode": "replace", "range": "bar 2"},
    ],
)
def test_overwriting_the_producers_notes_is_confirmed_and_keeps_expression(studio, live, arguments):
    live("clip = theirs(0)")
    start = live.state()
    result = studio.call("write_notes", target="Bass/scene 1", apply=True, **arguments)
    assert refusal(result) == "NEEDS_CONFIRMATION" and live.state() == start
    assert "note" in result["at_risk"][0]["what"]
    done = studio.call("apply_plan", plan=result["plan"])
    assert done["outcome"]["kind"] == "applied" and live.state() != start
    studio.revert(done)
    assert live.state() == start


def test_a_revert_says_so_when_its_clip_has_been_moved_out_of_reach(studio, live):
    made = studio.apply("write_notes", target="track 1/bar 1", notes="1|1 C2 1/4")
    move = {"from": "track 1/bar 1", "to": "track 1/scene 1", "move": True}
    studio.apply("apply_plan", plan=studio.call("copy_objects", items=[move])["plan"])
    reverted = studio.call("revert_change", change=made["change"], apply=True)
    assert reverted["remarks"] == [
        "a clip that was added to Bass is no longer there: if it was moved, it stays"
    ]
    assert live("song.tracks[0].clip_slots[0].has_clip")


def test_a_clip_of_ours_needs_confirmation_only_once_the_producer_has_edited_it(studio, live):
    for scene in (1, 2):
        studio.apply("write_notes", target=f"Bass/scene {scene}", notes="1|1 C3 1/4")
        studio.set(f"Bass/scene {scene}", "name", "Ours")
    live("track.clip_slots[1].clip.add_new_notes((Note(70, 1.0, 1.0),))")
    studio.set("Bass/scene 2", "name", "Still theirs")
    studio.cli("stop")
    studio.apply("delete_objects", targets=["Bass/scene 1"])
    result = studio.call("delete_objects", targets=["Bass/scene 2"], apply=True)
    assert refusal(result) == "NEEDS_CONFIRMATION"


def test_a_loop_is_lengthened_as_one_clip(studio, live):
    live("theirs(0)")
    start = live.state()
    placed = copy(studio, "Bass/scene 1", "Bass/bar 5", length="16 bars")
    assert live("spans()") == [[16, 80]]
    assert live("track.arrangement_clips[0].loop_end") == 8
    shorter = studio.set("Bass/bar 5", "length", "1 bar")
    assert live("spans()") == [[16, 20]]
    studio.revert(shorter)
    assert live("spans()") == [[16, 80]]
    studio.revert(placed)
    assert live.state() == start


@pytest.mark.parametrize("keeps_tail", [True, False])
@pytest.mark.parametrize(
    ("bar", "length", "expected"),
    [
        (4, "2 bars", [[12, 20], [20, 32]]),
        (8, "2 bars", [[16, 28], [28, 36]]),
        (6, "1 bar", [[16, 20], [20, 24], [24, 32]]),
        (4, "6 bars", [[12, 36]]),
    ],
)
def test_covering_the_producers_clip_is_confirmed_and_reverted(
    studio, live, keeps_tail, bar, length, expected
):
    live(f"standin.switches.split_keeps_tail = {keeps_tail}")
    live("track.duplicate_clip_to_arrangement(theirs(0, 16.0), 16.0)")
    live("track.duplicate_clip_to_arrangement(theirs(1), 100.0)")
    start = live.state()
    item = {"from": "Bass/bar 26", "to": f"Bass/bar {bar}", "length": length}
    result = studio.call("copy_objects", items=[item], apply=True)
    assert refusal(result) == "NEEDS_CONFIRMATION" and live.state() == start
    done = studio.call("apply_plan", plan=result["plan"])
    assert live("spans()") == [*expected, [100, 108]]
    studio.revert(done)
    lost = differences(start, live.state())
    if len(expected) == 1:
        assert "expression" in result["at_risk"][0]["cannot_restore"][0]
        lost = [difference for difference in lost if "expression" not in difference]
    assert lost == []


def test_clips_move_and_swap_with_their_ids_and_hidden_state(studio, live):
    live("track.duplicate_clip_to_arrangement(theirs(0), 0.0)")
    live("track.duplicate_clip_to_arrangement(theirs(1, 4.0), 8.0)")
    start = live.state()
    first = studio.call("read_set", target="Bass/bar 1")["id"]
    moves = [
        (first, "bar 20"),
        ("Bass/bar 3", "bar 1"),
        (first, "bar 2"),
        ("Bass/scene 1", "track 2"),
    ]
    items = [{"from": source, "to": to, "move": True} for source, to in moves]
    done = studio.apply("copy_objects", items=items)
    assert live("spans()") == [[0, 4], [4, 12]]
    assert studio.call("read_set", target=first)["address"] == "Bass/bar 2"
    assert live("song.tracks[1].clip_slots[0].has_clip") is True
    studio.revert(done)
    assert live.state() == start


def test_a_full_session_column_still_gets_an_arrangement_clip(studio, live):
    live("[theirs(scene) for scene in range(8)] and None")
    start = live.state()
    done = studio.apply("write_notes", target="Bass/bar 3", notes="1|1 C3 2bar")
    assert live("[spans(), len(song.scenes)]") == [[[8, 16]], 8]
    studio.revert(done)
    assert live.state() == start


def test_a_scene_is_laid_on_the_timeline(studio, live):
    live("theirs(0); song.tracks[1].clip_slots[0].create_clip(4.0)")
    copy(studio, "scene 1", "bar 5", length="8 bars")
    assert live("[spans(), spans(song.tracks[1])]") == [[[16, 48]], [[16, 48]]]


RICH_CLIP = """
clip = theirs(0)
clip.add_new_notes((Note(60, -0.5, 0.3333, 41.5, True, 0.25, -12.0, 99.0),))
clip.remove_notes_extended(48, 1, 0.0, 0.5)
clip.name, clip.color_index, clip.muted, clip.legato = "Riff é", 9, True, True
clip.launch_mode, clip.launch_quantization, clip.velocity_amount = 2, 7, 0.5
clip.signature_numerator, clip.signature_denominator = 7, 8
clip.loop_start, clip.start_marker, clip.end_marker = 2.0, 1.0, 6.0
clip.view.grid_quantization = 6
eq = standin.add_device(track, "EQ Eight")
moved = [track.mixer_device.volume, track.mixer_device.sends[1], eq.parameters[6]]
for parameter in moved:
    envelope = clip.create_automation_envelope(parameter)
    envelope.insert_step(1.0, 0.75, 0.25)
    envelope.insert_step(3.125, 2.0, 0.5)
def curves():
    clip = track.clip_slots[0].clip
    at = [clip.automation_envelope(parameter).value_at_time for parameter in moved]
    return [[round(value(1.01 + n / 8), 5) for n in range(52)] for value in at]
"""


def test_a_deleted_midi_clip_comes_back_with_all_that_the_api_shows(studio, live):
    live.run(RICH_CLIP)
    start, curves = live.state(), live("curves()")
    result = studio.call("delete_objects", targets=["Bass/scene 1"], apply=True)
    assert refusal(result) == "NEEDS_CONFIRMATION"
    assert "per-note expression" in result["at_risk"][0]["cannot_restore"][0]
    deleted = studio.call("apply_plan", plan=result["plan"])
    studio.cli("stop")
    restored = studio.revert(deleted)
    assert restored["outcome"]["side_effects"] == []
    assert live("curves()") == curves
    assert [d for d in differences(start, live.state()) if ".envelopes" not in d] == []
    studio.revert(restored)
    assert live("track.clip_slots[0].has_clip") is False


def test_a_ramp_comes_back_exactly_where_live_takes_points(studio):
    live = studio.start_live()
    live.run(SETUP)
    live.run("""
envelope = theirs(0).create_automation_envelope(track.mixer_device.volume)
bent = Live.Envelope.EnvelopeEventControlCoefficients(0.25, 0.75, 0.25, 0.75)
envelope.create_event(Live.Envelope.EnvelopeEvent(6.0, 0.75))
envelope.create_event(Live.Envelope.EnvelopeEvent(1.0, 0.25, bent))
""")
    start = live.state()
    studio.revert(studio.apply("delete_objects", confirm=True, targets=["Bass/scene 1"]))
    assert [d for d in differences(start, live.state()) if "expression" not in d] == []


def test_a_copy_that_would_write_an_automation_lane_needs_confirmation(studio, live):
    live("theirs(0).create_automation_envelope(track.mixer_device.volume).insert_step(0, 1, 0.5)")
    items = [{"from": "Bass/scene 1", "to": "Bass/bar 1"}]
    result = studio.call("copy_objects", items=items, apply=True)
    assert refusal(result) == "NEEDS_CONFIRMATION" and "automation" in result["at_risk"][0]["what"]
    assert studio.call("apply_plan", plan=result["plan"])["outcome"]["kind"] == "applied"


def test_a_write_under_a_session_override_says_that_it_is_not_heard(studio, live):
    live("song.clip_trigger_quantization = 0; theirs(0)")
    studio.call("control_playback", action="launch", target="Bass/scene 1")
    done = studio.apply("write_notes", target="Bass/bar 1", notes="1|1 C3 1/4")
    assert any("back_to_arrangement" in remark for remark in done["remarks"])


def test_a_failed_replacement_keeps_what_the_api_cannot_read(studio, live):
    live("track.duplicate_clip_to_arrangement(theirs(0), 0.0)")
    start = live.state()
    steps = [
        {"tool": "delete_objects", "arguments": {"targets": ["Bass/scene 1", "Bass/bar 1"]}},
        {"tool": "write_notes", "arguments": {"target": "Bass/scene 1", "notes": "1|1 C3 1/4"}},
        {"tool": "write_notes", "arguments": {"target": "Bass/bar 1", "notes": "1|1 C3 1/4"}},
        {"tool": "set_values", "arguments": {"changes": [change("Bass", "mute", "on")]}},
    ]
    for fault in ("raise_on_write", "ignore_write"):
        plan = studio.call("apply_plan", steps=steps)["plan"]
        live(f"standin.{fault}('mute')")
        result = studio.call("apply_plan", plan=plan)
        assert (result["outcome"]["kind"], result["outcome"]["side_effects"]) == ("failed", [])
        assert live.state() == start


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("looping", ["on", "off"])
def test_the_start_marker_is_set_in_the_clips_own_bars(studio, live, place, looping):
    studio.apply("write_notes", target=place, notes="1|1 C2 1/4; 2|4 C2 1/4")
    changes = [change(place, "looping", looping), change(place, "name", "Riff")]
    studio.apply("set_values", changes=changes)
    with studio.reverting("set_values", changes=[change(place, "start_marker", "1|3")]):
        assert live(f"[{PLACES[place]}.start_marker, {PLACES[place]}.loop_end]") == [2, 8]
    late = studio.call("set_values", changes=[change(place, "start_marker", "bar 3")])
    assert refusal(late) == "INVALID_ARGUMENT"
