"""Passages, packs, URLs, likeness, and kits from samples whose names say nothing."""

import functools
import http.server
import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soundfile
from event_log import assert_replays
from harness import change, lacking, refusal
from signals import beat, noise, write

PADS = "[[p.note, p.name] for p in song.tracks[0].devices[0].drum_pads if p.chains]"


@pytest.fixture
def loop(tmp_path):
    """Two bars at 120 BPM, with a hit on every beat."""
    return write(tmp_path / "source" / "break.wav", beat(120, 8))


def test_a_pack_is_previewed_written_once_and_never_overwritten(studio, loop, tmp_path):
    arguments = dict(file=loop, folder=str(tmp_path / "packs"), name="Break")
    assert studio.call("export_files", **arguments)["outcome"]["kind"] == "previewed"
    assert not (tmp_path / "packs").exists()
    written = studio.apply("export_files", **arguments)
    assert written["pack"]["bpm"] == pytest.approx(120, abs=1)
    assert Path(written["file"]).name == "Break 120 BPM.wav"
    starts = [each["start_s"] for each in written["pack"]["slices"]]
    assert starts == pytest.approx(np.arange(8) / 2, abs=0.005)
    for file in written["files"]:
        assert np.abs(soundfile.read(file)[0][[0, -1]]).max() < 0.005
    assert "already has" in studio.apply("export_files", **arguments)["message"]
    Path(written["files"][0]).write_bytes(b"the producer's edit")
    assert refusal(studio.call("export_files", apply=True, **arguments)) == "INVALID_ARGUMENT"
    assert Path(written["files"][0]).read_bytes() == b"the producer's edit"
    shutil.rmtree(tmp_path / "packs")
    assert_replays(studio)
    assert not (tmp_path / "packs").exists()


def test_a_name_stays_one_part_of_the_path(studio, loop, tmp_path):
    names = ["../../out", "/abs/olute", "a\\b:c\n", "..", "NUL", "é" * 300]
    for name in names:
        folder = tmp_path / "packs"
        written = studio.apply("export_files", file=loop, folder=str(folder), name=name)
        assert {Path(file).resolve().parent.parent for file in written["files"]} == {folder}
    assert len(os.listdir(tmp_path / "packs")) == len(names)


def test_ranges_and_ways_to_slice(studio, loop):
    def ends(**arguments):
        pack = studio.call("export_files", file=loop, **arguments)["pack"]
        return [pack["start_s"] + each["end_s"] for each in pack["slices"]]

    assert ends(slice="1 bar") == pytest.approx([2, 4], abs=0.02)
    assert ends(slice="bar", bpm=240) == [1, 2, 3, 4]
    assert ends(slice="4 parts", range="0:01-3 s") == [1.5, 2, 2.5, 3]
    assert len(ends(slice="3 transients")) == 3
    for arguments, code in [
        ({"range": "3-9 s"}, "INVALID_ARGUMENT"),
        ({"range": "bars 1-2"}, "INVALID_ARGUMENT"),
        ({"range": "best 30 s"}, "NO_EVIDENCE"),
        ({"slice": "0 parts"}, "INVALID_ARGUMENT"),
        ({"slice": "1e30 parts"}, "TOO_LARGE"),
        ({"bpm": 0}, "INVALID_ARGUMENT"),
        ({"folder": loop}, "INVALID_ARGUMENT"),
    ]:
        assert refusal(studio.call("export_files", file=loop, **arguments)) == code, arguments


def test_the_best_passage_is_the_one_that_is_exported(studio, tmp_path):
    song = write(tmp_path / "song.wav", np.concatenate([noise(8, dbfs=-55), beat(120, 32)]))
    best = studio.call("measure_audio", file=song, passages="2 bars")["passages"][0]
    assert best["start_s"] > 7.9 and best["end_s"] - best["start_s"] == pytest.approx(4, abs=0.05)
    pack = studio.call("export_files", file=song, range="best 2 bars", slice="1 bar")["pack"]
    assert pack["start_s"] == pytest.approx(best["start_s"], abs=0.001) and len(pack["slices"]) == 2


