"""What `listen` hears, by either route, and that it leaves the set as it was."""

import json
import os
import random
import re
import string

import pytest
from event_log import assert_replays
from harness import refusal
from mcp_wire import Mcp
from sounding_set import BAR, TAP, SoundingSet, noise, np, octaves_db, read

ROUTES = ["tap", "recording"]


def test_both_routes_give_the_bars_after_the_fader_and_put_everything_back(studio):
    sounding = SoundingSet(studio)
    live, bass, pad = sounding.live, noise(5, 1), noise(5, 2)
    sounding.add_track("Bass", bass)
    live("t.mixer_device.volume.value = 0.7; t.mixer_device.panning.value = -1.0; t.arm = True")
    sounding.add_track("Pad", pad)
    live("[standin.add_device(t, name) for name in ('Reverb', 'Utility')] and None")
    live("t.view.device_insert_mode = 1; song.view.select_device(t.devices[0])")
    live("t.mixer_device.sends[0].value = 0.8; song.master_track.mixer_device.volume.value = 0.8")
    live("song.view.selected_track = song.tracks[1]; song.view.selected_scene = song.scenes[3]")
    live("song.loop_start = 0.0; song.loop_length = 4.0; song.loop = True")
    live("song.start_time = 2.0; song.current_song_time = 3.0")
    live("s.tap_planar = s.tap_big_endian = True; s.tap_lag_ms = 60; s.count_in_bars = 1")
    live("s.record_format = 'aiff'; s.tap_lost_requests = s.tap_lost_replies = 2")
    before = sounding.state()
    heard = []
    for route in ROUTES * 2:
        result = sounding.listen("Bass", "Pad", "return A", range="bars 3-4", route=route)
        heard.append(read(result))
        assert (result["route"], result["data_source"]) == (route, "simulated")
        expected = bass[2 * BAR : 4 * BAR] * [10 ** (-6 / 20) * np.sqrt(2), 0]
        assert np.abs(heard[-1]["Bass"] - expected).max() < 1e-5
        sounding.assert_as(before)
    assert len(heard[0]) == 4
    worst = max(
        np.abs(octaves_db(other[target]) - octaves_db(audio)).max()
        for other in heard[1:]
        for target, audio in heard[0].items()
    )
    print(f"the listens differ by at most {worst:.5f} dB in an octave")
    assert worst < 0.1
    assert_replays(studio)
    sounding.assert_sent_only_real_members()


def test_a_planted_build_up_is_found_on_the_right_track_and_bars(studio):
    chance, sounding = random.Random(int(os.environ.get("PLANTING_SEED", 1))), SoundingSet(studio)
    names = ["".join(random.choices(string.ascii_lowercase, k=9)).title() for _ in range(8)]
    culprit, decoy = chance.sample(names, 2)
    first = chance.randrange(2, 8)
    for number, name in enumerate(names):
        audio = noise(8, number, high=chance.choice([2000, 6000, 16000]))
        # The decoy's is the louder in its file, and its fader takes it away.
        start = {culprit: first, decoy: 1 + (first + 3) % 7}.get(name)
        if start:
            swell = noise(2, 99, 225, 280, peak=0.5 if name == culprit else 0.9)
            audio[(start - 1) * BAR : (start + 1) * BAR] += swell
        sounding.add_track(name, audio)
        sounding.live(f"t.mixer_device.volume.value = {0.2 if name == decoy else 0.85}")
    mcp = Mcp(studio.env)
    try:
        mcp.initialize()
        for route in ROUTES:
            result = mcp.call("listen", targets=["all"], range="bars 1-8", route=route)
            text = result["content"][0]["text"]
            assert not result["isError"] and "data_source=simulated" in text, text
            found = re.findall(r"(\d+)-(\d+) Hz builds up in (.*?), \d+ dB.*from (\w+)", text)
            assert len(found) == 1, text
            low, high, bars, track = found[0]
            assert (bars, track) == (f"bars {first}-{first + 1}", culprit), text
            assert 150 < int(low) < 250 < int(high) < 400
    finally:
        mcp.close()


