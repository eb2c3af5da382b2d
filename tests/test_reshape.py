"""Reshaping notes in place, on every version of Live."""

import pytest
from harness import differences, refusal

SETUP = """
Note = Live.Clip.MidiNoteSpecification
track = song.tracks[0]; track.name = "Part"
def make(rows, length=4.0, timeline=False, meter=(4, 4)):
    global clip
    song.signature_numerator, song.signature_denominator = meter
    track.clip_slots[0].create_clip(length)
    clip = track.clip_slots[0].clip
    clip.signature_numerator, clip.signature_denominator = meter
    clip.add_new_notes(tuple(
        Note(p, float(t), float(d), probability=0.75, velocity_deviation=-9.0) for p, t, d in rows
    ))
    if timeline:
        clip = track.duplicate_clip_to_arrangement(clip, 8 * 4.0 * meter[0] / meter[1])
        track.clip_slots[0].delete_clip()
    for note in clip.get_all_notes_extended():
        standin.set_expression(clip, note.note_id, note.note_id)
    song.view.detail_clip = clip
def notes(*columns):
    ordered = sorted(clip.get_all_notes_extended(), key=lambda note: note.note_id)
    return [[round(getattr(note, column), 6) for note in ordered] for column in columns]
def kit():
    rack = standin.add_device(track, "Drum Rack")
    for note, name in [(60, "BD 909"), (61, "Hihat Closed"), (62, "Hihat Open")]:
        standin.add_chain(rack, note).name = name
"""
CLIP = "Part/scene 1"


@pytest.fixture
def live(any_live):
    any_live.run(SETUP)
    return any_live


def reshape(studio, target=CLIP, **options):
    return studio.apply("reshape_notes", target=target, **options)


def identities(live):
    """What must survive any reshaping. Each note's expression was set to its id."""
    track = live.state()["tracks"][0]
    expressions = sorted(note["expression"] for note in all_notes(track))
    return expressions, live("notes('note_id', 'probability', 'velocity_deviation')")


def all_notes(state):
    if isinstance(state, dict) and "expression" in state:
        return [state]
    inside = state.values() if isinstance(state, dict) else state if isinstance(state, list) else []
    return [note for each in inside for note in all_notes(each)]


@pytest.mark.parametrize(("timeline", "meter"), [(False, (4, 4)), (True, (6, 8))])
def test_less_swing_replaces_more_and_only_hats_move(studio, live, timeline, meter):
    hats = [(61, 0, 0.25), (61, 0.25, 0.25), (61, 0.5, 0.25), (62, 0.75, 0.25)]
    live(f"kit(); make({[(60, 0.25, 0.25), *hats]}, 3.0, {timeline}, {meter})")
    start, kept = live.state(), identities(live)
    more = reshape(studio, "selected", pitch="hats", swing="60%")
    assert live("notes('start_time')") == [[0.25, 0, 0.325, 0.5, 0.825]]
    less = reshape(studio, "selected", pitch="hats", swing=0.2)
    assert live("notes('start_time', 'duration')") == [
        [0.25, 0, 0.275, 0.5, 0.775],
        [0.25, 0.275, 0.225, 0.275, 0.225],
    ]
    assert identities(live) == kept
    studio.revert(less)
    studio.revert(more)
    assert differences(start, live.state()) == []
    assert identities(live) == kept


def test_notes_that_swap_places_keep_their_own_expression(studio, live):
    live("make([(60, 0, 1), (60, 3, 1), (64, 0, 1), (64, 3, 1)])")
    start, kept = live.state(), identities(live)
    for options, expected in [
        ({"reverse": True}, [[60, 60, 64, 64], [3, 0, 3, 0]]),
        ({"invert": True}, [[64, 64, 60, 60], [0, 3, 0, 3]]),
        ({"transpose": 4}, [[64, 64, 68, 68], [0, 3, 0, 3]]),
    ]:
        done = reshape(studio, **options)
        assert live("notes('pitch', 'start_time')") == expected
        assert identities(live) == kept
        studio.revert(done)
        assert differences(start, live.state()) == []


def test_every_option_at_once_is_one_change_that_reverts(studio, live):
    live("make([(60, 0.1, 0.2), (61, 1.3, 0.4), (66, 2.2, 0.3), (70, 3.1, 0.5)])")
    start, kept = live.state(), identities(live)
    options = dict(stretch=2, reverse=True, invert=True, transpose="2 steps", scale="C minor")
    options.update(quantize="1/8", swing="30%", velocity="accent", humanize="40%", legato=True)
    done = reshape(studio, **options)
    after = live.state()
    assert live("clip.loop_end") == 8
    assert {pitch % 12 for pitch in live("notes('pitch')")[0]} <= {0, 2, 3, 5, 7, 8, 10}
    assert identities(live) == kept
    undone = studio.revert(done)
    assert differences(start, live.state()) == []
    studio.revert(undone)
    assert differences(after, live.state()) == []


def test_a_note_is_swallowed_only_after_confirmation(studio, live):
    live("make([(60, 0, 0.1), (60, 0.1, 0.1), (60, 1.1, 1.0), (60, 2.1, 0.5)])")
    start = live.state()
    asked = studio.call("reshape_notes", target=CLIP, quantize="1/4", apply=True)
    assert refusal(asked) == "NEEDS_CONFIRMATION" and "1 note" in str(asked["at_risk"])
    assert live.state() == start
    done = studio.apply("apply_plan", plan=asked["plan"])
    assert live("notes('note_id', 'start_time')") == [[1, 3, 4], [0, 1, 2]]
    studio.revert(done)
    assert sorted(live("notes('start_time')")[0]) == [0, 0.1, 1.1, 2.1]


