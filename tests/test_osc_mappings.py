"""Mapping files, with the examples as they are shipped."""

import pytest
from harness import ROOT, change, step
from surfaces import Front, Surface

EXAMPLES = ROOT / "examples/osc"
VOLUME = "song.tracks[{}].mixer_device.volume.value"


def example(tmp_path, name, old, device):
    file = tmp_path / name
    file.write_text((EXAMPLES / name).read_text().replace(old, f"127.0.0.1:{device.port}"))
    return file


def test_the_tablet_mixes_tries_branches_and_takes_back(studio, live):
    live("song.tracks[3].insert_device('Utility') and None")
    studio.call("remember", name="my vocal chain", target="track 4")
    pans = [step("set_values", changes=[change("track 4", "pan", to)]) for to in ("50L", "50R")]
    studio.call("run_experiment", action="create", branches=pans)
    with Front(studio, "--mapping", EXAMPLES / "tablet.toml") as front:
        pad = front.surface()
        pad.send("/ping")
        assert pad.expect("/1/rotary2") == [0.5]
        assert pad.expect("/1/fader2") == [pytest.approx(1.0, abs=0.01)]
        for address, value in [("/1/fader2", 0.0), ("/1/rotary2", 0.75), ("/1/toggle1", 1.0)]:
            pad.send(address, value)
        pad.drain()
        shown = "song.tracks[1].mixer_device.volume"
        shown = f"{shown}.str_for_value({shown}.value)"
        assert live(f"[{shown}, song.tempo, song.tracks[0].mute]") == ["-24.0 dB", 130, True]

        def press(number):
            pad.send(f"/1/push{number}", 1.0)
            pad.send(f"/1/push{number}", 0.0)
            return pad.expect("/setwright/done")[0]

        assert [press(6), press(6)] == ["reverted c3", "reverted c2"]
        assert live("[song.tempo, song.tracks[0].mute]") == [120, False]
        for number, pan in [(4, -1), (5, 1)]:
            press(number)
            assert live("song.tracks[3].mixer_device.panning.value") == pan
        studio.cli("perform", "on")
        press(3)
        assert live("[d.name for d in song.tracks[2].devices]") == ["Utility"]
        deleted = studio.call("delete_objects", targets=["track 3/Utility"])
        assert "the producer's work" in deleted["at_risk"][0]["what"]


def test_a_monome_is_found_through_serialosc_and_lights_up(studio, live, tmp_path):
    serialosc, grid = Surface(), Surface()
    with Front(studio, "--mapping", example(tmp_path, "monome.toml", "127.0.0.1:12002", serialosc)):
        serialosc.to = grid.to = tuple(serialosc.expect("/serialosc/list"))
        serialosc.send("/serialosc/device", "m100", "monome 64", grid.port)
        assert (grid.expect("/sys/port"), grid.expect("/sys/prefix")) == ([grid.to[1]], ["/grid"])
        grid.expect("/grid/grid/led/set", lambda said: said == [1, 0, 0])
        for state in (1, 0):
            grid.send("/grid/grid/key", 1, 0, state)
        grid.expect("/grid/grid/led/set", lambda said: said == [1, 0, 1])
        for _ in range(10):
            grid.send("/grid/enc/delta", 0, -5)
        grid.send("/grid/grid/key", 5, 5, 1)
        assert "/live/error" not in dict(grid.drain())
        assert live("song.master_track.mixer_device.volume.value") == pytest.approx(0.8, abs=1e-5)
        assert len(studio.call("list_changes")["changes"]) == 2


def test_an_x32_is_kept_awake_and_its_faders_follow_the_track(studio, live, tmp_path):
    desk = Surface()
    file = example(tmp_path, "x32.toml", "192.168.1.32:10023", desk)
    file.write_text(file.read_text().replace("every = 8", "every = 1"))
    with Front(studio, "--mapping", file) as front:
        desk.to = ("127.0.0.1", front.port)
        assert [desk.expect("/xremote") for _ in range(2)] == [[], []]
        assert (desk.expect("/ch/01/mix/on"), desk.expect("/ch/01/mix/pan")) == ([1], [0.5])
        live("song.create_midi_track(0) and None")
        desk.send("/ch/01/mix/fader", 0.25)
        desk.send("/ch/01/mix/on", 0)
        desk.drain()
        assert live(f"[{VOLUME.format(1)}, song.tracks[1].mute]") == [0.25, True]
        live(VOLUME.format(2) + " = 0.5")
        desk.expect("/ch/02/mix/fader", lambda said: said == [0.5])
        assert "Unknown" in front.surface().error("/ch/01/mix/fader", 1.0)


CONTROL = '# a comment\n[[control]]\naddress = "/a"\n'


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (CONTROL + "revert = tru\n", 4, "boolean"),
        (CONTROL + 'paramter = "volume"\n', 4, "expected one of"),
        (CONTROL + 'revert = true\nmove = "x"\n', 2, "one of parameter"),
        (CONTROL + 'send = ["/live/nothing"]\n', 2, "Unknown OSC address"),
        ('start = [["/hello"]]\n', 1, "need a `device`"),
        (CONTROL + "revert = true\narguments = [nan]\n", 5, "a finite number"),
        (CONTROL + 'send = ["/live/scene/fire", 5000000000]\n', 4, "32 bits"),
        (CONTROL + 'parameter = "pan"\ninput = [1, 1]\n', 2, "must differ"),
        (CONTROL + 'parameter = "pan"\nfeedback = "/b\\u0000"\n', 2, "control characters"),
        ("format = 2\n", 1, "needs an update"),
    ],
)
def test_a_bad_mapping_is_named_with_its_line(studio, tmp_path, text, line, words):
    file = tmp_path / "map é.toml"
    file.write_text(text)
    done = studio.cli("osc", "--port", "0", "--mapping", file)
    assert done.returncode == 1
    assert f"{file}, line {line}: " in done.stdout and words in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_control_waits_for_its_track_in_a_file_from_windows(studio, live, tmp_path, encoding):
    file = tmp_path / "map.toml"
    text = CONTROL + 'target = "Bäss"\nparameter = "pan"\nrange = ["25L", "25R",]\n'
    file.write_text(text, encoding=encoding, newline="\r\n")
    with Front(studio, "--mapping", file) as front:
        pad = front.surface()
        assert "map.toml, line 2" in pad.error("/a", 1.0)
        pad.send("/ping")
        live("song.tracks[1].name = 'Bäss'")
        assert pad.expect("/a") == [0.5]
        pad.send("/a", 1.0)
        live.wait_for("song.tracks[1].mixer_device.panning.value == 0.5")