def test_the_tap_stays_last_on_main_and_is_not_called_the_producers_edit(studio):
    sounding = SoundingSet(studio)
    live, names = sounding.live, "[d.name for d in song.master_track.devices]"
    sounding.add_track("Pad", noise(1, 1))
    studio.call("get_status")
    first = read(sounding.listen(range="bar 1"))["main"]
    assert live(names) == [TAP] and studio.call("get_status")["producer_changes"] == []
    live("utility = standin.add_device(song.master_track, 'Utility')")
    live("next(p for p in utility.parameters if p.name in ('Gain', 'Output')).display_value = -6")
    second = read(sounding.listen(range="bar 1"))["main"]
    assert live(names) == ["Utility", TAP]
    assert np.abs(octaves_db(first) - octaves_db(second) - 6).max() < 0.1


def test_a_fade_on_a_bus_that_carries_everything_leaves_its_tracks_in_the_mix(studio):
    sounding = SoundingSet(studio)
    for seed, name in enumerate(["Lead", "Keys"]):
        sounding.add_track(name, noise(1, seed))
    sounding.live("g = standin.group_tracks(list(song.tracks)[-2:], 'Out')")
    sounding.live("standin.automate(g.mixer_device.volume, [(0.0, 0.85), (8.0, 0.1)])")
    result = sounding.listen("all", range="bar 1")
    band = max(result["shares"], key=lambda band: band["level_dbfs"] or -200)
    shares = {each["track"]: each["share"] for each in band["tracks"]}
    assert shares == pytest.approx({"Lead": 0.5, "Keys": 0.5}, abs=0.03)


def test_shares_follow_the_faders_of_tracks_and_groups(studio):
    sounding = SoundingSet(studio)
    for seed, name in enumerate(["Lead", "Keys"]):
        sounding.add_track(name, noise(1, seed))
    sounding.live("g = standin.group_tracks([t], 'Bus'); g.mixer_device.volume.value = 0.7")
    result = sounding.listen("all", range="bar 1")
    band = max(result["shares"], key=lambda band: band["level_dbfs"] or -200)
    shares = {each["track"]: each["share"] for each in band["tracks"]}
    assert shares == pytest.approx({"Lead": 0.8, "Keys": 0.2}, abs=0.02)
    assert [(each["masker"], each["masked"]) for each in result["masking"]] == [("Lead", "Keys")]

    def left_out(*targets):
        result = sounding.listen(*targets, range="bar 1")
        counted = {each["track"] for band in result["shares"] for each in band["tracks"]}
        return counted, {each["target"]: each["left_out"] for each in result["tracks"]}, result

    sounding.live("standin.automate(g.mixer_device.volume, [(0.0, 0.1), (8.0, 0.85)])")
    counted, why, result = left_out("Lead", "Keys", "Bus")
    assert (counted, why["Keys"]) == ({"Lead", "Bus"}, "the level of Bus is automated")
    assert "leave out Keys" in str(result["remarks"])
    sounding.live(
        "next(t for t in song.tracks if t.name == 'Lead').mixer_device.crossfade_assign = 0"
    )
    sounding.live("song.master_track.mixer_device.crossfader.value = 1.0")
    sounding.live(
        "standin.automate(song.master_track.mixer_device.song_tempo, [(0.0, 120.0), (8.0, 160.0)])"
    )
    counted, why, result = left_out("Lead", "Bus")
    assert (counted, why["Lead"]) == ({"Bus"}, "it is crossfaded out")
    assert result["state"]["tempo"] is None and "the tempo is automated" in str(result["remarks"])


