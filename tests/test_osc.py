"""AbletonOSC's addresses and conventions, and what surfaces need beyond them."""

import json
import shutil
import subprocess
import sys
import time

import pytest
from harness import ROOT, change, differences, lacking, refusal
from surfaces import Front, Surface, bundle, packet

SETUP = """
song.tracks[0].clip_slots[0].create_clip(4.0)
song.tracks[0].insert_device("Operator")
song.tracks[0].insert_device("EQ Eight")
song.tracks[0].name = "Bass"
"""


@pytest.fixture
def front(studio, newest):
    with Front(studio) as front:
        yield front


@pytest.fixture
def pad(front):
    return front.surface()


def history(studio):
    return studio.call("list_changes")["changes"]


def near(value):
    return pytest.approx(value, abs=1e-4)


def test_every_address_of_abletonosc_is_served_or_listed_as_left_out(shared, studio, newest, pad):
    rows = (shared / "osc/abletonosc-addresses.txt").read_text().splitlines()
    rows = [row.split(" | ") for row in rows if row.startswith("/")]
    assert len(rows) == 494
    newest("song.set_or_delete_cue()")
    pad.send("/live/view/set/selected_device", 0, 0)
    pad.drain()
    examples = {"level:s": "info", "field:s*": "track.name", "to:i": 2}
    left_out = (ROOT / "docs/surfaces.md").read_text().split("## Left out")[1]

    def arguments(row):
        wanted = row[1].split("[")[0].split(" or ")[0].split("(")[0].strip("- ").split()
        return [examples.get(each, "x" if ":s" in each else 0) for each in wanted]

    for row in (row for row in rows if "/get/" in row[0]):
        pad.send(row[0], *arguments(row))
    assert [each[0] for each in pad.drain()] == [row[0] for row in rows if "/get/" in row[0]]

    listeners = [row for row in rows if "/start_listen/" in row[0] and "beat" not in row[0]]
    for row in listeners:
        pad.send(row[0], *arguments(row))
    told = {address for address, _ in pad.drain()}
    assert told >= {row[0].replace("start_listen", "get") for row in listeners}

    # Live may refuse an example, but then the message has reached it.
    others = [row for row in rows if "/get/" not in row[0] and row[0] != "/live/test"]
    others = [row for row in others if "export" not in row[0]]
    for start in range(0, len(others), 40):
        for row in others[start : start + 40]:
            pad.send(row[0], *arguments(row))
        errors = [said[0] for address, said in pad.drain() if address == "/live/error"]
        assert [e for e in errors if "Unknown" in e or "attribute" in e or "C++" in e] == []
    assert "MIDI port" in pad.error("/live/midimap/map_cc", 0, 0, 0, 0, 0)
    assert "/live/midimap/map_cc" in left_out


def test_replies_errors_and_types_are_abletonoscs(newest, pad):
    assert pad.ask("/live/application/get/version") == [12, 4]
    assert pad.ask("/live/track/get/clips/length", 0.0) == [0, 4.0] + [None] * 7
    assert pad.ask("/live/clip/get/gain", 0, 0) == [0, 0, None]
    assert pad.ask("/live/song/get/track_data", 0, 1, "track.name", "device.name") == [
        *("Bass", "Operator", "EQ Eight")
    ]
    assert pad.error("/live/clip/get/color", 0, 10) == (
        "Error handling OSC message: Index out of range"
    )
    assert pad.error("/live/track/get/volume", -1).endswith("Index out of range")
    assert pad.error("/live/track/get/nothing") == "Unknown OSC address: /live/track/get/nothing"
    assert "not a public member" in pad.error("/live/song/get/track_data", 0, 1, "track.__class__")
    assert "must be a number" in pad.error("/live/track/set/volume", 0, float("nan"))
    pad.raw(bundle(packet("/live/track/set/color", 2, 0x1AFF2F), bundle(packet("/live/song/*"))))
    pad.send("/live/track/set/mute", "*", 1.0)
    assert pad.ask("/live/track/get/color", 2) == [2, 0x1AFF2F]
    assert newest("[t.mute for t in song.tracks] + [song.is_playing]") == [True] * 4 + [False]
    assert "/live/song/get/tempo" in dict(pad.drain())

    notes = [v for p in range(127) for t in (-1.0, 7.0, 15.0) for v in (p, t, 0.5, 64.0, False)]
    pad.send("/live/clip/add/notes", 0, 0, *notes)
    assert pad.ask("/live/clip/get/notes", 0, 0) == [0, 0, *notes]
    pad.send("/live/clip/remove/notes", 0, 0, 1, 127, -8.0, 64.0)
    assert pad.ask("/live/clip/get/notes", 0, 0) == [0, 0, *notes[:15]]