def test_a_note_that_is_run_into_is_shortened_and_that_is_said(studio, newest):
    newest("make([(60, 0, 4), (62, 2, 1)])")
    start = newest.state()
    done = reshape(studio, pitch="D3", transpose=-2)
    assert newest("notes('pitch', 'duration')") == [[60, 60], [2, 1]]
    assert "1 note shortened" in str(done)
    studio.revert(done)
    assert differences(start, newest.state()) == []


def test_the_songs_scale_and_a_range_choose_what_moves(studio, newest):
    newest("song.root_note = 2; song.scale_name = 'Major'")
    newest("make([(60, 0, 1), (60, 4, 1), (62, 5, 1)], 8.0)")
    reshape(studio, scale="song", range="bar 2")
    assert newest("notes('pitch')") == [[60, 59, 62]]
    reshape(studio, transpose="2 steps", pitch="above C3")
    assert newest("notes('pitch')") == [[60, 59, 66]]


def test_humanizing_repeats_with_its_seed(studio, newest):
    newest("make([(60, beat, 0.5) for beat in range(4)])")
    takes = []
    for seed in (7, 7, 8):
        done = reshape(studio, humanize="80%", seed=seed)
        takes.append(newest("notes('start_time', 'velocity')"))
        studio.revert(done)
    assert takes[0] == takes[1] != takes[2]


def test_a_revert_leaves_the_notes_that_the_producer_has_touched(studio, newest):
    newest("make([(60, 0, 1), (62, 1, 1), (64, 2, 1)])")
    done = reshape(studio, transpose=12)
    newest("all = clip.get_all_notes_extended(); all[0].velocity = 30.0")
    newest("clip.apply_note_modifications(all); clip.add_new_notes((Note(62, 1.0, 1.0),))")
    assert studio.revert(done)["conflicts"]
    assert newest("notes('pitch')") == [[72, 74, 64, 62]]


def test_reshapings_in_one_change_follow_each_other(studio, newest):
    newest("make([(60, 0, 1), (62, 3, 1)])")
    start = newest.state()
    asked = [{"transpose": 2}, {"reverse": True}, {"transpose": -2, "pitch": "E3"}]
    steps = [{"tool": "reshape_notes", "arguments": {"target": CLIP, **each}} for each in asked]
    done = studio.apply("apply_plan", steps=steps)
    assert newest("notes('pitch', 'start_time')") == [[62, 62], [3, 0]]
    studio.revert(done)
    assert differences(start, newest.state()) == []


def test_stretching_an_arrangement_clip_keeps_its_bars(studio, newest):
    newest("make([(60, 0, 1), (62, 2, 1)], timeline=True)")
    start = newest.state()
    done = reshape(studio, "Part/bar 9", stretch="50%")
    assert newest("[clip.start_time, clip.end_time, clip.loop_end]") == [32, 36, 2]
    assert newest("notes('start_time')") == [[0, 1]]
    studio.revert(done)
    assert differences(start, newest.state()) == []


def test_thousands_of_notes_move_and_come_back(studio, newest):
    newest("make([(40 + n % 20, n // 20 * 0.25, 0.25) for n in range(5000)], 64.0)")
    start = newest.state()
    done = reshape(studio, transpose=1, reverse=True)
    assert [column[0] for column in newest("notes('pitch', 'start_time')")] == [41, 63.75]
    studio.revert(done)
    assert differences(start, newest.state()) == []


def test_what_cannot_be_done_is_refused_with_the_reason(studio, newest):
    newest("kit(); make([(60, 0, 1)])")
    start = newest.state()
    for code, says, arguments in [
        ("INVALID_ARGUMENT", "nothing was asked", {}),
        ("INVALID_ARGUMENT", "above G8", {"transpose": 100}),
        ("INVALID_ARGUMENT", "BD 909", {"pitch": "snare", "swing": "50%"}),
        ("NOT_FOUND", "C3", {"pitch": "hats", "swing": "50%"}),
        ("NOT_FOUND", "no clip", {"target": "Part/scene 2", "legato": True}),
        ("INVALID_ARGUMENT", "not a MIDI clip", {"target": "Part", "legato": True}),
    ]:
        result = studio.call("reshape_notes", **{"target": CLIP, **arguments}, apply=True)
        assert refusal(result) == code and says in str(result), result
    assert newest.state() == start
    assert "on no pad" in str(studio.call("reshape_notes", target=CLIP, transpose=12))


def test_chance_and_velocity_range_are_set_on_the_chosen_notes(studio, live):
    live("make([(60, 0, 1), (62, 1, 1)])")
    options = dict(target="Part/scene 1", pitch="D3", chance="50%", velocity="range -20")
    preview = studio.text("reshape_notes", **dict(options, velocity=None))
    assert "1 given a chance of 50%" in preview
    with studio.reverting("reshape_notes", **options):
        expected = [[0.75, 0.5], [-9, -20], [100, 100]]
        assert live("notes('probability', 'velocity_deviation', 'velocity')") == expected
