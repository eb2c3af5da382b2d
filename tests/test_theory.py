"""Keys, chords and MIDI files, through the binary."""

import csv
import json
import subprocess
import sys

import pytest
from harness import ROOT, refusal
from midi_files import smf

TRIADS = [(63, 66, 70), (56, 59, 63), (58, 62, 65), (63, 66, 70)]
CADENCE = [(4 * bar, pitch, 4, 0) for bar, chord in enumerate(TRIADS) for pitch in chord]
# Long enough to make it D major, if drums counted.
DRUMS = [(beat, pitch, 1, 9) for beat in range(16) for pitch in (38, 42, 45, 50, 54, 57)]


def key_of(studio, path):
    return json.loads(studio.cli("--json", "measure", path).stdout).get("key")


def test_the_tables_are_what_the_script_computes(shared, tmp_path):
    script = ROOT / "scripts" / "evidence" / "derive.py"
    subprocess.run([sys.executable, script, shared / "midi", "--into", tmp_path], check=True)
    ours = ROOT / "domain" / "theory" / "data"
    for name in ("grooves.json", "charts.json"):
        assert (tmp_path / name).read_bytes() == (ours / name).read_bytes()
    fresh, kept = (json.loads((each / "keys.json").read_text()) for each in (tmp_path, ours))
    assert sum(fresh["weights"], []) == pytest.approx(sum(kept["weights"], []), abs=0.3)
    right = fresh["cross_validated"]
    assert right["pop"][0] >= 0.9 * 675 and right["mutopia"][0] >= 0.96 * 98


def test_keys_of_real_pieces(shared, studio):
    folder = shared / "midi" / "keys"
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["final_bass_is_tonic"] == "True"]

    def is_right(row):
        tonic, mode = key_of(studio, folder / row["file"]).split()
        pitch = "C D EF G A B".index(tonic[0]) + tonic.count("#") - tonic[1:].count("b")
        return (pitch % 12, mode) == (int(row["tonic_pc"]), row["mode"])

    assert len(rows) == 98 and sum(map(is_right, rows)) >= 95


@pytest.mark.parametrize(
    "data",
    [
        smf([CADENCE, DRUMS]),
        smf([CADENCE + DRUMS], kind=0, running=True),
        smf([CADENCE, DRUMS], kind=2),
        smf([CADENCE, DRUMS], division=0xE728),
    ],
    ids=["plain", "format 0 with running status", "format 2", "SMPTE"],
)
def test_drums_do_not_decide_the_key(studio, tmp_path, data):
    (tmp_path / "song.mid").write_bytes(data)
    assert key_of(studio, tmp_path / "song.mid") == "Eb minor"


def test_a_file_without_notes_is_refused(studio, live, tmp_path):
    (tmp_path / "none.mid").write_bytes(smf([[]]))
    file = str(tmp_path / "none.mid")
    assert refusal(studio.call("measure_audio", file=file)) == "NO_EVIDENCE"
    assert refusal(studio.call("load_sound", target="track 1", sound=file)) == "NO_EVIDENCE"


def test_every_shared_midi_file_loads_and_reverts(shared, studio, live):
    for file in sorted((shared / "files" / "midi").glob("*.mid")):
        if file.name != "no-notes.mid":
            with studio.reverting("load_sound", target="track 1/bar 1", sound=str(file)):
                assert live("len(song.tracks[0].arrangement_clips[0].get_all_notes_extended())")


def test_an_export_comes_back_with_its_tempo_and_meter(studio, live, tmp_path):
    live("song.tempo = 97.5; song.signature_numerator = 7; song.signature_denominator = 8")
    studio.apply("write_notes", target="track 1/scene 1", notes="1|1 C3 1/8 v90; 2|7 Eb3 1/8t")
    written = studio.call("read_set", target="track 1/scene 1")["notes"]
    file = str(tmp_path / "Café & line.mid")
    studio.apply("export_files", target="track 1/scene 1", file=file)
    live("song.tempo = 120.0; song.signature_numerator = 4; song.signature_denominator = 4")
    assert refusal(studio.call("export_files", target="scene 1", file=file)) == "INVALID_ARGUMENT"
    with studio.reverting("load_sound", target="song", sound=file):
        timing = live(
            "[round(song.tempo, 2), song.signature_numerator, song.signature_denominator]"
        )
        assert timing == [97.5, 7, 8]
        assert studio.call("read_set", target="track 5/bar 1")["notes"] == written


def test_chords_clashes_and_motifs_are_told_by_bar(studio, live):
    live("song.tracks[0].name = 'Keys'; song.tracks[1].name = 'Lead'")
    chords = (
        "1|1 [G2 Bb2 D3 F3 A3] 1bar; 2|1 [E2 G2 C3] 1bar; 3|1 [F2 A2 C3] 1bar; 4|1 [G2 Bb2 D3] 1bar"
    )
    tune = "1|1 D4 1/4; 1|2 F4 1/4; 1|3 G4 1/4; 2|1 Db3 1/2; 3|1 F4 1/4; 3|2 Ab4 1/4; 3|3 Bb4 1/4"
    studio.apply("write_notes", target="Keys/bar 5", notes=chords)
    studio.apply("write_notes", target="Lead/bar 5", notes=tune)
    read = studio.call("read_set", theory=True)
    found = [(each["at"], each["name"], each["inversion"]) for each in read["chords"]]
    assert found[:2] == [("bar 5", "Gm9", 0), ("bar 6", "C/E", 1)]
    assert read["motifs"][0]["recurrences"] == ["bar 5", "bar 7 (+3)"]
    findings = studio.call("critique_set", focus="harmony")["findings"]
    evidence = {each["kind"]: each["evidence"] for each in findings}
    assert "bar 6 (C3 against C#3)" in evidence["clash"] and "Db" in evidence["out_of_key"]
    assert "parallel fifths" in evidence["voice_leading"]
