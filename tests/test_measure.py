"""`measure_audio` and `setwright measure`, on files and takes, alone and against references."""

import base64
import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile
from event_log import assert_replays
from harness import refusal
from mcp_wire import Mcp
from signals import RATE, beat, noise, sine, store_takes, write

PNG = b"\x89PNG\r\n\x1a\n"
FIXED = "integrated_lufs lra_lu true_peak_dbtp sample_peak_dbfs duration_s bpm key role".split()


def measure(studio, *arguments):
    done = studio.cli("--json", "measure", *arguments)
    return done.returncode, json.loads(done.stdout)


def spectral(result):
    return [each for each in result["reference"]["differences"] if each["topic"] == "spectrum"]


def spans(finding, hz):
    return finding["low_hz"] <= hz <= finding["high_hz"]


def test_the_command_needs_no_engine_and_agrees_with_the_tool(studio, tmp_path):
    file = write(tmp_path / "tone.wav", sine(1000, 4, -23))
    status, result = measure(studio, os.path.relpath(file))
    assert status == 0 and not studio.home.exists()
    assert result["integrated_lufs"] == pytest.approx(-23, abs=0.1)
    assert (result["duration_s"], result["bpm"], result["data_source"]) == (4, None, "file")
    called = studio.call("measure_audio", file=file)
    assert [called[name] for name in FIXED] == [result[name] for name in FIXED]


def test_a_file_that_changed_is_measured_again(studio, tmp_path):
    for dbfs in [-20, -30]:
        file = write(tmp_path / "tone.wav", sine(1000, 1, dbfs))
        measured = studio.call("measure_audio", file=file)["integrated_lufs"]
        assert measured == pytest.approx(dbfs, abs=0.1)


def test_a_real_song_is_told_in_few_lines_with_a_picture(studio, shared):
    mcp = Mcp(studio.env)
    mcp.initialize()
    song = str(shared / "audio" / "music" / "vibe_ace.ogg")
    text, image = mcp.call("measure_audio", file=song)["content"]
    assert len(text["text"]) < 1500
    assert text["text"].startswith("integrated_lufs=-17.2 ") and " bpm=130 " in text["text"]
    assert image["mimeType"] == "image/png" and base64.b64decode(image["data"]).startswith(PNG)
    assert mcp.text("measure_audio", file=song, picture=False) == text["text"]
    assert mcp.close() == 0


def test_a_reference_is_compared_at_matched_loudness(studio, tmp_path):
    reference = write(tmp_path / "reference.wav", noise(4, dbfs=-14))
    quieter = write(tmp_path / "quieter.wav", noise(4, seed=1))
    muddy = write(tmp_path / "muddy.wav", noise(4, seed=2, bump_db=6))
    _, result = measure(studio, quieter, "--reference", reference)
    assert result["reference"]["matching_gain_db"] == pytest.approx(12, abs=0.3)
    assert spectral(result) == []
    (found,) = spectral(measure(studio, muddy, "--reference", reference)[1])
    assert spans(found["range"], 250) and found["amount"] == pytest.approx(5.5, abs=1)


def test_png_replaces_a_picture_and_nothing_else(studio, tmp_path):
    song, picture = write(tmp_path / "song.wav", noise(4)), tmp_path / "out.png"
    before = Path(song).read_bytes()
    picture.write_bytes(PNG)
    assert measure(studio, song, "--png", picture)[0] == 0
    assert struct.unpack(">II", picture.read_bytes()[16:24]) == (1000, 700)
    for path in [song, tmp_path / "nowhere" / "out.png"]:
        assert refusal(measure(studio, song, "--png", path)[1]) == "INVALID_ARGUMENT"
    assert Path(song).read_bytes() == before


def test_bad_input_is_refused_with_its_cause_and_a_next_step(studio, tmp_path):
    good = write(tmp_path / "good.wav", sine(440, 1))
    write(tmp_path / "silent.wav", np.zeros(RATE))
    write(tmp_path / "nan.wav", np.full(RATE, np.nan))
    for name, content in [("empty", b""), ("text", b"no sound " * 99)]:
        (tmp_path / f"{name}.wav").write_bytes(content)
    (tmp_path / "head.wav").write_bytes(Path(good).read_bytes()[:30])
    (tmp_path / "folder.wav").mkdir()
    for name, code, cause in [
        ("silent", "NO_EVIDENCE", "is silent"),
        ("nan", "INVALID_ARGUMENT", "NaN"),
        ("empty", "INVALID_ARGUMENT", "is empty"),
        ("text", "INVALID_ARGUMENT", "not an audio file"),
        ("head", "INVALID_ARGUMENT", "damaged"),
        ("folder", "INVALID_ARGUMENT", "not a file"),
        ("absent", "NOT_FOUND", "cannot be read"),
    ]:
        bad = str(tmp_path / f"{name}.wav")
        status, alone = measure(studio, bad)
        for result in [alone, studio.call("measure_audio", file=good, reference=bad)]:
            assert (status, refusal(result)) == (1, code), name
            assert cause in result["message"] and f"{name}.wav" in result["message"]
            assert result["outcome"]["next_step"]
    for arguments in [{}, {"file": good, "take": "t1.1"}, {"file": good, "passages": "long"}]:
        assert refusal(studio.call("measure_audio", **arguments)) == "INVALID_ARGUMENT"
    assert refusal(studio.call("measure_audio", take="t9.1")) == "NOT_FOUND"


