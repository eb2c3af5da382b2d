"""Calls every tool, and every command that has a result, on a made-up song."""

import json

import numpy as np
from harness import change, step, write_wav
from midi_files import smf
from sounding_set import BAR, RATE, SoundingSet, noise
from surfaces import Front

DARKEN = "darken_without_losing_width"


def _element(path, content=""):
    for tag in reversed(path.split("/")):
        content = f"<{tag}>\n{content}</{tag.split()[0]}>\n"
    return content


def _values(**values):
    return "".join(f'<{name} Value="{value}" />\n' for name, value in values.items())


def saved_set(folder):
    """The least that reads as a set: a vocal with a device and a lost sample."""
    mixer = _element("Volume", _values(Manual=1)) + _element("Speaker", _values(Manual="true"))
    sample = _element("SampleRef/FileRef", _values(RelativePathType=3, RelativePath="Take.wav"))
    clip = _values(CurrentStart=0, CurrentEnd=64, Name="Take", IsWarped="true") + sample
    clip += _element("Loop", _values(LoopStart=0, LoopEnd=64, LoopOn="false"))
    timeline = 'MainSequencer/Sample/ArrangerAutomation/Events/AudioClip Id="0" Time="0"'
    device = _element('DeviceChain/Devices/Reverb Id="0"', _element("On", _values(Manual="true")))
    chain = _element("Mixer", mixer) + _element(timeline, clip) + device
    name = _element("Name", _values(EffectiveName="Vocal", UserName="Vocal"))
    track = _element('AudioTrack Id="1"', name + _element("DeviceChain", chain))
    time = _element("Tempo", _values(Manual=120)) + _element("TimeSignature", _values(Manual=201))
    main = _element("MainTrack/DeviceChain/Mixer", mixer + time)
    root = 'Ableton MajorVersion="5" MinorVersion="12.0_12300" Creator="Ableton Live 12.3"'
    song = _values(NextPointeeId=100) + _element("Tracks", track) + main
    folder.mkdir(parents=True)
    text = '<?xml version="1.0" encoding="UTF-8"?>\n' + _element(f"{root}/LiveSet", song)
    (folder / "Song.als").write_text(text, encoding="utf-8")
    return str(folder / "Song.als")


