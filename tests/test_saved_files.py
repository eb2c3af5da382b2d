"""Saved files through the command line and `set_file`, without Live."""

import gzip
import json

import pytest
from harness import refusal

SET = """<?xml version="1.0" encoding="UTF-8"?>
<Ableton MajorVersion="5" MinorVersion="12.0_12203" Creator="Ableton Live 12.2"><LiveSet>
<Tracks><AudioTrack Id="1"><Name><EffectiveName Value="Vox &amp; Co" /></Name>
<DeviceChain><MainSequencer><Sample><ArrangerAutomation><Events>{clips}</Events>
</ArrangerAutomation></Sample></MainSequencer></DeviceChain></AudioTrack></Tracks>
<MainTrack><DeviceChain><Mixer><Tempo><Manual Value="97" /></Tempo></Mixer></DeviceChain>
</MainTrack>
</LiveSet></Ableton>
"""
CLIP = """<AudioClip Id="{0}" Time="{0}"><CurrentStart Value="{0}" /><CurrentEnd Value="{1}" />
<Loop><LoopStart Value="0" /><LoopEnd Value="4" /><LoopOn Value="false" /></Loop>
<IsWarped Value="true" /><SampleRef><FileRef><RelativePathType Value="3" />
<RelativePath Value="Samples/{2}" /><Path Value="/gone/Samples/{2}" /></FileRef></SampleRef>
</AudioClip>"""
XML = SET.format(clips=CLIP.format(0, 4, "here.wav") + CLIP.format(36, 40, "lost.wav")).encode()


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "Moved Project"
    for part in ("Ableton Project Info", "Samples", "Versions"):
        (folder / part).mkdir(parents=True)
    (folder / "Samples" / "here.wav").write_bytes(b"RIFF")
    (folder / "Versions" / "Song.als").write_bytes(gzip.compress(XML))
    return folder / "Versions" / "Song.als"


def test_a_moved_project_finds_its_samples_and_names_the_lost_one(studio, project):
    done = studio.cli("audit", "--json", project, "--expected-bars", "16")
    findings = {finding["kind"]: finding for finding in json.loads(done.stdout)["findings"]}
    assert "lost.wav" in findings["missing_sample"]["evidence"]
    assert "here.wav" not in findings["missing_sample"]["evidence"]
    assert (findings["track_gap"]["beats"], findings["length_mismatch"]["beats"]) == (32, 24)
    assert done.returncode == 0 and not studio.home.exists()


def test_the_reading_tools_take_a_file_by_a_relative_path(studio, project, monkeypatch):
    studio.call("get_status")
    monkeypatch.chdir(project.parent)
    outline = studio.call("read_set", set_file="Song.als")
    assert (outline["tempo"], outline["data_source"]) == (97, "file")
    clip = studio.call("read_set", set_file="Song.als", target="Vox & Co/bar 10")
    assert clip["sample"].endswith("lost.wav")
    audit = studio.call("critique_set", set_file="Song.als", focus="track_gap")
    assert [(finding["kind"], finding["plan"]) for finding in audit["findings"]] == [
        ("track_gap", None)
    ]


def test_a_write_to_a_saved_set_is_refused_by_name(studio, project):
    result = studio.call("delete_objects", targets=["track 1"], set_file=str(project), apply=True)
    assert refusal(result) == "UNSUPPORTED" and "saved set" in result["message"]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "INVALID_ARGUMENT"),
        (gzip.compress(XML)[:200], "INVALID_ARGUMENT"),
        (XML[:400], "INVALID_ARGUMENT"),
        (b"<html><body /></html>", "INVALID_ARGUMENT"),
        (b"\x89PNG\r\n\x1a\n" * 9, "INVALID_ARGUMENT"),
        (None, "NOT_FOUND"),
    ],
    ids=["empty", "cut gzip", "cut xml", "html", "picture", "absent"],
)
def test_a_bad_file_is_refused_with_its_name(studio, tmp_path, content, code):
    path = tmp_path / "bad.als"
    if content is not None:
        path.write_bytes(content)
    for command in ("inspect", "audit"):
        done = studio.cli(command, path)
        assert done.returncode == 1 and code in done.stdout and "bad.als" in done.stdout
    assert refusal(studio.call("read_set", set_file=str(path))) == code
