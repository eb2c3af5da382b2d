"""Loading, moving and deleting devices, racks and pads, and what is said of their health."""

import pytest
from harness import change, differences, refusal, step, write_wav

SETUP = """
Note = Live.Clip.MidiNoteSpecification
keys, audio = song.tracks[0], song.tracks[2]; keys.name = "Keys"; audio.name = "Vox"
def add(name, to=None):
    return standin.add_device(to or keys, name)
def names(holder):
    return [device.name for device in holder.devices]
def knob(device, name):
    return next(each for each in device.parameters if each.name == name)
def shown(device, name):
    return knob(device, name).str_for_value(knob(device, name).value).strip()
def selection():
    return [song.view.selected_track.name, len(song.tracks), app.browser.hotswap_target]
song.view.selected_track = song.tracks[3]
"""


@pytest.fixture
def live(any_live):
    any_live.run(SETUP)
    return any_live


def is_newest(live):
    return live("app.get_minor_version()") == 4


def load(studio, target, sound, **more):
    return studio.apply("load_sound", target=target, sound=sound, **more)


def test_native_devices_load_on_every_kind_of_track_and_keep_the_selection(studio, live):
    live("group = standin.group_tracks([song.tracks[1]], 'Bus')")
    selected = live("selection()")
    chain = ["Reverb", "Operator", "Arpeggiator"]
    steps = [step("load_sound", target="Keys", sound=name) for name in chain]
    holders = ["Vox", "Bus", "return A", "main"]
    steps += [step("load_sound", target=each, sound="utility") for each in holders]
    with studio.reverting("apply_plan", steps=steps):
        assert live("names(keys)") == chain[::-1]
        last = "[names(t)[-1] for t in (audio, group, song.return_tracks[0], song.master_track)]"
        assert live(last) == ["Utility"] * 4
        assert live("selection()")[1:] == selected[1:]
        assert live("song.view.selected_track == song.tracks[4]")


def test_a_device_is_loaded_and_set_in_one_change_by_either_versions_names(studio, live):
    values = [change("Keys/Auto Filter", "Frequency", "800 Hz")]
    steps = [step("load_sound", target="Keys", sound="Auto Filter")]
    with studio.reverting("apply_plan", steps=[*steps, step("set_values", changes=values)]):
        assert live("shown(keys.devices[0], 'Frequency')") == "800 Hz"
    before = live.state()
    too_high = step("set_values", changes=[change("Keys/Auto Filter", "Frequency", "90 kHz")])
    result = studio.call("apply_plan", steps=[*steps, too_high], apply=True)
    assert result["outcome"]["kind"] != "applied" and "kHz" in result["message"]
    assert live.state() == before


def test_devices_are_placed_moved_and_copied(studio, live):
    live("add('Operator'); eq = add('EQ Eight'); add('Reverb'); knob(eq, '1 Gain A').value = 3")
    with studio.reverting("load_sound", target="Keys/Reverb", sound="Delay", place="before"):
        assert live("names(keys)") == ["Operator", "EQ Eight", "Delay", "Reverb"]
    for to, expected in ("Keys/Reverb", ["Reverb", "EQ Eight"]), ("Vox", ["Reverb"]):
        move = {"from": "Keys/EQ Eight", "to": to, "move": True}
        with studio.reverting("copy_objects", items=[move]):
            assert live("names(keys)")[1:] == expected
    with studio.reverting("copy_objects", items=[{"from": "Keys/EQ Eight", "to": "Vox"}]):
        assert live("knob(audio.devices[0], '1 Gain A').value") == 3
    with studio.reverting("copy_objects", items=[{"from": "Keys/Operator", "to": "track 2"}]):
        assert live("[names(song.tracks[1]), len(song.tracks)]") == [["Operator"], 4]