@pytest.mark.parametrize("route, version", [("tap", "12.4"), ("recording", "11.3")])
def test_a_scene_is_heard_alone_and_what_it_moves_is_put_back(studio, route, version):
    sounding = SoundingSet(studio, version=version)
    live, loop = sounding.live, noise(2, 1)
    sounding.add_track("Timeline", noise(4, 2))
    sounding.add_track("Other", noise(1, 3), scene=1)
    live("other = t")
    sounding.add_track("Loop", loop, scene=2)
    live("send = t.mixer_device.sends[0]; clip = t.clip_slots[1].clip")
    live("clip.create_automation_envelope(send).insert_step(0.0, 8.0, 0.5)")
    live("song.return_tracks[0].mute = True; song.scenes[1].tempo = 120.0; song.tempo = 90.0")
    live("song.tracks[0].arm = True; other.clip_slots[0].fire()")
    sounding.settle()
    live("song.stop_playing()")
    before = sounding.state()
    result = sounding.listen(range="scene 2", route=route)
    assert np.abs(read(result)["main"] - loop).max() < 1e-5
    assert result["heard"].endswith("bars 1-2")
    sounding.assert_as(before)
    sounding.assert_sent_only_real_members()


@pytest.mark.parametrize("route", ROUTES)
def test_without_a_range_it_hears_what_plays_and_with_one_it_resumes(studio, route):
    sounding = SoundingSet(studio, speed=4)
    live, song = sounding.live, noise(60, 1)
    sounding.add_track("Pad", song)
    assert refusal(sounding.listen(route=route)) == "NO_EVIDENCE"
    live("times = []; note_time = lambda: times.append(song.current_song_time)")
    live("song.add_current_song_time_listener(note_time)")
    live("song.start_time = 8.0; song.start_playing()")
    sounding.settle()
    result = sounding.listen("Pad", route=route)
    heard = read(result)
    bar, beat = re.match(r"bars (\d+)\|?(\d?)", result["heard"]).groups()
    start = (int(bar) - 1) * BAR + (int(beat or 1) - 1) * BAR // 4
    for audio in heard.values():
        assert np.abs(audio - song[start : start + 2 * BAR]).max() < 1e-5
    assert live("[song.is_playing, times == sorted(times), len(times) > 9]") == [True] * 3
    reached = live("song.current_song_time")
    assert len(read(sounding.listen(range="bar 1", route=route))["main"]) == BAR
    assert live(f"[song.is_playing, song.start_time, song.current_song_time > {reached}]") == [
        True,
        8.0,
        True,
    ]


def test_a_jam_past_the_songs_end_is_heard_and_a_move_listens_for_its_own_tracks(studio):
    sounding = SoundingSet(studio, has_tap=False, speed=16)
    live, loop = sounding.live, noise(1, 1)
    sounding.add_track("Loop", loop, scene=1)
    live("song.scenes[0].fire()")
    live("song.current_song_time = song.song_length - 4")
    live.wait_for("song.current_song_time > song.song_length + 4")
    result = sounding.listen(range="scene 1")
    assert np.abs(read(result)["main"] - loop).max() < 1e-5
    assert "the song's end" in str(result) and live("song.is_playing and t.playing_slot_index == 0")
    moved = studio.call("apply_plan", move="darken_without_losing_width", range="scene 1")
    assert [edit["target"] for edit in moved["edits"]] == ["Loop/EQ Eight"], moved
    live.wait_for("song.current_song_time > song.song_length + 1")
    live("song.stop_playing()")
    live.wait_for("not song.is_playing")
    live("song.back_to_arranger = False")
    assert "0.0 dB" in studio.text("read_set", target="Loop", parameter="volume", range="bars 1-2")
    studio.apply("create_objects", items=[{"kind": "locator", "at": "bar 2"}])