def test_a_buttons_release_does_nothing_and_beats_follow_the_song(newest, pad):
    pad.send("/live/song/start_playing", 0.0)
    pad.send("/live/clip_slot/delete_clip", 0.0, 0.0, 0.0)
    assert pad.drain() == []
    assert newest("[song.is_playing, song.tracks[0].clip_slots[0].has_clip]") == [False, True]
    pad.send("/live/song/start_listen/beat")
    pad.send("/live/clip_slot/fire", 0.0, 0.0, 1.0)
    assert [pad.expect("/live/song/get/beat") for _ in range(3)] == [[0], [1], [2]]
    assert pad.ask("/live/track/get/playing_slot_index", 0) == [0, 0]


EDITS = [
    ("/live/track/set/volume", 0, 0.5),
    ("/live/track/set/send", 1, 1, 0.4),
    ("/live/track/set/color", 1, 0x1AFF2F),
    ("/live/track/set/name", 1, "Zoë <&>"),
    ("/live/track/set/output_routing_type", 0, "Sends Only"),
    ("/live/song/set/loop", 1),
    ("/live/song/set/loop_length", 6),
    ("/live/song/set/signature_numerator", 7.0),
    ("/live/scene/set/name", 1, "Drop"),
    ("/live/clip/set/loop_end", 0, 0, 2.0),
    ("/live/clip_slot/set/has_stop_button", 1, 1, False),
    ("/live/device/set/parameter/value", 0, 1, 0, 0),
    ("/track/0/device/1/parameter/1", 0.75),
    ("/return/1/pan", 0.25),
    ("/main/volume", 0.6),
    ("/live/clip/add/notes", 0, 0, 60, 0.0, 1.0, 90, False),
    ("/live/clip/duplicate_loop", 0, 0),
    ("/live/clip_slot/create_clip", 1, 2, 8.0),
    ("/live/clip_slot/duplicate_clip_to", 0, 0, 1, 2),
    ("/live/song/duplicate_scene", 0),
    ("/live/song/create_midi_track", -1),
    ("/live/track/delete_clip", 0, 0),
    ("/live/track/delete_device", 0, 1),
    ("/live/song/delete_scene", 1),
    ("/live/song/delete_track", 1),
    ("/live/song/cue_point/add_or_delete",),
]


def test_each_edit_is_one_change_and_all_of_them_revert(studio, newest, pad):
    before = newest.state()
    for edit in EDITS:
        pad.send(*edit)
    assert [each for each in pad.drain() if each[0] == "/live/error"] == []
    pad.ask("/live/test")
    changes = history(studio)
    assert [each["tool"] for each in changes] == ["surface"] * len(EDITS)
    assert all(each["edits"] for each in changes)
    for each in changes:
        assert studio.apply("revert_change", True, change=each["id"])["conflicts"] == [], each
    assert differences(before, newest.state()) == []


def test_a_ride_is_one_change_and_presses_are_each_their_own(studio, newest, pad):
    for step in range(300):
        pad.send("/live/track/set/volume", 0, 0.85 - step / 1000)
        if step % 100 == 50:
            pad.send("/live/track/set/mute", 1, step != 150)
            pad.drain()
    pad.drain()
    ride, *presses = sorted(history(studio), key=lambda each: each["edits"][0]["name"] == "mute")
    assert [each["edits"][0]["after"] for each in presses] == ["on", "off", "on"]
    assert ride["edits"][0]["before"] == "0.0 dB"
    assert newest("song.tracks[0].mixer_device.volume.value") == near(0.551)
    studio.apply("revert_change", change=ride["id"])
    assert newest("song.tracks[0].mixer_device.volume.value") == near(0.85)


