"""Which stems a set should give, and a folder checked against that."""

import numpy as np
import pytest
from harness import refusal
from signals import noise, write

NAMES = ["Bass", "Sub Bass", "Keys", "Vox"]


@pytest.fixture
def song(studio, live):
    """Four tracks with a clip each, the first two MIDI; a bare MIDI track; two unused returns."""
    for number, name in enumerate(NAMES):
        live(f"song.tracks[{number}].name = {name!r}")
    for name in NAMES[:2]:
        studio.apply("load_sound", target=name, sound="Operator")
        studio.apply("write_notes", target=f"{name}/bar 1", notes="1|1 C2 1bar")
    live("song.create_midi_track(-1).name = 'Bare'; song.tempo = 240.0")


def export(folder, mix_name="Song", **changed):
    stems = {name: noise(1, seed) for seed, name in enumerate(NAMES)}
    stems |= {"A-Reverb": 0 * noise(1), "B-Delay": 0 * noise(1)}
    write(folder / f"{mix_name}.wav", sum(stems.values()), subtype="PCM_24")
    for name, samples in (stems | changed).items():
        if samples is not None:
            write(folder / f"Song {name}.wav", samples, subtype="PCM_24")
    return str(folder)


def problems(result):
    found = {stem["name"]: [each["kind"] for each in stem["problems"]] for stem in result["stems"]}
    return {name: kinds for name, kinds in found.items() if kinds}


def test_a_good_export_passes_and_each_fault_is_named(studio, song, tmp_path):
    planned = studio.call("export_files", kind="stems")["stems"]
    assert [stem["name"] for stem in planned] == [*NAMES, "A-Reverb", "B-Delay"]
    assert "the producer does" in studio.text("export_files", kind="stems")
    good = studio.call("measure_audio", folder=export(tmp_path / "good"))
    assert (
        good["ok"] and good["mix"]["name"] == "Song" and good["sum"]["verdict"]["kind"] == "equal"
    )

    faults = {"Bass": None, "Sub Bass": 0 * noise(1), "Keys": np.clip(30 * noise(0.5), -1, 1)}
    folder = export(tmp_path / "bad", **faults)
    write(tmp_path / "bad" / "Song Vox.wav", noise(1.1)[:48000], rate=48000, subtype="PCM_24")
    (tmp_path / "bad" / "Song B-Delay.wav").write_bytes(b"")
    bad = studio.call("measure_audio", folder=folder)
    assert not bad["ok"] and bad["missing"] == ["Bass"]
    assert problems(bad) == {
        "Song B-Delay": ["unreadable"],
        "Song Keys": ["clipped", "wrong_length"],
        "Song Sub Bass": ["silent"],
        "Song Vox": ["wrong_rate"],
    }


def test_stems_that_all_end_before_the_arrangement_does_fail(studio, song, tmp_path):
    studio.apply("write_notes", target="Bass/bar 9", notes="1|1 C2 1bar")
    short = studio.call("measure_audio", folder=export(tmp_path / "short"))
    assert not short["ok"] and list(problems(short).values()) == [["too_short"]] * 6


def test_without_a_set_the_sum_is_checked_and_the_rest_is_said_not_to_be(studio, tmp_path):
    folder = export(tmp_path / "stems", "Final Master", Keys=noise(1, 2) / 2)
    text = studio.text("measure_audio", folder=folder)
    assert "not checked: missing stems" in text
    assert "against Final Master: the stems sum to the mix with Song Keys at +6.0 dB" in text
    (tmp_path / "empty").mkdir()
    assert refusal(studio.call("measure_audio", folder=str(tmp_path / "empty"))) == "NO_EVIDENCE"


def test_a_group_and_its_tracks_count_once_in_the_sum(studio, shared, tmp_path):
    for path in sorted((shared / "files" / "sets").rglob("*.als"), key=lambda p: p.stat().st_size):
        planned = studio.call("export_files", kind="stems", set_file=str(path)).get("stems", [])
        names = [stem["name"] for stem in planned]
        if any(stem["inside"] for stem in planned) and len(set(names)) == len(names):
            break
    else:
        pytest.fail("no shared set has a group")
    outer = {place for stem in planned for place in stem["inside"]}
    sounds = [noise(0.5, place) * (place not in outer) for place in range(len(planned))]
    write(tmp_path / "x" / "X.wav", sum(s for s, p in zip(sounds, planned) if p["reaches_main"]))
    for place, name in enumerate(names):
        members = [sound for sound, stem in zip(sounds, planned) if place in stem["inside"]]
        write(tmp_path / "x" / f"X {name}.wav", sounds[place] + sum(members))
    result = studio.call("measure_audio", folder=str(tmp_path / "x"), set_file=str(path))
    assert result["missing"] == [] and result["sum"]["verdict"]["kind"] == "equal"