def test_the_producers_instrument_is_replaced_only_after_confirmation(studio, live):
    live("knob(add('Operator'), 'Transpose').value = 7; add('Reverb')")
    asked = studio.call("load_sound", target="Keys", sound="Wavetable", apply=True)
    assert refusal(asked) == "NEEDS_CONFIRMATION" and "Operator" in str(asked["at_risk"])
    with studio.reverting("apply_plan", plan=asked["plan"]):
        assert live("names(keys)") == ["Wavetable", "Reverb"]


def test_a_parameter_three_racks_deep_under_a_pad_is_set_and_joined_by_a_device(studio, live):
    live("pad = standin.add_chain(add('Drum Rack'), 38); pad.name = 'Snare'")
    live("layer = standin.add_chain(add('Instrument Rack', pad)); add('Operator', layer)")
    live("inner = standin.add_chain(add('Audio Effect Rack', layer)); add('Saturator', inner)")
    chain = "Keys/Drum Rack/Snare/Instrument Rack/chain 1/Audio Effect Rack/chain 1"
    with studio.reverting("set_values", changes=[change(f"{chain}/Saturator", "Drive", "6 dB")]):
        assert live("shown(inner.devices[0], 'Drive')") in ("6.0 dB", "6.00 dB")
    with studio.reverting("load_sound", target=chain, sound="Utility"):
        assert live("names(inner)") == ["Saturator", "Utility"]


def test_what_cannot_be_loaded_is_refused_before_anything_is_made(studio, live):
    before = live.state()
    misspelt = studio.call("load_sound", target="Keys", sound="Opperator", apply=True)
    assert refusal(misspelt) == "NOT_FOUND" and "Operator" in str(misspelt)
    wrong_track = studio.call("load_sound", target="Vox", sound="Operator", apply=True)
    assert refusal(wrong_track) == "INVALID_ARGUMENT" and "MIDI track" in str(wrong_track)
    if live("app.get_major_version()") == 11:
        too_new = studio.call("load_sound", target="Keys", sound="Roar", apply=True)
        assert refusal(too_new) == "UNSUPPORTED" and "12" in too_new["message"]
    assert live.state() == before


def test_a_device_that_the_edition_lacks_is_refused_by_name(studio, newest):
    newest("standin.set_edition('Standard')")
    result = studio.call("load_sound", target="Keys", sound="Roar", apply=True)
    assert refusal(result) == "UNSUPPORTED" and "edition" in result["message"]


@pytest.mark.parametrize("name", ["save_set", "export_audio", "freeze_track", "group_tracks"])
def test_what_live_cannot_do_is_refused_with_the_manual_step(studio, name):
    result = studio.call(name)
    assert refusal(result) == "UNSUPPORTED" and "Live" in result["outcome"]["next_step"]


def test_what_cannot_sound_is_reported(studio, live):
    live("standin.install_plugin('Mute Synth', [], kind='instrument', unconfigured=['Cutoff'])")
    live("keys.clip_slots[0].create_clip(4.0)")
    live("keys.clip_slots[0].clip.add_new_notes((Note(60, 0.0, 1.0),))")
    said = str(load(studio, "Keys", "Drum Rack"))
    assert "empty Drum Rack" in said and "1 note on no pad" in said
    assert "no single sample" in str(load(studio, "Keys", "Simpler"))
    assert "Configure" in str(load(studio, "track 2", "Mute Synth"))


def test_notes_outside_a_simplers_slices_are_reported_with_their_range(studio, live, tmp_path):
    sample = write_wav(tmp_path / "breaks" / "Amen.wav", 2)
    live(f"standin.add_place({str(tmp_path / 'breaks')!r})")
    load(studio, "Keys", sample)
    slicing = dict(playback_mode="slice", slice_by="manual", slices="0 s; 0.5 s; 1 s")
    changes = [change("Keys/device 1", *each) for each in slicing.items()]
    with studio.reverting("set_values", changes=changes):
        assert live("list(keys.devices[0].sample.slices)") == [0, 4000, 8000]
        said = studio.text("write_notes", target="Keys/scene 1", notes="1|1 C3 1/4")
        assert "no slice" in said and "C1 to D1" in said