def test_a_write_that_live_ignored_is_not_journaled(studio, newest, pad):
    newest("standin.ignore_write('name', count=2)")
    pad.raw(bundle(*(packet("/live/track/set/name", 0, name) for name in ("A", "B", "C"))))
    pad.drain()
    (only,) = history(studio)
    assert [(edit["before"], edit["after"]) for edit in only["edits"]] == [("Bass", "C")]


def test_what_a_surface_did_is_the_producers_even_if_the_engine_dies(studio, newest, front, pad):
    ours = studio.set("Bass", "volume", "-6 dB")
    engine = studio.call("get_status")["engine_pid"]
    pad.send("/live/track/set/volume", 0, 0.3)
    pad.send("/live/clip_slot/create_clip", 1, 0, 4.0)
    pad.drain()
    subprocess.run(["kill", "-9", str(engine)], check=True)
    front.wait_until_open()
    front.surface().drain()
    assert [each["tool"] for each in history(studio)] == ["surface", "surface", "set_values"]
    assert len(studio.call("get_status")["producer_changes"]) == 2
    assert len(studio.call("revert_change", change=ours["change"])["conflicts"]) == 1
    deleted = studio.call("delete_objects", targets=["track 2/scene 1"], apply=True)
    assert refusal(deleted) == "NEEDS_CONFIRMATION"


def test_each_surface_follows_everyone_but_its_own_fader(studio, newest, front, pad):
    other = front.surface()
    for surface in (pad, other):
        surface.send("/ping")
        state = dict(surface.drain())
        assert (state["/track/0/name"], state["/main/volume"]) == (["Bass"], [near(0.85)])
        assert "/track/4/name" not in state
    for step in range(20):
        pad.send("/track/0/volume", 0.31 + step / 100)
    other.expect("/track/0/volume", lambda said: said == [near(0.5)])
    time.sleep(0.2)
    studio.apply("set_values", changes=[change("return A", "mute", "on")])
    assert pad.expect("/return/0/mute") == [1.0]
    assert pad.drain() == []
    newest("song.tracks[0].mixer_device.volume.value = 0.25")
    assert pad.expect("/track/0/volume") == [0.25]


def test_listeners_cover_sends_returns_and_the_selection_and_end_on_request(newest, pad):
    pad.send("/live/return/start_listen/send", 0, 1)
    pad.send("/live/view/start_listen/selected_track")
    pad.send("/live/device/start_listen/parameter/value", 0, 1, 0)
    assert pad.drain() == [
        ("/live/return/get/send", [0, 1, 0.0]),
        ("/live/view/get/selected_track", [0]),
        ("/live/device/get/parameter/value", [0, 1, 0, 1.0]),
        ("/live/device/get/parameter/value_string", [0, 1, 0, "On"]),
    ]
    assert pad.ask("/song/selected_track_name") == ["Bass"]
    pad.send("/live/view/stop_listen/selected_track")
    pad.drain()
    newest("song.view.selected_track = song.return_tracks[0]")
    assert pad.expect("/song/selected_track_name") == [newest("song.return_tracks[0].name")]
    assert pad.drain() == []
    newest("standin.load_set()")
    assert pad.expect("/live/startup") == []


def test_bad_packets_are_counted_and_a_flood_loses_no_press(studio, newest, pad):
    for datagram in b"", b"GET / HTTP/1.1\r\n", b"/a\0\0,i\0\0\0":
        pad.raw(datagram)
    for burst in range(40):
        faders = (packet("/live/track/set/panning", 0, (burst * 250 + n) / 1e4) for n in range(250))
        pad.raw(bundle(*faders, packet("/live/song/create_scene", -1)))
    assert pad.drain() == []
    counts = studio.call("get_status")["osc"]
    assert (counts["malformed"], counts["shed"]) == (3, 0)
    assert counts["merged"] > 9000
    state = "[len(song.scenes), song.tracks[0].mixer_device.panning.value, song.is_playing]"
    assert newest(state) == [48, near(0.9999), False]


