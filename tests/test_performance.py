"""Performance mode, and the moves that are made while the music plays."""

import contextlib
import re

import mixes
import pytest
from conversation import applied, converse, settle_in, take_back, undisturbed
from harness import change, differences, step
from mcp_wire import Mcp
from mixes import Desk
from sounding_set import read
from surfaces import Front

SETUP = """
for track, name in zip(song.tracks, ("Drums", "Pad")):
    track.name = name; standin.add_device(track, "Operator")
    track.clip_slots[0].create_clip(4)
    track.clip_slots[0].clip.add_new_notes((Live.Clip.MidiNoteSpecification(60, 0, 0.1),))
song.scenes[1].tempo = 90
song.scenes[0].fire()
pad = song.tracks[1].mixer_device.volume
"""

BARRED = [
    *(
        ("control_playback", {"action": action})
        for action in ["stop", "stop_clips", "back_to_arrangement", "loop_off", "tap"]
    ),
    ("control_playback", {"action": "locate", "target": "bar 2"}),
    ("control_playback", {"action": "play", "target": "bar 2"}),
    ("control_playback", {"action": "launch", "target": "scene 2"}),
    ("control_playback", {"action": "launch", "target": "scene 7"}),
    ("control_playback", {"action": "undo"}),
    ("set_values", {"changes": [change("song", "tempo", "99")], "apply": True}),
    ("set_values", {"changes": [change("scene 1", "tempo", "99")], "apply": True}),
    ("delete_objects", {"targets": ["Pad/scene 1"], "apply": True}),
    (
        "write_notes",
        {"target": "Pad/scene 1", "notes": "1|2 C3 1/4", "mode": "replace", "apply": True},
    ),
    ("write_notes", {"target": "Pad/bar 9", "notes": "1|1 C3 1/4", "apply": True}),
    ("load_sound", {"target": "Pad", "sound": "Reverb", "apply": True}),
    ("copy_objects", {"items": [{"from": "Pad/scene 1", "to": "Pad/bar 9"}], "apply": True}),
    (
        "apply_plan",
        {"steps": [step("set_values", changes=[change("song", "meter", "3/4")])], "apply": True},
    ),
    ("call_api", {"target": "song", "member": "stop_playing", "action": "call", "apply": True}),
    ("listen", {"range": "scene 1"}),
    ("apply_plan", {"move": "add_warmth", "range": "scene 1", "apply": True}),
    ("run_experiment", {"action": "run", "branches": [{"move": "add_warmth"}]}),
    ("manage_engine", {"action": "perform", "name": "off"}),
]


@pytest.fixture
def say(studio):
    mcp = Mcp(studio.env)
    mcp.initialize()
    yield lambda tool, **arguments: mcp.reply(mcp.start_call(tool, **arguments))["result"][
        "content"
    ][0]["text"]
    mcp.close()


def test_no_agent_can_disturb_a_performance_and_only_the_shell_ends_it(studio, newest, say):
    loaded = applied(say("load_sound", target="Pad", sound="Delay", apply=True))
    slower = re.search(r"plan=(p\d+)", say("set_values", changes=[change("song", "tempo", "80")]))[
        1
    ]
    assert "mode is on" in say("manage_engine", action="perform")
    studio.cli("stop")
    state = newest.state()
    for tool, arguments in [
        *BARRED,
        ("revert_change", {"change": loaded, "apply": True}),
        ("apply_plan", {"plan": slower}),
    ]:
        assert "code=PERFORMANCE_MODE" in say(tool, **arguments), (tool, arguments)
    assert "before the mode is on" in say("load_sound", target="Pad", sound="Reverb", apply=True)
    assert "make_kick_bass_lock" in say("read_guide", query="sidechain")
    assert differences(state, newest.state()) == [] and newest("song.is_playing")
    applied(say("set_values", changes=[change("Pad", "volume", "-3 dB")], apply=True))
    applied(say("write_notes", target="Pad/scene 3", notes="1|1 C3 1/4", apply=True))
    assert "applied" in say("control_playback", action="launch", target="Pad/scene 3")
    studio.set("song", "tempo", "121")
    assert studio.call("get_status")["performance_mode"]
    newest("song.stop_playing()")
    assert "PERFORMANCE_MODE" in say("control_playback", action="launch", target="scene 1")
    locator = say("create_objects", items=[{"kind": "locator", "at": "bar 3"}], apply=True)
    assert "PERFORMANCE_MODE" in locator and "PERFORMANCE_MODE" in say(
        "read_set", target="track 3", parameter="volume", range="bars 1-2"
    )
    assert studio.cli("perform", "off").returncode == 0
    applied(say("revert_change", change=loaded, apply=True))