def test_a_deleted_track_comes_back_with_its_devices_clips_and_envelopes(studio, live):
    live("knob(add('Operator'), 'Transpose').value = 5; eq = add('EQ Eight'); eq.global_mode = 2")
    live(
        "eq.name = 'Tone'; knob(eq, '2 Gain A').value = -4; keys.mixer_device.crossfade_assign = 0"
    )
    live("keys.clip_slots[1].create_clip(4.0); clip = keys.clip_slots[1].clip")
    live("clip.add_new_notes((Note(60, 0.0, 1.0),))")
    live("envelope = clip.create_automation_envelope(knob(eq, '2 Gain A'))")
    live("envelope.insert_step(0.0, 1.0, 1.0); envelope.insert_step(1.0, 3.0, 2.0)")
    for target in "Keys/Tone", "Keys":
        with studio.reverting("delete_objects", True, targets=[target]):
            pass


def test_a_deleted_rack_comes_back_or_its_loss_is_named_first(studio, live):
    live("rack = add('Audio Effect Rack'); chain = standin.add_chain(rack); chain.name = 'Dirt'")
    live("knob(add('Saturator', chain), 'Drive').value = 0.7; chain.mute = True")
    asked = studio.call("delete_objects", targets=["Keys/device 1"], apply=True)
    assert refusal(asked) == "NEEDS_CONFIRMATION"
    assert ("needs Live 12.3" in str(asked["at_risk"])) != is_newest(live)
    if is_newest(live):
        with studio.reverting("apply_plan", plan=asked["plan"]):
            assert live("names(keys)") == []


def test_a_plug_ins_inner_state_and_macro_mappings_are_named_before_the_deletion(studio, newest):
    newest("standin.install_plugin('Serum', ['Cutoff'], kind='instrument')")
    load(studio, "Keys", "Serum")
    newest("keys.devices[0].parameters[1].value = 0.25; rack = add('Audio Effect Rack')")
    newest("standin.map_macro(knob(add('Saturator', standin.add_chain(rack)), 'Drive'))")
    asked = studio.call("delete_objects", targets=["Keys"], apply=True)
    assert "inner state of Serum" in str(asked) and "macro mappings" in str(asked)
    studio.revert(studio.apply("apply_plan", plan=asked["plan"]))
    assert newest("song.tracks[0].devices[0].parameters[1].value") == 0.25


def test_macros_variations_and_chains(studio, newest):
    newest("rack = add('Audio Effect Rack')")
    newest("standin.map_macro(knob(add('Saturator', standin.add_chain(rack)), 'Drive'))")
    rack = "Keys/Audio Effect Rack"
    studio.set(rack, "Macro 1", "100")
    studio.apply("set_values", True, changes=[change(rack, "variation", "store")])
    studio.set(rack, "Macro 1", "10")
    with studio.reverting("set_values", changes=[change(rack, "variation", "1")]):
        assert newest("knob(rack, 'Macro 1').value") == pytest.approx(100, abs=0.5)
    mapped = change(f"{rack}/chain 1/Saturator", "Drive", "3 dB")
    assert "macro" in studio.call("set_values", changes=[mapped], apply=True)["message"]
    studio.apply("create_objects", True, items=[{"kind": "chain", "at": rack, "name": "Dry"}])
    assert newest("rack.chains[1].name") == "Dry"