def test_it_records_when_the_tap_cannot_serve_in_as_many_passes_as_live_needs(studio):
    sounding = SoundingSet(studio, has_tap=False, speed=16)
    live, parts = sounding.live, {"One": noise(1, 1), "Two": noise(1, 2)}
    for name, audio in parts.items():
        sounding.add_track(name, audio)
    live("t.arm = True; s.record_format = 'flac'")

    def check(*remarks):
        before = sounding.state()
        result = sounding.listen(*parts, range="bar 1")
        assert np.abs(read(result)["Two"] - parts["Two"]).max() < 1e-5
        assert result["route"] == "recording"
        assert all(remark in " ".join(result["remarks"]) for remark in remarks), result["remarks"]
        sounding.assert_as(before)

    live("s.arm_is_exclusive = True")
    check("setwright install", "3 passes")
    sounding.install_tap()
    live("s.arm_is_exclusive = False; standin.set_edition('Lite')")
    check("Max for Live", "2 passes")
    live("standin.set_edition('Suite'); standin.freeze(t)")
    check("Two is frozen")
    live("standin.freeze(t, False); standin.automate(t.mixer_device.volume, [(0.0, 0.85)])")
    check("automated mixer or split pan of Two")
    live("standin.set_edition('Lite', track_limit=6)")
    assert refusal(sounding.listen(range="bar 1")) == "UNSUPPORTED"


def test_silence_and_bad_input_give_no_takes(studio):
    sounding = SoundingSet(studio, speed=16)
    sounding.add_track("Muted", noise(1, 1))
    sounding.live("t.mute = True")
    sounding.add_track("Pad", noise(1, 2))
    before = sounding.state()
    cases = [
        ("NO_EVIDENCE", [], {"range": "bar 3"}),
        ("NO_EVIDENCE", [], {"range": "bar 3", "route": "recording"}),
        ("NO_EVIDENCE", ["Muted"], {"range": "bar 1"}),
        ("NO_EVIDENCE", ["track 1"], {"range": "bar 1"}),
        ("NO_EVIDENCE", [], {"range": "scene 1"}),
        ("NO_EVIDENCE", [], {"range": "bars 900-901"}),
        ("NOT_FOUND", ["Pat"], {"range": "bar 1"}),
        ("NOT_FOUND", [], {"range": "scene 99"}),
        ("NOT_FOUND", [], {"range": "bar 1", "reference": "nothing.wav"}),
        ("INVALID_ARGUMENT", ["scene 1"], {"range": "bar 1"}),
        ("INVALID_ARGUMENT", [], {"range": "bars 4-2"}),
        ("INVALID_ARGUMENT", [], {"range": "bars 0-2"}),
    ]
    for code, targets, arguments in cases:
        assert refusal(sounding.listen(*targets, **arguments)) == code, (targets, arguments)
    sounding.assert_as(before)
    assert list(studio.home.glob("takes/*")) == []
    sounding.live("song.record_mode = True")
    sounding.settle()
    assert refusal(sounding.listen(range="bar 1")) == "BUSY"
    assert sounding.live("song.record_mode")


def test_takes_carry_the_sets_state_and_the_oldest_go_at_the_cap(studio):
    studio.env["SETWRIGHT_TAKES_BYTES"] = str(int(2.5 * 8 * BAR))
    sounding = SoundingSet(studio, speed=16)
    sounding.add_track("Pad", noise(4, 1))
    studio.set("Pad", "volume", "-3 dB")
    takes = [sounding.listen(range="bar 1")["takes"][0]["id"] for _ in range(3)]
    assert refusal(studio.call("measure_audio", take=takes[0])) == "NOT_FOUND"
    assert studio.call("measure_audio", take=takes[1])["data_source"] == "simulated"
    state = json.loads((studio.home / "takes/3/listen.json").read_text())["state"]
    pad = next(strip for strip in state["mixer"] if strip["track"] == "Pad")
    assert (state["after_change"], state["tempo"], pad["volume_db"]) == (1, 120, -3)
    assert refusal(sounding.listen(range="bars 1-4")) == "TOO_LARGE"
    compared = sounding.listen(
        range="bar 1", reference=sounding.write("Dull", noise(1, 2, 40, 900))
    )
    assert compared["reference"]
