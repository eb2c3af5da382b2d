"""The long tail of Live's API, under the same contract as every other write."""

import json

import pytest
from harness import change, refusal


def test_members_are_listed_and_read(studio, any_live):
    assert "create_scene" in studio.text("call_api")
    assert studio.call("call_api", target="track 1", member="clip_slots.0.has_stop_button")["value"]
    major = studio.call("call_api", action="call", target="app", member="get_major_version")
    assert major["value"] == any_live("app.get_major_version()")
    missing = studio.call("call_api", member="tempoo")
    assert refusal(missing) == "NOT_FOUND" and "tempo" in missing["outcome"]["next_step"]


def test_a_set_is_previewed_read_back_and_reverted(studio, any_live):
    button = dict(target="track 1", member="clip_slots.0.has_stop_button", value="false")
    assert studio.call("call_api", **button)["outcome"]["kind"] == "previewed"
    with studio.reverting("call_api", **button):
        assert not any_live("song.tracks[0].clip_slots[0].has_stop_button")
    any_live("standin.ignore_write()")
    assert studio.call("call_api", apply=True, **button)["outcome"]["kind"] == "failed"


def test_a_call_needs_confirmation_and_what_it_did_is_reverted(studio, live):
    asked = studio.call("call_api", member="create_scene", arguments="[2]", apply=True)
    assert refusal(asked) == "NEEDS_CONFIRMATION" and "does not read" in str(asked["at_risk"])
    with studio.reverting("apply_plan", plan=asked["plan"]):
        assert live("len(song.scenes)") == 9


def test_a_deletion_keeps_to_the_ownership_rule_and_comes_back(studio, live):
    live("song.tracks[1].name = 'Theirs'; song.tracks[1].clip_slots[0].create_clip(4.0) and None")
    asked = studio.call("call_api", member="delete_track", arguments="[1]", apply=True)
    assert refusal(asked) == "NEEDS_CONFIRMATION" and "Theirs" in str(asked["at_risk"])
    with studio.reverting("apply_plan", plan=asked["plan"]):
        assert live("len(song.tracks)") == 3


def test_private_guarded_and_impossible_members_are_refused(studio, live):
    before = live.state()
    cases = [
        ("song", "__class__", "INVALID_ARGUMENT"),
        ("track 1", "duplicate_clip_to_arrangement", "UNSUPPORTED"),
        ("song", "add_tempo_listener", "UNSUPPORTED"),
        ("app", "browser.load_item", "UNSUPPORTED"),
        ("song", "save", "UNSUPPORTED"),
    ]
    for target, member, code in cases:
        result = studio.call("call_api", action="call", target=target, member=member, apply=True)
        assert refusal(result) == code, member
    assert live.state() == before


@pytest.mark.parametrize("value", ['"fast"', "5000", "[1]", "null"])
def test_a_value_that_live_refuses_changes_nothing(studio, live, value):
    result = studio.call("call_api", member="tempo", value=value, apply=True)
    assert result["outcome"]["kind"] in ("refused", "failed") and live("song.tempo") == 120


def test_what_has_no_tool_of_its_own_is_reached(studio, live):
    """The rows of "Only through call_api" in docs/left-out.md."""
    live("standin.set_tuning('Thirds', [0, 400, 800])")
    live("rack = standin.add_device(song.tracks[0], 'Audio Effect Rack'); standin.add_chain(rack)")
    live("eq = standin.add_device(song.tracks[0], 'EQ Eight')")
    with studio.reverting("call_api", member="tuning_system.note_tunings", value="[0, 386, 814]"):
        assert live("song.tuning_system.note_tunings") == [0, 386, 814]
    chain, eq = "track 1/device 1/chain 1", "track 1/EQ Eight"
    for target, thing, member, value in [
        (chain, "rack.chains[0]", "color_index", 7),
        (eq, "eq", "is_using_compare_preset_b", True),
    ]:
        before = live(f"{thing}.{member}")
        done = studio.apply("call_api", target=target, member=member, value=json.dumps(value))
        assert live(f"{thing}.{member}") == value
        studio.revert(done)
        assert live(f"{thing}.{member}") == before
    assert studio.call("call_api", target=eq, member="latency_in_ms")["value"] >= 0
    assert studio.call("call_api", target="app", member="average_process_usage")["value"] >= 0


@pytest.mark.parametrize("name", ["reverse", "count_in", "track delay", "tuning", "sidechain"])
def test_what_only_the_producer_can_do_is_refused_with_the_way(studio, live, name):
    result = studio.call("set_values", changes=[change("song", name, "1")])
    assert refusal(result) == "UNSUPPORTED" and "Live" in result["outcome"]["next_step"]