def test_a_write_that_silences_a_playing_track_says_so_and_offers_the_revert(studio, live):
    live("add('Operator'); add('Auto Filter'); keys.clip_slots[0].create_clip(4.0)")
    live("keys.clip_slots[0].clip.add_new_notes((Note(60, 0.0, 4.0),)); keys.clip_slots[0].fire()")
    studio.call("control_playback", action="play")
    live.wait_for("keys.output_meter_level > 0")
    assert "dB" in studio.text("read_set", target="Keys").split("meter")[1]
    assert studio.set("Keys", "volume", "-6 dB")["outcome"]["side_effects"] == []
    done = studio.set("Keys/Operator", "on", "off")
    assert "Keys has gone silent" in done["outcome"]["side_effects"][0]
    assert done["change"] in done["outcome"]["next_step"]
    studio.revert(done)
    live("other = song.tracks[1].clip_slots[0]; other.create_clip(4.0)")
    live("other.fire(launch_quantization=0)")
    tried = studio.apply("write_notes", target="Keys/scene 2", notes="1|1 C3 1bar")
    live("keys.clip_slots[1].fire(launch_quantization=0)")
    live.wait_for("keys.playing_slot_index == 1 and keys.output_meter_level > 0")
    assert studio.revert(tried)["outcome"]["next_step"].endswith("launch and target Keys/scene 1.")


def test_a_scene_that_moves_a_value_that_we_set_says_so(studio, newest):
    newest("keys.clip_slots[0].create_clip(4.0); clip = keys.clip_slots[0].clip")
    newest("clip.create_automation_envelope(keys.mixer_device.volume).insert_step(0.0, 4.0, 0.3)")
    done = studio.set("Keys", "volume", "-3 dB")
    said = studio.text("control_playback", action="launch", target="scene 1")
    assert f"moves Keys volume, which {done['change']} set to -3.0 dB" in said


@pytest.mark.parametrize("member", ["insert_device", "move_device", "value"])
def test_a_load_that_fails_half_way_leaves_nothing(studio, newest, member):
    before = newest.state()
    newest(f"standin.raise_on_write({member!r}, skip=1)")
    steps = [step("load_sound", target="Keys", sound=name) for name in ("Reverb", "Saturator")]
    values = [change("Keys/Reverb", "Dry/Wet", "9%"), change("Keys/Saturator", "Drive", "3 dB")]
    steps.append(step("set_values", changes=values))
    assert studio.call("apply_plan", steps=steps, apply=True)["outcome"]["kind"] == "failed"
    assert differences(before, newest.state()) == []


def test_a_pad_is_copied_with_its_devices_and_never_onto_a_filled_one(studio, live):
    live("kit = add('Drum Rack'); pad = standin.add_chain(kit, 36); standin.add_chain(kit, 37)")
    live("add('Operator', pad); knob(add('Saturator', pad), 'Dry/Wet').value = 0.25")
    copy = {"from": "Keys/Drum Rack/C1", "to": "Keys/Drum Rack/D1"}
    with studio.reverting("copy_objects", items=[copy]):
        assert live("names(kit.drum_pads[38].chains[0])") == ["Operator", "Saturator"]
        assert live("knob(kit.drum_pads[38].chains[0].devices[1], 'Dry/Wet').value") == 0.25
    onto = studio.call("copy_objects", items=[dict(copy, to="Keys/Drum Rack/C#1")], apply=True)
    assert refusal(onto) == "INVALID_ARGUMENT" and live("len(kit.chains)") == 2
    if is_newest(live):
        with studio.reverting("copy_objects", items=[dict(copy, move=True)]):
            assert live("pad.in_note") == 38


def test_a_deleted_device_comes_back_with_its_settings(studio, live):
    live("hall = add('Hybrid Reverb'); hall.ir_time_shaping_on = True; hall.ir_size_factor = 2.5")
    live("bell = add('Spectral Resonator'); bell.polyphony = 3; bell.mod_mode = 2")
    with studio.reverting("delete_objects", True, targets=["Keys/device 1", "Keys/device 2"]):
        assert live("names(keys)") == []
    assert live("[keys.devices[0].ir_size_factor, keys.devices[1].polyphony]") == [2.5, 3]
