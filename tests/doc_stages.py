"""The sets, files and made-up home that the manual's examples take for granted."""

import shutil
import sys
from pathlib import Path

from harness import BINARY, change, step, write_wav
from saved_sets import SETS, project
from signals import RATE, beat, noise, np, sine, soundfile, write
from test_archive import plugin, save

BAND = """
Note = Live.Clip.MidiNoteSpecification
def part(name, devices, notes):
    track = song.create_midi_track(-1); track.name = name
    for device in devices:
        standin.add_device(track, device)
    track.clip_slots[0].create_clip(8.0)
    track.clip_slots[0].clip.add_new_notes(tuple(Note(*note) for note in notes))
    return track
def chords(up):
    return [(p + up, at, 3.5) for at, ps in ((0, (53, 56, 60)), (4, (49, 53, 56))) for p in ps]
hits = ((36, 0, 2), (38, 1, 2), (42, 0, 0.25))
drums = part("Drums", ["Drum Rack"], [
    (pitch, first + n * gap, 0.2) for pitch, first, gap in hits for n in range(int(8 / gap))])
bass = part("Bass", ["Operator"], [(29 if n < 4 else 25, n, 0.95) for n in range(8)])
keys = part("Keys", ["Electric"], chords(12))
pad = part("Pad", ["Drift", "Auto Filter"], chords(0))
vocal = song.create_audio_track(-1); vocal.name = "Vocal"
for _ in range(4):
    song.delete_track(0)
song.scenes[0].name = "Drop"
for track, level in (bass, 0.75), (keys, 0.5), (pad, 0.55):
    track.mixer_device.volume.value = level
def lay(bars):
    for track in drums, bass, keys, pad:
        for bar in range(0, bars, 2):
            track.duplicate_clip_to_arrangement(track.clip_slots[0].clip, bar * 4.0)
"""


