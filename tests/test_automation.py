"""Automation in display units: points, curves, recipes, and reading them back."""

import math

import pytest
from harness import differences, refusal

SETUP = """
Note = Live.Clip.MidiNoteSpecification
track = song.tracks[0]; track.name = "Pad"; mixer = track.mixer_device
mixer.volume.value = 0.7
track.clip_slots[0].create_clip(16.0); clip = track.clip_slots[0].clip
clip.add_new_notes((Note(60, 0.0, 16.0),))
def add(name, to=None):
    return standin.add_device(to or track, name)
def knob(device, name):
    return next(each for each in device.parameters if each.name == name)
def shown(parameter, *times):
    envelope = clip.automation_envelope(parameter)
    return [parameter.str_for_value(envelope.value_at_time(time + 1e-4)) for time in times]
def kicks(*beats):
    drums = song.tracks[1]; drums.name = "Rhythm"
    rack = add("Drum Rack", drums)
    standin.add_chain(rack, 36).name = "Snare"; standin.add_chain(rack, 50).name = "BD Thump"
    drums.clip_slots[0].create_clip(4.0); beat = drums.clip_slots[0].clip
    beat.add_new_notes((Note(36, 1.0, 0.25), *(Note(50, float(at), 0.25) for at in beats)))
    return drums, beat
"""
CLIP = "Pad/scene 1"
END = 15.999
CURVES = """linear exponential logarithmic s_curve sine sawtooth spike square steps perlin brownian
spring bezier easing euclidean stochastic""".split()


@pytest.fixture
def live(any_live):
    any_live.run(SETUP)
    return any_live


def write(studio, target=CLIP, **arguments):
    return studio.apply("write_automation", confirm=target != CLIP, target=target, **arguments)


def number(label):
    digits, _, unit = label.replace("L", " L").replace("R", " R").partition(" ")
    return 0.0 if label == "C" else float(digits) * {"kHz": 1000, "L": -1}.get(unit, 1)


def numbers(live, parameter, *times):
    return [number(label) for label in live(f"shown({parameter}, *{times})")]


def played(live, parameter, *times):
    """What the Arrangement's lane shows at these times."""
    labels = []
    for time in times:
        live(f"song.current_song_time = {time}")
        while abs(live("song.current_song_time") - time) > 1e-9:
            pass
        labels.append(live(f"{parameter}.str_for_value({parameter}.value)"))
    return labels


def test_a_sweep_ends_exactly_and_is_even_on_old_and_new_filters(studio, live):
    live("cutoff = knob(add('Auto Filter'), 'Frequency')")
    start = live.state()
    sweep = {"curve": "linear", "from": "200 Hz", "to": "12 kHz"}
    done = write(studio, parameter="Auto Filter/Frequency", **sweep)
    assert live(f"shown(cutoff, 0, {END})") == ["200 Hz", "12.0 kHz"]
    for beat, hertz in zip((4, 8, 12), numbers(live, "cutoff", 4, 8, 12)):
        assert hertz == pytest.approx(200 * 60 ** (beat / 16), rel=0.02)
    read = studio.call("read_set", target=CLIP, parameter="Frequency")
    assert read["points"] == "1|1 200 Hz\n5|1 12.0 kHz"
    studio.revert(done)
    assert differences(start, live.state()) == []