class Tour:
    """`results` has each typed result, under the name of its kind of call."""

    def __init__(self, studio):
        self.studio, self.folder, self.results = studio, studio.home.parent, []
        self.stage = SoundingSet(studio, has_tap=False, speed=16)
        beats = np.exp(-8 * (np.arange(4 * BAR) % (RATE // 2)) / RATE)[:, None]
        self.stage.add_track("Drums", noise(4, 1, peak=0.5) * beats)
        self.stage.add_track("Pad", noise(4, 2, high=900, peak=0.3))

    def call(self, tool, variant="", is_refused=False, **arguments):
        result = self.studio.call(tool, **arguments)
        kind = result.get("outcome", {}).get("kind")
        assert (kind in ("refused", "failed", "indeterminate")) == is_refused, (tool, result)
        self.results.append((f"{tool}({variant})", result))
        return result

    def write(self, tool, variant="", **arguments):
        return self.call(tool, variant, apply=True, **arguments)

    def command(self, name, *arguments):
        done = self.studio.cli("--json", *name.split(), *arguments)
        assert done.returncode == 0, done.stdout
        self.results.append((f"setwright({name.replace(' ', '-')})", json.loads(done.stdout)))

    def take(self):
        for part in (self.edit, self.read, self.hear, self.files, self.remember):
            part()
        return self

    def edit(self):
        self.call("get_status")
        items = [{"kind": "midi_track", "name": "Bass"}, {"kind": "locator", "at": "bar 3"}]
        self.write("create_objects", items=items, key="first")
        self.write("load_sound", target="Bass", sound="Operator")
        self.write("load_sound", target="Bass", sound="EQ Eight")
        self.write("write_notes", target="Bass/scene 1", notes="1|1 [C2 Eb2 G2] 1/4; 1|3 F2 1/4")
        self.write("reshape_notes", target="Bass/scene 1", transpose="2")
        self.write("write_automation", target="Bass/scene 1", parameter="pan", to="25L")
        self.write("compose_part", target="Bass/scene 2", role="bass", style="house", seed=1)
        self.write("copy_objects", items=[{"from": "Bass/scene 2", "to": "Bass/bar 9"}])
        self.call(
            "arrange_song", sections=[{"name": "A", "bars": 4, "scene": "scene 2"}], at="bar 17"
        )
        louder = self.write("set_values", changes=[change("Bass", "volume", "-3 dB")])
        self.stage.live("song.tracks[-1].mixer_device.volume.value = 0.5")
        self.write("revert_change", change=louder["change"])
        gone = self.write("delete_objects", targets=["Bass/EQ Eight", "Bass/scene 2"])
        self.write("revert_change", change=gone["change"])
        self.call("delete_objects", "refused", True, targets=["Pad"], apply=True)
        plan = self.call("apply_plan", steps=[step("create_objects", items=[{"kind": "scene"}])])
        self.call("apply_plan", plan=plan["plan"])
        self.call("call_api", "get", member="tempo")
        self.call("call_api", "list", target="app")
        self.write("call_api", "set", action="set", member="view.follow_song", value="true")
        self.call("control_playback", action="locate", target="bar 1")
        with Front(self.studio) as front:
            pad = front.surface()
            pad.send("/live/song/set/groove_amount", 0.5)
            pad.drain()
            self.call("list_changes")
            self.call("get_status")

    def read(self):
        targets = {"": None, "track": "Bass", "clip": "Bass/scene 1", "audio": "Pad/bar 1"}
        for variant, target in dict(targets, device="Bass/EQ Eight", scene="scene 1").items():
            self.call("read_set", variant, target=target)
        self.call("read_set", "theory", target="Bass/scene 1", theory=True)
        self.call("read_set", "automation", target="Bass/scene 1", parameter="pan")
        self.call("critique_set", expected_bars=32)
        self.call("critique_set", "request", request="make it punchier")
        self.call("critique_set", "arrangement", focus="arrangement")
        self.call("find_sounds", query="reverb")
        self.call("read_guide", query="notation")
        self.call("export_files", "stems", kind="stems")
        self.write("export_files", "midi", kind="midi", file=str(self.folder / "Song.mid"))

    def hear(self):
        take = self.call("listen", range="bars 1-2", targets=["Drums", "Pad"])["takes"][0]
        self.call("critique_set", "mix", focus="mix")
        drums, pad = (str(self.folder / f"{name}.wav") for name in ("Drums", "Pad"))
        self.call("measure_audio", "take", take=take["id"])
        self.call("measure_audio", "file", file=drums, reference=pad)
        self.write("export_files", "pack", file=drums, slice="2 parts", name="Pack")
        records = self.folder / "Records"
        records.mkdir()
        self.stage.write("Records/One", noise(6, 3))
        self.call("measure_audio", "stems", folder=str(records))
        self.call("manage_engine", "profile", action="profile", folder=str(records), name="Mine")
        fader = step("set_values", changes=[change("Drums", "volume", by="+2 dB")])
        run = {"action": "run", "goal": DARKEN, "range": "bars 1-1", "branches": [fader]}
        self.call("run_experiment", **run)
        self.call("apply_plan", "move", move=DARKEN, range="bars 1-1")

    def files(self):
        projects = self.folder / "Projects"
        song, *_ = [saved_set(projects / f"{name} Project") for name in ("One", "Two", "Three")]
        midi = projects / "Riff.mid"
        midi.write_bytes(smf([[(beat, 60 + beat, 1, 0) for beat in range(8)]]))
        write_wav(projects / "Samples" / "Take.wav")
        rename = [change("Vocal", "volume", "-2 dB")]
        edited = self.write("set_values", "file", changes=rename, set_file=song)["file"]
        self.call("manage_engine", "scan", action="scan", folder=str(projects))
        for topic, arguments in ARCHIVE_QUESTIONS.items():
            self.call("ask_archive", topic, topic=topic, **arguments)
        self.call("find_sounds", query="take", folder=str(projects / "Samples"))
        self.command("inspect", song)
        self.command("inspect", midi)
        self.command("audit", song)
        self.command("diff", song, edited)
        self.command("measure", midi)

    def remember(self):
        self.call("remember", text="never octave jumps")
        self.call("remember", name="Bass effects", target="Bass", tags=["low"])
        self.call("remember", name="Riff", target="Bass/scene 1")
        self.call("remember", action="gap", text="freezing a track")
        self.call("recall_memory")
        self.call("manage_engine", "cancel", action="cancel")


ARCHIVE_QUESTIONS = {
    "uses": {"name": "Reverb"},
    "chains": {"role": "vocal"},
    "palette": {},
    "forms": {},
    "missing": {},
}