class Stage:
    """A made-up Mac, whose user's folder is where the commands are typed."""

    def __init__(self, studio, machine, request):
        self.studio, self.machine, self.request = studio, machine, request
        self.folder = machine.user
        self.folder.mkdir()
        machine.env["SETWRIGHT_HOME"] = str(studio.home)
        studio.env = machine.env
        (machine.programs / "setwright").symlink_to(BINARY)
        (machine.programs / "python3").symlink_to(sys.executable)
        #: What the producer does after a command.
        self.after = {}

    def new_set(self):
        self.live = self.studio.start_live()

    def loop(self):
        """Two bars of drums, bass, keys and pad in the first scene, and an empty vocal track."""
        self.new_set()
        self.live.run(BAND)
        kick, snare = np.split(beat(240, 2), 2)
        for name, samples in ("Kick", kick), ("Snare", snare), ("Hat", noise(0.03, low=6000)):
            write(self.folder / "Samples" / "Kit" / f"{name}.wav", samples)
        self.live(f"standin.add_place({str(self.folder / 'Samples')!r})")
        kit = str(self.folder / "Samples" / "Kit")
        for name, note in ("Kick", 36), ("Snare", 38), ("Hat", 42):
            self.live(f"c = standin.add_chain(drums.devices[0], {note}); c.name = {name!r}")
            self.live(f"standin.add_device(c, 'Simpler').replace_sample({f'{kit}/{name}.wav'!r})")

    def song(self):
        self.loop()
        self.live("lay(32)")

    def sounding_song(self):
        """Fast, and without its silent tracks, so that there is little to hear."""
        self.loop()
        self.live("lay(4); song.tempo = 180.0; song.delete_track(4)")
        self.live("[song.delete_return_track(0) for _ in range(2)] and None")
        library = self.machine.add_live().parent.parent
        self.machine.install()
        self.live(f"standin.set_user_library({str(library)!r})")
        self.live(
            "s = standin.switches; s.speed = 16; s.sample_rate = 32000; standin.prepare_sound()"
        )
        write(self.folder / "Record.flac", noise(3), subtype="PCM_16")

    def a_muddy_pad(self):
        """The reference is the song as it was before."""
        self.sounding_song()
        (mix,) = self.studio.call("listen", range="bars 1-2")["takes"]
        soundfile.write(self.folder / "Record.flac", *soundfile.read(mix["file"]))
        self.live("eq = {it.name: it for it in standin.add_device(pad, 'EQ Eight').parameters}")
        self.live("eq['2 Gain A'].value = 7.0")

    def recordings(self):
        record = beat(120, 24) / 2 + noise(12, dbfs=-30) + sine(220, 12, -30)
        for file in "Record.flac", "Records/Deep House/One.flac", "Records/Deep House/Two.flac":
            write(self.folder / file, record, subtype="PCM_16")
        write(self.folder / "Song.wav", record[: 4 * RATE] + noise(4, dbfs=-26, bump_db=12))

    def saved_sets(self):
        """`Song.als`, and an older version of it."""
        self.request.getfixturevalue("shared")
        for name in "Song", "Old":
            shutil.copyfile(SETS / "l12-preview.als", self.folder / f"{name}.als")

    def open_saved_set(self):
        self.saved_sets()
        self.live = self.studio.start_live(self.folder / "Song.als")
        self.live("song.tracks[0].name = 'Bass'")

    def live_is_there(self):
        """Live is on the machine, and is started once the script is installed."""
        script = self.machine.add_live()
        self.after["setwright install"] = lambda: self.machine.start_live(script)

    def stems(self):
        for seed, name in enumerate(["Drums", "Bass", "Keys", "Vocal", "A-Reverb", "B-Delay"]):
            level = 30 if name == "Bass" else 1
            samples = (level * noise(4, seed)).clip(-1, 1)
            write(self.folder / "Stems" / f"Song {name}.wav", samples, subtype="PCM_24")

    def files(self):
        self.saved_sets()
        self.recordings()
        self.stems()

    def a_record_to_sample(self):
        self.new_set()
        self.recordings()

    def a_song_and_files(self):
        self.song()
        self.saved_sets()
        midi = str(self.folder / "Song.mid")
        self.studio.apply("export_files", kind="midi", file=midi)

    def old_projects(self):
        music = self.folder / "Music" / "Ableton"
        for version in range(3):
            file = music / "Night Bus Project" / f"Night Bus {version}.als"
            save(file, plugin("Serum"), tempo=124, day=19000 + version)
        save(music / "Rain Project" / "Rain.als", plugin("Serum", "Au"), frozen="true")
        save(music / "Tram Project" / "Tram.als", plugin("Serum 2"))

    def vocal_chains(self):
        """Three projects have the vocal chain of a real set."""
        self.request.getfixturevalue("shared")
        music = self.folder / "Music" / "Ableton"
        song = project(music, "Night Bus", "l12-preview")
        chain = f"chain:{SETS / 'l12-broom-bap.als'}#track 16"
        steps = [
            step("set_values", changes=[change("track 3", "name", "Vox")]),
            step("delete_objects", targets=["track 3/bars 1-16"]),
            step("load_sound", target="Vox", sound=chain),
        ]
        self.studio.apply("apply_plan", True, set_file=song, overwrite=True, steps=steps)
        for name in "Rain", "Tram":
            project(music, name, Path(song))
        save(music / "Sketch.als", plugin("Serum"))
        self.studio.cli("scan", music)
        self.loop()
        self.live("song.view.selected_track = vocal")

    def empty_tracks(self):
        self.new_set()
        for name, device in ("Drums", "Impulse"), ("Keys", "Electric"), ("Bass", "Operator"):
            self.live(f"t = song.create_midi_track(-1); t.name = {name!r}")
            self.live(f"standin.add_device(t, {device!r}) and None")

    def samples_and_an_empty_track(self):
        self.new_set()
        folder = self.folder / "Samples" / "Dusty"
        for name in "Kick", "Snare", "Closed Hat", "Open Hat":
            write_wav(folder / f"{name}.wav")
        write_wav(folder / "Groove Loop 120bpm.wav", 8)
        (folder / "Ride.wav").write_bytes(b"RIFF" + bytes(20))
        self.live("song.tracks[0].name = 'Drums'")

    def a_bass_that_both_have_edited(self):
        self.loop()
        self.studio.set("Bass", "volume", "-6 dB")
        self.studio.apply("write_notes", target="Bass/scene 1", notes="2|4.5 C2 1/8")
        self.live("bass.mixer_device.volume.value = 0.8; standin.move_track(bass, 3)")

    def selected_drum_clip(self):
        self.loop()
        self.live("clip = drums.clip_slots[0].clip; clip.duplicate_loop(); clip.duplicate_loop()")
        self.live("song.view.selected_track = drums; song.view.detail_clip = clip")

    def a_silent_pad(self):
        self.song()
        self.live("standin.group_tracks([pad], 'Synths').mute = True")
        self.live("[drums.delete_clip(clip) for clip in list(drums.arrangement_clips)[8:10]]")

    def a_mix_to_hand_over(self):
        self.loop()
        self.live("lay(2)")
        self.stems()

    def a_vocal_chain(self):
        self.loop()
        self.live("standin.add_device(vocal, 'EQ Eight') and None")
        self.live("song.create_audio_track(-1).name = 'Lead Vocal'")

    def rehearsal(self):
        self.sounding_song()
        self.live("s.speed = 4; song.scenes[0].fire()")
        self.live.wait_for("song.is_playing")
        self.after['setwright call manage_engine {"action": "perform"}'] = self.end_the_rehearsal

    def end_the_rehearsal(self):
        self.studio.cli("perform", "off")
        self.live("s.speed = 16; song.stop_playing()")
        self.live.wait_for("not song.is_playing")