def test_without_live_a_message_gets_the_reason(studio):
    with Front(studio) as front:
        assert "Live is not running" in front.surface().error("/live/song/start_playing")
        second = studio.cli("osc")
        assert (second.returncode, "already served" in second.stdout) == (1, True)


def test_a_port_in_use_is_named_and_the_setting_serves_without_the_command(studio, live):
    taken = Surface()
    done = studio.cli("osc", "--port", taken.port)
    assert done.returncode == 1 and f"UDP port {taken.port} " in done.stdout
    settings = f"[osc]\r\nalways_on = true # so\r\nport = 0\r\nreply_port = {taken.port}\r\n"
    (studio.home / "settings.toml").write_text(settings, encoding="utf-8-sig")
    studio.cli("stop")
    sender = Surface(int(studio.call("get_status")["osc"]["address"].split(":")[1]))
    sender.send("/live/song/get/tempo")
    assert taken.expect("/live/song/get/tempo") == [120]
    sender.send("/setwright/reply_port", 0)
    assert sender.ask("/live/test") == ["ok"]


def test_liblo_drives_the_set(newest, front):
    if not shutil.which("oscsend"):
        lacking("liblo's oscsend")
    for message in (["/live/song/set/tempo", "d", "97.5"], ["/live/track/set/solo", "hT", "1"]):
        subprocess.run(["oscsend", "127.0.0.1", str(front.port), *message], check=True)
    newest.wait_for("song.tempo == 97.5 and song.tracks[1].solo")


PYLIVE = """
import json, sys, live
live.Query(("127.0.0.1", int(sys.argv[1])), int(sys.argv[2]))
song, seen = live.Set(), []
for mode in ("local", "network"):
    song.scan(mode=mode)
    seen.append([song.tracks[0].name, len(song.tracks), song.tracks[0].clips[0].length])
song.scan(mode="local")
song.tempo = 101
song.tracks[0].devices[1].parameters[0].value = 0
song.tracks[0].clips[0].add_note(64, 1.0, 0.5, 100, False)
print(json.dumps([*seen, song.tempo]))
"""


def test_pylive_scans_and_edits_the_set(studio, newest, tmp_path):
    studio.env["TMPDIR"] = str(tmp_path)
    spare = Surface()
    spare.socket.close()
    with Front(studio, "--reply-port", spare.port) as front:
        command = [sys.executable, "-c", PYLIVE, str(front.port), str(spare.port)]
        done = subprocess.run(command, env=studio.env, capture_output=True, text=True, timeout=60)
        assert json.loads(done.stdout or "0") == [["Bass", 4, 4.0]] * 2 + [101], done.stderr
        assert len(history(studio)) == 3


def test_a_change_holds_only_what_its_action_can_cause(shared, studio):
    live = studio.start_live(shared / "files/sets/l11-electra.als")
    names = "[track.name for track in song.tracks]"
    before = live(names)
    with Front(studio) as front:
        pad = front.surface()
        pad.raw(bundle(packet("/live/song/set/punch_in", 1), packet("/live/song/delete_track", 1)))
        pad.drain()
        assert "punch" not in str(history(studio)[0]["edits"]) and live(names) != before
        pad.send("/setwright/revert")
        assert pad.expect("/setwright/done")[0].startswith("reverted")
    assert live(names) == before


def test_a_switch_on_a_knob_is_presses_and_what_is_deleted_is_blanked(studio, newest, pad):
    newest("song.tracks[0].clip_slots[0].clip.name = 'Riff'")
    assert pad.ask("/track/0/clip/0/name") == ["Riff"]
    for value in (1.0, 0.0):
        pad.send("/track/2/send/0", value)
    pad.send("/track/0/slot/0/fire", 127)
    assert "/live/error" not in dict(pad.drain())
    assert len(history(studio)) == 2
    newest("song.tracks[0].clip_slots[0].delete_clip()")
    assert pad.expect("/track/0/clip/0/name") == [""]