def test_a_sweep_and_a_throw_on_the_timeline_leave_the_other_bars(studio, live):
    live("cutoff = knob(add('Auto Filter'), 'Frequency')")
    live("[track.duplicate_clip_to_arrangement(clip, 16.0 * n) for n in range(5, 9)]")
    live("standin.automate(cutoff, [(0.0, cutoff.min), (160.0, cutoff.max)])")
    outside, clips = played(live, "cutoff", 90.0, 130.0), live.state()["tracks"][0]
    sweep = {"parameter": "Frequency", "from": "200 Hz", "to": "12 kHz"}
    steps = [
        {"tool": "write_automation", "arguments": {"target": "Pad", "range": "bars 25-32", **each}}
        for each in (sweep, {"recipe": "dub_throw"})
    ]
    asked = studio.call("apply_plan", steps=steps, apply=True)
    if live("app.get_minor_version()") != 4:
        assert refusal(asked) == "UNSUPPORTED" and "12.4" in asked["message"]
        return
    assert refusal(asked) == "NEEDS_CONFIRMATION"
    done = studio.apply("apply_plan", plan=asked["plan"])
    assert played(live, "cutoff", 96.0001, 127.999) == ["200 Hz", "12.0 kHz"]
    assert played(live, "cutoff", 90.0, 130.0) == outside
    assert played(live, "mixer.sends[1]", 126.0, 127.5, 128.5) == ["-inf dB", "0.0 dB", "-inf dB"]
    assert live.state()["tracks"][0]["arrangement_clips"] == clips["arrangement_clips"]
    assert f"afterwards it is at {played(live, 'cutoff', 128.004)[0]}" in str(done)
    read = studio.call("read_set", target="Pad", parameter="Frequency", range="bars 25-32")
    assert read["points"] == "25|1 200 Hz\n33|1 12.0 kHz"


def test_levels_move_in_decibels_and_the_rest_of_the_envelope_stays(studio, live):
    write(studio, parameter="volume", points="1|1 -48 dB; 5|1 0 dB")
    assert numbers(live, "mixer.volume", 4, 8, 12) == pytest.approx([-36, -24, -12], abs=0.3)
    before = live.state()
    done = write(studio, parameter="volume", range="bar 2", points="2|1 -3 dB; 2|3 -9 via step")
    levels = numbers(live, "mixer.volume", 2, 5.9, 6, 10)
    assert levels == pytest.approx([-42, -3, -9, -18], abs=0.3)
    assert "afterwards it is at -2" in str(done)
    studio.revert(done)
    assert numbers(live, "mixer.volume", 5, 7) == pytest.approx([-33, -27], abs=0.3)
    assert len(live.state()["tracks"]) == len(before["tracks"])


def test_what_is_read_can_be_written_again(studio, live):
    live("decay = knob(add('Reverb'), 'Decay Time')")
    write(studio, parameter="Decay Time", curve="sine", rate="2bar", to="9 s", **{"from": "1.1 s"})
    times = [beat / 2 + 0.2 for beat in range(32)]
    first = numbers(live, "decay", *times)
    read = studio.call("read_set", target=CLIP, parameter="Reverb/Decay Time")
    assert read["points"].startswith("1|1 1.10 s") and read["points"].count("|") < 100
    write(studio, parameter=read["parameter"], range=read["range"], points=read["points"])
    assert numbers(live, "decay", *times) == pytest.approx(first, rel=0.04)


def test_switches_and_menus_step(studio, live):
    live("mode = knob(add('Utility'), 'Channel Mode')")
    write(studio, parameter="Channel Mode", points="1|1 left; 3|1 Swap")
    assert live("shown(mode, 0, 7.9, 8)") == ["Left", "Left", "Swap"]
    read = studio.call("read_set", target=CLIP, parameter="Channel Mode")["points"]
    assert read == "1|1 Left\n3|1 Left; 3|1 Swap\n5|1 Swap"
    write(studio, parameter="Channel Mode", curve="linear", to="Swap", **{"from": "Left"})
    at = "clip.automation_envelope(mode).value_at_time"
    assert live(f"sorted({{{at}(n / 7 + 0.01) for n in range(112)}})") == [0, 1, 2, 3]


def test_each_curve_is_its_own_and_stays_between_its_ends(studio, newest):
    shapes = set()
    for curve in CURVES:
        write(studio, parameter="pan", curve=curve, to="20R", **{"from": "20L"})
        shape = numbers(newest, "mixer.panning", *(n * 0.15 for n in range(100)))
        assert -20 <= min(shape) < max(shape) <= (32 if curve == "spring" else 20), curve
        shapes.add(tuple(shape))
    assert len(shapes) == 16