def test_a_performance_move_lands_on_the_next_bar_and_glides(studio, newest, say):
    studio.cli("perform", "on")
    newest(
        "seen = []; "
        "pad.add_value_listener(lambda: seen.append((song.current_song_time, pad.value)))"
    )
    newest.wait_for("0.5 < song.current_song_time % 4 < 2")
    asked = newest("song.current_song_time")
    done = say("apply_plan", move="safe_spotlight", target="Drums", apply=True)
    times, values = zip(*newest("seen"))
    assert "nothing was measured" in done and 0 <= times[0] - (asked // 4 + 1) * 4 < 0.5
    assert times[-1] - times[0] == pytest.approx(2, abs=0.6) and len(values) > 10
    assert list(values) == sorted(values, reverse=True) and values[-1] == pytest.approx(0.7)
    applied(say("revert_change", change=applied(done), apply=True))
    assert newest("pad.value") == pytest.approx(0.85)


def test_a_fader_taken_hold_of_during_its_glide_stays_the_producers(studio, newest, say):
    studio.cli("perform", "on")
    newest.once("pad.value < 0.84", "pad.value = 0.25")
    done = say("apply_plan", move="safe_spotlight", target="Drums", apply=True)
    assert "changed meanwhile" in done and newest("pad.value") == 0.25
    assert "conflict" in say("revert_change", change=applied(done), apply=True)
    assert newest("pad.value") == 0.25


def test_job_12_sidechain_the_bass_to_the_kick_while_i_rehearse(shared, studio):
    desk = Desk(studio)
    desk.live.run("""
for name in ("Kit", "Low"):
    low = song.create_midi_track(-1); low.name = name
standin.add_device(low, "Operator")
""")
    hits = [
        str(shared / "audio/oneshots" / name)
        for name in ("kick_03.wav", "snare_03.wav", "hat_03.wav")
    ]
    desk.live(f"standin.add_place({str(shared / 'audio/oneshots')!r})")
    studio.apply("load_sound", target="Kit", sound=hits)
    studio.apply(
        "write_notes",
        target="Kit/scene 1",
        notes="kick 1/4: x.x.; snare 1/4: .x.x; hat 1/8: xxxxxxxx",
    )
    studio.apply("write_notes", target="Low/scene 1", notes="1|1 A0 1bar")
    settle_in(desk.live)
    desk.live("s.speed = 4; song.scenes[0].fire(); stops = []")
    desk.live.wait_for("song.is_playing")
    desk.live("song.add_is_playing_listener(lambda: stops.append(1))")
    dry = read(desk.listen("Low", "Kit"))
    state = desk.live.state()

    async def sidechain(say):
        done = await say("apply_plan", move="make_kick_bass_lock", amount="4 dB", apply=True)
        assert "keyed from the whole track Kit" in done
        await say("manage_engine", action="perform")
        for move in range(50):
            tablet.send("/live/track/set/volume", 0, 0.8 - move / 500)
        tablet.ask("/live/test")
        return done, await say("list_changes")

    async def intrude(say):
        for tool, arguments in [
            ("control_playback", {"action": "stop"}),
            ("set_values", {"changes": [change("song", "tempo", "99")], "apply": True}),
            ("delete_objects", {"targets": ["Low/Compressor"], "apply": True}),
        ]:
            assert "PERFORMANCE_MODE" in await say(tool, **arguments)

    with Front(studio) as front, undisturbed(desk.live):
        tablet, laptop = front.surface(), front.surface()
        for surface in (tablet, laptop):
            assert surface.ask("/live/track/get/num_devices", 2) == [2, 1]
            surface.send("/live/track/start_listen/num_devices", 2)
        done, history = converse(studio, 3, sidechain)
        for surface in (tablet, laptop):
            surface.expect("/live/track/get/num_devices", lambda said: said == [2, 2])
        converse(studio, 3, intrude)
    assert len(re.findall(r"(?m)^c\d+ .*surface", history)) == 1, history
    claimed = float(re.search(r"goal: .*measured (\S+) dB", done)[1])
    ducked = read(desk.listen("Low", "Kit"))
    depth = mixes.under(ducked["Low"], ducked["Kit"]) - mixes.under(dry["Low"], dry["Kit"])
    assert depth == pytest.approx(-4, abs=1) and claimed == pytest.approx(depth, abs=0.7)
    keyed = "[[d.class_name, d.input_routing_type.display_name] for d in low.devices[1:]]"
    assert desk.live(keyed) == [["Compressor2", "Kit"]] and desk.live("stops") == []
    # The snare and the hats do not key it.
    levels = mixes.db(mixes.envelope(ducked["Low"], 100))
    assert (levels < levels.max() - 2).mean() < 0.45
    studio.cli("perform", "off")
    take_back(studio, applied(done))
    assert differences(state["tracks"][1:], desk.live.state()["tracks"][1:]) == []


def test_two_agents_and_two_surfaces_share_a_performance(studio, newest, say):
    with Front(studio) as front, contextlib.closing(Mcp(studio.env)) as second:
        second.initialize()
        tablet, desk = front.surface(), front.surface()
        for surface in (tablet, desk):
            surface.send("/live/track/start_listen/volume", 0)
        tablet.send("/setwright/perform", 1)
        assert "mode is on" in tablet.expect("/setwright/done")[0]
        asked = second.start_call(
            "set_values", changes=[change("Drums", "volume", "-6 dB")], apply=True
        )
        for move in range(100):
            tablet.send("/live/track/set/volume", 1, 0.8 - move / 500)
            if move == 50:
                assert "PERFORMANCE_MODE" in say("control_playback", action="stop")
        applied(second.reply(asked)["result"]["content"][0]["text"])
        for surface in (tablet, desk):
            surface.expect("/live/track/get/volume", lambda said: abs(said[1] - 0.7) < 0.001)
        desk.send("/live/song/set/tempo", 99)
        assert desk.ask("/live/song/get/tempo") == [99]
        history = second.text("list_changes")
        assert history.count("Pad: volume") == 1 and "3 of 3 changes" in history
        desk.send("/setwright/perform", 0)
        desk.expect("/setwright/done")
        assert "applied" in say("control_playback", action="stop")


def test_a_performance_that_begins_during_a_listen_keeps_the_transport(studio, newest):
    with contextlib.closing(Mcp(studio.env)) as mcp:
        mcp.initialize()
        newest("song.stop_playing(); song.tempo = 240")
        newest.wait_for("not song.is_playing")
        asked = mcp.start_call("listen", range="scene 1")
        newest.wait_for("song.is_playing")
        studio.cli("perform", "on")
        assert "PERFORMANCE_MODE" in mcp.reply(asked)["result"]["content"][0]["text"]
    assert newest("[song.is_playing, len(song.tracks)]") == [True, 4]