def test_a_pack_loads_as_a_kit_in_order_and_as_a_sliced_simpler(studio, live, loop):
    written = studio.apply("export_files", file=loop)
    studio.apply("load_sound", target="track 1", sound=written["folder"])
    pads = [(note, name.split()[1]) for note, name in live(PADS)]
    assert pads == [(36 + n, str(n + 1)) for n in range(8)]

    studio.apply("load_sound", target="track 2", sound=written["file"])
    settings = {"playback_mode": "slice", "slice_by": "manual", "slices": written["slices"]}
    studio.apply("set_values", changes=[change("track 2/device 1", *s) for s in settings.items()])
    frames = live("list(song.tracks[1].devices[0].sample.slices)")
    assert frames == pytest.approx(np.arange(8) * 22050, abs=220)


@pytest.fixture
def nameless(shared, tmp_path):
    """Real one-shots under numbers, and the role of each."""
    (tmp_path / "sounds").mkdir()
    roles = {}
    files = sorted((shared / "audio" / "oneshots").iterdir(), key=lambda file: file.stat().st_size)
    for number, file in enumerate(files):
        (tmp_path / "sounds" / f"x{number}{file.suffix}").symlink_to(file)
        roles[f"x{number}"] = file.name.split("_")[0]
    return tmp_path / "sounds", roles


def test_a_kit_places_nameless_samples_by_their_sound(studio, live, nameless):
    folder, roles = nameless
    result = studio.apply("load_sound", target="track 1", sound=str(folder))
    assert "by measured sound" in " ".join(result["remarks"])
    pads = {note: roles[name.split()[-1].lower()] for note, name in live(PADS)}
    assert [pads[note] for note in (36, 38, 39, 42)] == ["kick", "snare", "clap", "hat"]


def test_likeness_ranks_by_sound(studio, nameless):
    folder, roles = nameless
    alike = 0
    for model in folder.iterdir():
        hits = studio.call("find_sounds", like=str(model), folder=str(folder), limit=30)["hits"]
        distances = [hit["distance"] for hit in hits]
        assert len(hits) == len(roles) - 1 and distances == sorted(distances)
        alike += roles[hits[0]["name"]] == roles[model.stem]
    # By chance, one nearest neighbour in six would have the model's role.
    assert alike > len(roles) / 2


class Site(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.set()
        if "stalled" in self.path:
            self.server.closing.wait(60)
        else:
            super().do_GET()


@pytest.fixture
def site(studio, loop):
    """Serves the loop's folder on loopback, to an engine that finds the real yt-dlp."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if not shutil.which("yt-dlp", path=path):
        lacking("yt-dlp")
    studio.env |= {"PATH": path, "no_proxy": "127.0.0.1"}
    handler = functools.partial(Site, directory=Path(loop).parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.asked, server.closing = threading.Event(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_a_url_is_fetched_once_by_yt_dlp_and_never_meets_a_shell(studio, site, loop, tmp_path):
    url = f"{site.url}/break.wav?a=1&b=$(touch${{IFS}}{tmp_path}/marker);c"
    assert studio.call("measure_audio", file=url)["duration_s"] == 4
    os.remove(loop)
    assert len(studio.apply("export_files", file=url)["files"]) == 8
    assert not (tmp_path / "marker").exists()
    gone = studio.call("measure_audio", file=f"{site.url}/gone.wav")
    assert refusal(gone) == "NOT_FOUND" and "404" in gone["message"]


def test_stopping_the_engine_cancels_a_stalled_download_and_leaves_nothing(studio, site):
    with ThreadPoolExecutor() as pool:
        job = pool.submit(studio.call, "measure_audio", file=f"{site.url}/stalled.wav")
        assert site.asked.wait(60)
        studio.cli("stop")
        assert refusal(job.result(20)) == "CANCELLED"
    assert os.listdir(studio.home / "downloads") == []


def test_without_yt_dlp_a_url_says_what_to_install(studio, tmp_path):
    studio.env["PATH"] = str(tmp_path)
    result = studio.call("measure_audio", file="http://127.0.0.1/song")
    assert refusal(result) == "UNSUPPORTED" and "Install yt-dlp" in result["outcome"]["next_step"]