def test_a_parameter_is_found_at_any_depth_and_never_guessed(studio, newest):
    newest("rack = add('Audio Effect Rack'); chain = standin.add_chain(rack); chain.name = 'Wet'")
    newest("inner = knob(add('Reverb', chain), 'Dry/Wet'); add('Delay')")
    result = studio.call("write_automation", target=CLIP, parameter="Dry/Wet", points="1|1 10%")
    assert refusal(result) == "AMBIGUOUS" and "Wet/Reverb/Dry/Wet" in str(result)
    for path, value in [("Audio Effect Rack/Wet/Reverb", "10 %"), ("Pad/Reverb", "20 %")]:
        write(studio, parameter=f"{path}/Dry/Wet", points=f"1|1 {value}")
        assert newest("shown(inner, 3)") == [value]
    write(studio, parameter="Audio Effect Rack/Wet/volume", points="1|1 -7 dB")
    assert newest("shown(chain.mixer_device.volume, 3)") == ["-7.0 dB"]


def near(*values):
    return pytest.approx(list(values), rel=0.04, abs=0.6)


#: Devices to load, then parameters with times and the numbers that they must show.
RECIPES = {
    "filter_sweep_up": (["Auto Filter"], [("knob(d[0], 'Frequency')", {0: 200, END: 18000})]),
    "filter_sweep_down": (["Drift"], [("knob(d[0], 'LP Freq')", {0: 18000, 8: 1897, END: 200})]),
    "dub_throw": ([], [("mixer.sends[1]", {14.9: -math.inf, 15: 0, 15.7: 0})]),
    "tape_stop": (
        ["Drift"],
        [("knob(d[0], 'Transpose')", {0: 0, 8: -9, END: -36}), ("mixer.volume", {8: -6.2})],
    ),
    "build_rise": (
        ["Auto Filter"],
        [
            ("knob(d[0], 'Frequency')", {0: 400, END: 18000}),
            ("mixer.sends[0]", {END: -8}),
            ("mixer.volume", {0: -10, END: -6}),
        ],
    ),
    "fade_in": ([], [("mixer.volume", {8: -17.3, END: -6})]),
    "fade_out": ([], [("mixer.volume", {0: -6, 8: -17.3, END: -70})]),
    "tremolo": ([], [("mixer.volume", {0: -6, 0.25: -15, 12.5: -6})]),
    "auto_pan": ([], [("mixer.panning", {0: 0, 1: 35, 3: -35})]),
    "stutter": ([], [("mixer.volume", {0: -6, 0.125: -math.inf, 0.25: -6})]),
    "breathing": (["Drift"], [("knob(d[0], 'LP Freq')", {0: 20000, 4: 7071, 8: 20000})]),
    "washout": (["Reverb"], [("knob(d[0], 'Dry/Wet')", {0: 55, END: 100})]),
    "stereo_narrow": (["Utility"], [("knob(d[0], 'Stereo Width')", {0: 100, 8: 50, END: 0})]),
}


def test_each_recipe_finds_its_parameters_and_reverts(studio, live):
    for recipe, (devices, expected) in RECIPES.items():
        live(f"d = [add(name) for name in {devices}]")
        start = live.state()
        done = write(studio, recipe=recipe)
        for parameter, values in expected:
            found = [max(each, -70) for each in numbers(live, parameter, *values)]
            assert found == near(*(max(each, -70) for each in values.values())), recipe
        studio.revert(done)
        assert differences(start, live.state()) == [], recipe
        live("[track.delete_device(0) for _ in d]")


def test_crackle_is_turned_up_and_wanders(studio, newest):
    newest("vinyl = add('Vinyl Distortion')")
    write(studio, recipe="vinyl_crackle")
    levels = numbers(newest, "knob(vinyl, 'Crackle Volume')", *range(16))
    assert min(levels) > -30 and len(set(levels)) > 8


def test_the_pump_follows_a_kick_pad_through_its_loop(studio, live):
    live("drums, beat = kicks(0, 2.5)")
    assert "8 kicks of Rhythm" in str(write(studio, recipe="sidechain_pump"))
    levels = numbers(live, "mixer.volume", 0.03, 1.03, 2.4, 2.53, 12.03, 14.53, 15.5)
    assert levels == near(-15, -6, -6, -15, -15, -15, -6)
    write(studio, recipe="sidechain_pump", source="Rhythm/Drum Rack/Snare", to="-26 dB")
    assert numbers(live, "mixer.volume", 0.03, 1.03) == near(-6, -26)