def test_a_truncated_file_is_measured_and_marked_partial(studio, tmp_path):
    file = Path(write(tmp_path / "cut.wav", sine(1000, 4)))
    file.write_bytes(file.read_bytes()[: 2 * RATE * 8])
    headline, _, remark, *_ = studio.cli("measure", file).stdout.splitlines()
    assert "duration_s=2 " in headline and "partial=true" in headline and "truncated" in remark


def encoded(path, samples):
    soundfile.write(path, samples, RATE)
    return path.read_bytes()


def test_a_compressed_file_is_partial_only_if_audio_is_missing(studio, tmp_path):
    def measured(data):
        (tmp_path / "file").write_bytes(data)
        return measure(studio, tmp_path / "file")[1]

    def holed(data):
        return data[: len(data) // 2] + bytes(9000) + data[len(data) // 2 + 9000 :]

    tag, sound = b"TAG" + b" " * 125, noise(4, dbfs=-16)
    # A length guessed from the first frames is far too short for this one.
    fading = np.concatenate([sound, np.zeros(4 * RATE)])
    bare = encoded(tmp_path / "a.mp3", fading).replace(b"Xing", bytes(4), 1)
    for data, seconds in [(bare + tag, 8), (encoded(tmp_path / "a.flac", sound) + tag, 4)]:
        found = measured(data)
        assert not found["partial"] and found["duration_s"] == pytest.approx(seconds, abs=0.1)
    assert measured(holed(bare))["partial"]
    assert measured(holed(encoded(tmp_path / "a.ogg", sound)))["partial"]

    loop = encoded(tmp_path / "loop.mp3", beat(120, 16))
    assert measured(loop)["bpm"] == 120
    assert measured(loop.replace(b"Xing", bytes(4), 1))["bpm"] == pytest.approx(120, abs=0.4)
    whole = encoded(tmp_path / "loop.wav", beat(120, 16))
    assert measured(whole[: int(len(whole) * 0.495)])["bpm"] == pytest.approx(120, abs=0.4)


def test_a_short_file_of_nothing_but_dc_says_so(studio, tmp_path):
    file = write(tmp_path / "dc.wav", np.full(RATE, 0.5))
    assert "DC offset: -6 dBFS" in studio.cli("measure", file).stdout


def test_a_take_names_the_track_and_bars_of_a_build_up_and_replays(studio, tmp_path):
    swell = noise(8, seed=3, low=224, high=282, dbfs=-24)
    swell[: 4 * RATE] = swell[6 * RATE :] = 0
    tracks = {
        "Zebra": (noise(8, seed=1, high=1000), 0.0),
        "Quince": (noise(8, seed=2, low=1000) + swell, 0.0),
        "Muted": (noise(8, seed=4, dbfs=-10), None),
    }
    take = store_takes(studio.home, 1, tracks, first_bar=9)
    reference = write(tmp_path / "clean.wav", tracks["Zebra"][0] + noise(8, seed=2, low=1000))
    result = studio.call("measure_audio", take=take, reference=reference)
    assert result["data_source"] == "simulated"
    found = result["build_ups"][0]
    assert spans(found, 250) and found["bars"] == [{"first": 13, "last": 14}]
    assert found["tracks"][0]["track"] == "Quince"
    assert spectral(result)[0]["text"].endswith("mostly Quince")
    text = studio.text("measure_audio", take=take)
    assert "builds up in bars 13-14" in text and "Muted left out (it does not reach" in text
    for file in [reference, *(studio.home / "takes" / "1").iterdir()]:
        os.remove(file)
    assert assert_replays(studio)["replayed_in_part"] == 0


def test_faders_decide_loudness_and_who_masks_whom(studio):
    low, other = noise(3, seed=1, low=100, high=400), noise(3, seed=2, low=100, high=400)
    results = []
    for number, (bass_db, pad_db, main_db) in enumerate([(0, -9, 0), (-9, 0, -6)], 1):
        tracks = {"Bass": (low, bass_db), "Pad": (other, pad_db)}
        take = store_takes(studio.home, number, tracks, main_db=main_db)
        results.append(studio.call("measure_audio", take=take))
    assert [result["masking"][0]["masker"] for result in results] == ["Bass", "Pad"]
    louder, quieter = (result["integrated_lufs"] for result in results)
    assert louder - quieter == pytest.approx(6, abs=0.3)
    bass, pad = (track["integrated_lufs"] for track in results[0]["tracks"])
    assert bass - pad == pytest.approx(9, abs=0.3)


def test_a_silent_take_gives_no_verdict(studio):
    take = store_takes(studio.home, 1, {"Pad": (np.zeros(RATE), 0)})
    assert refusal(studio.call("measure_audio", take=take)) == "NO_EVIDENCE"


@pytest.fixture
def records(tmp_path):
    for seed, dbfs in enumerate([-20, -18, -16]):
        write(tmp_path / "records" / f"album {seed}" / "song.wav", noise(4, seed, dbfs=dbfs))
    return tmp_path / "records"


def test_a_profile_skips_bad_files_and_outlasts_the_engine(studio, records, tmp_path):
    (records / "broken.mp3").write_bytes(b"no sound " * 99)
    (records / "cover.jpg").write_bytes(b"a picture")
    write(records / "silent.wav", np.zeros(RATE))
    built = studio.call("manage_engine", action="profile", name="../D&B", folder=str(records))
    assert [why.split(":")[0] for why in built["skipped"]] == ["broken.mp3", "silent.wav"]
    loudness = built["profile"]["integrated_lufs"]
    assert loudness["count"] == 3 and loudness["standard_deviation"] == pytest.approx(2, abs=0.1)
    assert len(list((studio.home / "profiles").iterdir())) == 1
    assert_replays(studio)
    studio.cli("stop")
    muddy = write(tmp_path / "muddy.wav", noise(4, seed=7, dbfs=-18, bump_db=6))
    assert spans(spectral(measure(studio, muddy, "--reference", "../d&b")[1])[0]["range"], 250)
    unknown = studio.call("measure_audio", file=muddy, reference="house")
    assert refusal(unknown) == "NOT_FOUND" and "../d&b" in unknown["outcome"]["next_step"]


def test_a_profile_of_another_folder_is_replaced_only_by_name(studio, records, tmp_path):
    other = tmp_path / "other" / "records"
    for seed in (1, 2):
        write(other / f"{seed}.wav", noise(40, seed))
    studio.call("manage_engine", action="profile", folder=str(records))
    asked = dict(action="profile", folder=str(other))
    assert refusal(studio.call("manage_engine", **asked)) == "INVALID_ARGUMENT"
    assert f"3 records from {records}" in studio.text("manage_engine", name="records", **asked)
    take = store_takes(studio.home, 1, {"Pad": (noise(4), 0.0)})
    assert "shorter" in studio.text(
        "measure_audio", file=write(tmp_path / "a.wav", noise(4)), reference="records"
    )
    assert "shorter" not in studio.text("measure_audio", take=take, reference="records")


def test_a_damaged_profile_is_named_and_a_newer_one_is_left_alone(studio, records):
    def build(name):
        return studio.call("manage_engine", action="profile", name=name, folder=str(records))

    saved = [build(name) for name in ["cut", "good", "newer"]]
    cut, good, newer = sorted((studio.home / "profiles").iterdir())
    cut.write_text(cut.read_text()[:500])
    good.write_text(good.read_text(), encoding="utf-8-sig", newline="\r\n")
    newer.write_text('{"format": 2}')
    listed = studio.call("manage_engine", action="profile")["profiles"]
    problems = [each["problem"] and each["problem"]["code"] for each in listed]
    assert problems == ["INVALID_ARGUMENT", None, "UNSUPPORTED"]
    assert studio.call("manage_engine", action="profile", name="good") == saved[1]
    assert refusal(build("newer")) == "UNSUPPORTED" and newer.read_text() == '{"format": 2}'
    assert build("cut") == saved[0]


def test_a_long_job_reports_progress_and_another_call_cancels_it(studio, tmp_path):
    song = write(tmp_path / "records" / "0.wav", np.tile(noise(2), 30), subtype="PCM_16")
    for number in range(1, 200):
        os.link(song, tmp_path / "records" / f"{number}.wav")
    mcp = Mcp(studio.env)
    mcp.initialize()
    arguments = {"action": "profile", "folder": str(tmp_path / "records")}
    job = mcp.start(
        "tools/call", name="manage_engine", arguments=arguments, _meta={"progressToken": 1}
    )
    progress = mcp.hear(lambda each: each.get("method") == "notifications/progress")
    assert "1 of 200" in progress["params"]["message"]
    assert studio.call("manage_engine", action="cancel") == {"cancelled": ["build profile"]}
    assert "code=CANCELLED" in mcp.reply(job)["result"]["content"][0]["text"]
    assert studio.call("manage_engine", action="profile")["profiles"] == []
    assert mcp.close() == 0
