"""A stand-in that makes sound, and what is needed to judge a listen without our own DSP."""

import json
import subprocess

import pytest
from api_survey import Inspector, Survey, numbers, shapes_sent
from event_log import events, export
from harness import BINARY, SHARED, differences

np = pytest.importorskip("numpy")
signal = pytest.importorskip("scipy.signal")
soundfile = pytest.importorskip("soundfile")

RATE = 44100
BAR = 2 * RATE  # At the default tempo.
TAP = "Setwright Tap"
UNSAVED = """{
    "song": [song.is_playing, song.current_song_time, song.start_time, song.loop, song.tempo,
             song.back_to_arranger, song.record_mode],
    "selection": [song.view.selected_track.name, list(song.scenes).index(song.view.selected_scene)],
    "tracks": [[t.name, t.solo, t.can_be_armed and t.arm, t.playing_slot_index,
                t.view.selected_device and t.view.selected_device.name] for t in song.tracks],
}""".replace("\n", " ")


def noise(bars, seed, low=40, high=16000, peak=0.05):
    white = np.random.default_rng(seed).uniform(-peak, peak, (bars * BAR, 2))
    band = signal.butter(4, [low, high], "bandpass", fs=RATE, output="sos")
    return signal.sosfilt(band, white, axis=0).astype("f4")


def read(result):
    """The audio of each take, by target."""
    assert "takes" in result, json.dumps(result, indent=1)
    return {take["target"]: soundfile.read(take["file"])[0] for take in result["takes"]}


def octaves_db(audio):
    power = (np.abs(np.fft.rfft(audio, axis=0)) ** 2).sum(axis=1)
    hertz = np.fft.rfftfreq(len(audio), 1 / RATE)
    lows = 44 * 2 ** np.arange(8)
    return np.array([10 * np.log10(power[(hertz >= f) & (hertz < 2 * f)].sum()) for f in lows])


class SoundingSet:
    def __init__(self, studio, has_tap=True, version=None, speed=8):
        self.studio, self.folder = studio, studio.home.parent
        self.live = studio.start_live(version=version)
        self.live(f"s = standin.switches; s.speed = {speed}; s.finish_ticks = 12")
        self.live("standin.prepare_sound()")
        if has_tap:
            self.install_tap()

    def install_tap(self):
        library, nowhere = self.folder / "User Library", str(self.folder / "nowhere")
        library.mkdir()
        env = {"HOME": nowhere, "PATH": nowhere, "SETWRIGHT_HOME": str(self.studio.home)}
        command = [BINARY, "install", "--user-library", library]
        subprocess.run(command, env=env, check=True, capture_output=True, timeout=60)
        self.live(f"standin.set_user_library({str(library)!r})")

    def write(self, name, audio):
        path = self.folder / f"{name}.wav"
        soundfile.write(path, audio, RATE, subtype="FLOAT")
        return str(path)

    def add_track(self, name, audio, scene=None):
        """Plays `audio` from bar 1 or in a scene, and is `t` on the console."""
        self.live(f"t = song.create_audio_track(-1); t.name = {name!r}")
        path = self.write(name, audio)
        if scene is None:
            self.live(f"t.create_audio_clip({path!r}, 0.0) and None")
        else:
            self.live(f"t.clip_slots[{scene - 1}].create_audio_clip({path!r}) and None")

    def settle(self):
        """Lets the writes that show a tick late show."""
        ticks = self.live("standin.ticks")
        while self.live("standin.ticks") < ticks + 3:
            pass

    def state(self):
        self.settle()
        return {"document": self.live.state(), **self.live(UNSAVED)}

    def assert_as(self, before):
        """Apart from one tap, last on the main track."""
        devices = self.live("[d.name for d in song.master_track.devices]")
        if devices[-1:] == [TAP]:
            self.live(f"song.master_track.delete_device({len(devices) - 1})")
        assert differences(before, self.state()) == []
        assert not (self.studio.home / "listening.json").exists()
        assert list(self.studio.home.glob("tap/*")) == []

    def assert_sent_only_real_members(self):
        """Where the survey of Live's API is at hand."""
        if not (SHARED / "live/api.json").exists():
            return
        survey = Survey(SHARED / "live/api.json")
        version = numbers(self.studio.call("get_status")["live_version"])
        inspector = Inspector(survey, version, shapes_sent(self.studio.lives[-1]))
        for event in events(export(self.studio)):
            if event["kind"] == "live":
                request = event["request"]
                inspector.exchange(request, event["reply"]["Ok"]["body"])
                for member in request.get("members", ()):
                    inspector.step(member)
        assert {"stop_playing", "start_time", "loop"} <= inspector.written

    def listen(self, *targets, **arguments):
        return self.studio.call("listen", targets=targets or None, **arguments)