def test_the_pump_follows_the_arrangement_or_a_rate(studio, newest):
    newest("drums, beat = kicks(0.5); drums.duplicate_clip_to_arrangement(beat, 8.0)")
    write(studio, "Pad", recipe="sidechain_pump", range="bars 2-3")
    levels = [number(each) for each in played(newest, "mixer.volume", 4.53, 8.4, 8.53)]
    assert levels == near(-6, -6, -15)
    result = studio.call("write_automation", target="Pad", recipe="sidechain_pump", range="bar 9")
    assert refusal(result) == "NOT_FOUND" and "`rate`" in str(result)
    fader = number(newest("mixer.volume.str_for_value(mixer.volume.value)"))
    write(studio, recipe="sidechain_pump", rate="1/2")
    assert numbers(newest, "mixer.volume", 0.03, 1.9, 2.03) == near(fader - 9, fader, fader - 9)


def test_a_fade_in_ends_at_the_level_of_the_lane_that_follows(studio, newest):
    newest("standin.automate(mixer.volume, [(0.0, 0.85), (8.0, 0.55)])")
    write(studio, "Pad", recipe="fade_in", range="bars 3-4")
    assert played(newest, "mixer.volume", 15.999, 17.0) == ["-12.0 dB", "-12.0 dB"]


def test_a_throw_goes_by_the_device_on_the_return_and_not_by_its_name(studio, newest):
    newest("a, b = song.return_tracks; b.delete_device(0); add('Echo', a)")
    assert "send A goes" in str(write(studio, recipe="dub_throw"))
    preview = studio.text("write_automation", target="Pad", recipe="dub_throw", range="bars 1-2")
    assert "the fixed value of send A" in preview and "writing it includes a check" in preview


def test_what_cannot_be_done_is_refused_with_the_way_forward(studio, newest):
    newest("cutoff = knob(add('Auto Filter'), 'Frequency')")
    start = newest.state()
    sweep = {"parameter": "Frequency", "curve": "linear", "from": "200 Hz"}
    for code, says, arguments in [
        ("INVALID_ARGUMENT", "from 20.0 Hz to 20.5 kHz", {**sweep, "to": "40 kHz"}),
        ("INVALID_ARGUMENT", "wrong unit", {**sweep, "to": "-6 dB"}),
        ("INVALID_ARGUMENT", "stochastic", {**sweep, "curve": "wobble"}),
        ("INVALID_ARGUMENT", "give one of", {**sweep, "recipe": "fade_in"}),
        ("INVALID_ARGUMENT", "bars 1-4", {**sweep, "range": "bars 25-32"}),
        ("INVALID_ARGUMENT", "needs `range`", {**sweep, "target": "Pad"}),
        ("INVALID_ARGUMENT", "+6 dB", {"parameter": "volume", "points": "1|1 12 dB"}),
        ("INVALID_ARGUMENT", "point 2", {"parameter": "pan", "points": "2|1 C; 1|1 C"}),
        ("INVALID_ARGUMENT", "stereo_narrow", {"recipe": "wobble"}),
        ("NOT_FOUND", "Frequency", {**sweep, "parameter": "Auto Filter/Frequncy"}),
        ("NOT_FOUND", "Utility", {"recipe": "stereo_narrow"}),
        ("NOT_FOUND", "Shifter", {"recipe": "tape_stop"}),
    ]:
        result = studio.call("write_automation", **{"target": CLIP, **arguments}, apply=True)
        assert refusal(result) == code and says in str(result), result
    assert newest.state() == start


def test_an_envelope_is_cleared_and_a_lane_is_not(studio, live):
    write(studio, parameter="pan", to="25L")
    write(studio, parameter="volume", to="-3 dB")
    with studio.reverting("write_automation", target=CLIP, parameter="pan", points="none"):
        assert live("clip.automation_envelope(mixer.panning) is None")
        assert live("clip.automation_envelope(mixer.volume) is not None")
    lane = studio.call("write_automation", target="Pad", parameter="pan", points="none")
    assert refusal(lane) == "UNSUPPORTED"
