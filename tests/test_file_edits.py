"""Writes to saved sets: what they change, and taking them back."""

import gzip
import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from abletoolz.ableton_set import AbletonSet
from abletoolz.misc import get_element
from harness import IS_THOROUGH, change, refusal, step
from saved_sets import AWKWARD, NAMES, SETS, changed_lines, project, rewrite, xml


@pytest.fixture
def song(shared, tmp_path):
    """Live 11, with a drum rack, a bass, effects and automation."""
    return project(tmp_path, "Song", "l11-fascination")


def edit(studio, file, *steps, **more):
    return studio.apply("apply_plan", True, set_file=file, steps=list(steps), **more)


def values(*changes):
    return step("set_values", changes=[change(*each) for each in changes])


def breaches(studio, file):
    return studio.call("critique_set", set_file=file, focus="structure")["findings"]


LARGEST = [] if IS_THOROUGH else ["l9-song3", "l9-song2", "l11-xrjam-win"]


@pytest.mark.parametrize("name", [name for name in NAMES if name not in LARGEST])
def test_every_real_set_takes_an_edit_in_place_and_gets_its_bytes_back(
    shared, studio, tmp_path, name
):
    original = project(tmp_path, "Song", name)
    untouched = Path(original).read_bytes()
    changes = [
        ("track 1", "name", AWKWARD),
        ("main", "volume", "-7.5 dB"),
        ("song", "tempo", "97.5"),
        ("track 1", "color", "3"),
    ]
    first = edit(studio, original, values(*changes))
    copy = first["file"]
    assert copy == original.replace(".als", " (Setwright).als")
    assert "reopened" in first["outcome"]["next_step"]
    gone, came = changed_lines(original, copy)
    tags = [re.match(r"<(\w+)", line)[1] for line in came]
    assert len(gone) == len(came) <= 7 and tags.count("Manual") == 2
    assert set(tags) <= {"EffectiveName", "UserName", "Manual", "FloatEvent", "Color", "ColorIndex"}

    # It reads only gzipped sets.
    (tmp_path / "other.als").write_bytes(gzip.compress(xml(copy), 1))
    other = AbletonSet(tmp_path / "other.als")
    other.get_file_times = lambda: None  # It asks for a time that Linux does not keep.
    assert other.parse()
    other.load_version()
    if name.startswith("l12"):
        # Its tracks and tempo fail on Live 12's own files, so only its parser and paths are used.
        tempo = get_element(
            other.root, "LiveSet.MainTrack.DeviceChain.Mixer.Tempo.Manual", attribute="Value"
        )
        first_name = get_element(
            other.root.find("LiveSet/Tracks")[0], "Name.UserName", attribute="Value"
        )
        assert (float(tempo), first_name) == (97.5, AWKWARD)
    else:
        other.load_tracks()
        assert other.tracks[0].name == AWKWARD
        assert other.get_bpm() == 97.5 or "tempo is automated" in str(first["remarks"])

    notes = "1|1 C3 1/4 v90; 1|2.5 [D3 F3] 1/8"
    tracks = json.loads(studio.cli("inspect", "--json", copy).stdout)["tracks"]
    midi = [n + 1 for n, track in enumerate(tracks) if track["kind"] == "midi"]
    steps = [
        step("create_objects", items=[dict(kind="locator", at="900|1.5", name=AWKWARD)]),
        step("write_automation", target="track 1", parameter="pan", points="900|1 20L; 902|1 20R"),
    ]
    if midi and b"<MidiClip " in xml(copy):
        steps.append(step("write_notes", target=f"track {midi[0]}/bar 900", notes=notes))
    second = edit(studio, original, *steps)
    assert second["file"] == copy
    assert ElementTree.fromstring(xml(copy)).find(".//Locator/Name[@Value]") is not None
    assert xml(copy).count(b"\n") == (xml(copy).count(b"\r\n") or xml(copy).count(b"\n"))
    studio.apply("revert_change", change=f"{first['change']}, {second['change']}")
    assert xml(copy) == xml(original)
    assert Path(original).read_bytes() == untouched


def many_edits():
    return [
        values(
            ("track 6", "volume", "-9 dB"),
            ("track 6", "send A", "-12 dB"),
            ("track 6", "mute", "on"),
        ),
        values(
            ("track 6/EQ Eight", "2 Frequency A", "250 Hz"),
            ("track 6/EQ Eight", "2 Gain A", "-3 dB"),
        ),
        values(("song", "meter", "6/8"), ("song", "scale", "D Dorian"), ("scene 2", "name", "B")),
        step("write_notes", target="track 6/scene 8", notes="1|1 C1 1/4; 1|3 G1 1/8 v70 p50"),
        step("write_notes", target="track 6/bar 200", notes="1|1 C1 1/4; 2|3 G1 1/8"),
        step("create_objects", items=[dict(kind="locator", at="bar 7", name="Seven")]),
    ]


def test_one_plan_gives_the_same_set_in_a_file_and_in_live(studio, song):
    studio.start_live(song)
    same = studio.call("read_set", compare=song)
    assert same["differences"] == [] and "default in the stand-in" in str(same["not_compared"])
    steps = many_edits()[:2] + many_edits()[3:]
    steps += [
        step("reshape_notes", target="track 6/bar 200", transpose=5),
        step(
            "copy_objects",
            items=[{"from": "track 6/bar 200", "to": "track 6/bar 210", "length": "6 bars"}],
        ),
        step(
            "copy_objects",
            items=[{"from": "track 6/bar 200", "to": "track 6/bar 204", "move": True}],
        ),
        step("delete_objects", targets=["track 6/bars 212-212"]),
        step("load_sound", target="track 6", sound="Drum Buss"),
        values(("track 6/Drum Buss", "Damping Freq", "4 kHz"), ("song", "tempo", "101")),
    ]
    written = edit(studio, song, *steps)
    assert "original is open in Live" in str(written["remarks"])
    assert len(studio.call("read_set", compare=written["file"])["differences"]) >= 10
    studio.apply("apply_plan", True, steps=steps)
    assert studio.call("read_set", compare=written["file"])["differences"] == []
    assert breaches(studio, written["file"]) == []


@pytest.mark.parametrize("seed", range(2))
def test_changes_revert_in_any_order_and_a_revert_can_be_reverted(studio, song, seed):
    lane = step(
        "write_automation",
        target="track 6",
        parameter="EQ Eight/3 Gain A",
        points="1|1 0 dB; 5|1 6 dB",
    )
    done = [edit(studio, song, each) for each in [*many_edits(), lane]]
    copy = done[0]["file"]
    edited = xml(copy)
    studio.cli("stop")
    random.Random(seed).shuffle(done)
    reverts = [studio.revert(each) for each in done]
    assert [each["conflicts"] for each in reverts] == [[]] * len(done)
    assert xml(copy) == xml(song)
    studio.apply("revert_change", change=",".join(each["change"] for each in reverts))
    assert xml(copy) == edited


def test_a_revert_keeps_what_the_producer_has_done_since(studio, song):
    clip = next(each for each in studio.call("read_set", set_file=song, target="track 6")["clips"])
    notes = step("write_notes", target=clip["id"], notes="1|1 C7 1/4; 1|2 C7 1/4")
    done = edit(studio, song, values(("track 6", "name", "Ours"), ("song", "tempo", "111")), notes)
    copy = done["file"]
    rewrite(copy, '<Manual Value="111" />', '<Manual Value="140" />')
    theirs = '<MidiNoteEvent Time="3" Duration="1" Velocity="9" OffVelocity="0" NoteId="999" />'
    rewrite(copy, r'(\s*</Notes>\s*<MidiKey Value="108")', theirs + r"\1")
    reverted = studio.revert(done)
    assert reverted["conflicts"] == [
        {"target": "song", "ours": "tempo 111 BPM", "theirs": "tempo 140 BPM"}
    ]
    text = studio.call("read_set", set_file=copy, target=clip["id"])["notes"]
    assert re.findall(r"\S+ C7", text) == ["1|4 C7"]
    assert b"Ours" not in xml(copy)
    assert "kept as" in str(reverted["remarks"])


def test_the_original_is_overwritten_only_when_asked_and_then_backed_up(studio, song):
    before = Path(song).read_bytes()
    done = edit(studio, song, values(("song", "tempo", "100")), overwrite=True)
    assert done["file"] == song and Path(song).read_bytes() != before
    assert [path.read_bytes() for path in Path(song).with_name("Backup").iterdir()] == [before]
    assert sorted(path.name for path in Path(song).parent.glob("*.als")) == ["Song.als"]
    copy = edit(studio, song, values(("song", "tempo", "90")))["file"]
    again = edit(studio, song, values(("main", "pan", "5L")), overwrite=True)
    assert any(copy in remark for remark in again["remarks"])


def test_a_file_that_changed_since_the_preview_is_stale_and_gets_a_new_copy(studio, song):
    first = edit(studio, song, values(("song", "tempo", "100")))
    preview = studio.call("set_values", set_file=song, changes=[change("main", "pan", "5L")])
    assert preview["outcome"]["kind"] == "previewed"
    rewrite(song, '<Annotation Value="" />', '<Annotation Value="new" />')
    assert refusal(studio.call("apply_plan", plan=preview["plan"])) == "STALE"
    second = edit(studio, song, values(("main", "pan", "5L")))
    assert second["file"].endswith("(Setwright 2).als") and b'"100"' in xml(first["file"])


def test_a_key_writes_once_and_the_producers_work_needs_confirmation(studio, song):
    lower = dict(set_file=song, changes=[change("main", "volume", by="-1 dB")], key="k")
    assert (
        studio.apply("set_values", **lower)["change"]
        == studio.apply("set_values", **lower)["change"]
    )
    clip = studio.call("read_set", set_file=song, target="track 6")["clips"][0]["id"]
    theirs = studio.call("delete_objects", set_file=song, targets=[clip], apply=True)
    assert refusal(theirs) == "NEEDS_CONFIRMATION"
    studio.apply("write_notes", set_file=song, target="track 6/bar 200", notes="1|1 C1 1/4")
    studio.apply("delete_objects", set_file=song, targets=["track 6/bar 200"])


def test_automation_is_listed_written_and_read_back(studio, song):
    listed = studio.call("read_set", set_file=song, target="track 6", parameter="all")["parameters"]
    assert {"volume", "send A", "EQ Eight/2 Frequency A"} <= {each["parameter"] for each in listed}
    sweep = dict(target="track 6", parameter="EQ Eight/2 Frequency A", range="bars 9-16")
    done = studio.apply(
        "write_automation", set_file=song, **sweep, **{"from": "200 Hz", "to": "8 kHz"}
    )
    assert (
        studio.call("read_set", set_file=done["file"], **sweep)["points"]
        == "9|1 200 Hz\n17|1 8 kHz"
    )
    gone, came = changed_lines(song, done["file"])
    assert [line for line in came if 'Time="32"' in line][-1].endswith('Value="200" />')
    assert set(gone) <= {"<Envelopes />"}


@pytest.mark.parametrize("source", ["l9-hi", "l10-looping-win", "l12-broom-bap"])
def test_a_copied_device_gets_fresh_ids(shared, studio, tmp_path, source):
    song = project(tmp_path, "Song", source)
    done = studio.apply("load_sound", set_file=song, target="main", sound="EQ Eight")
    count = lambda path: len(re.findall(rb"<AutomationTarget Id", xml(path)))  # noqa: E731
    targets = re.findall(rb'<(?:Automation|Modulation)Target Id="(\d+)"', xml(done["file"]))
    assert count(done["file"]) > count(song) + 80 and len(targets) == len(set(targets))
    assert breaches(studio, done["file"]) == []
    studio.revert(done)
    assert xml(done["file"]) == xml(song)


def test_what_a_file_cannot_take_is_refused_and_nothing_is_written(studio, song):
    for each in [
        step("create_objects", items=[dict(kind="midi_track")]),
        step("delete_objects", targets=["track 6/EQ Eight"]),
        step("load_sound", target="track 6", sound="Vocoder"),
        step("load_sound", target="track 6", sound="Serum"),
        values(("track 6", "output", "main")),
        values(("song", "metronome", "on")),
    ]:
        steps = [values(("song", "tempo", "100")), each]
        assert (
            refusal(studio.call("apply_plan", set_file=song, steps=steps, apply=True))
            == "UNSUPPORTED"
        )
    assert [path.name for path in Path(song).parent.iterdir() if path.is_file()] == ["Song.als"]


def test_a_write_that_the_disk_refuses_loses_nothing(studio, song):
    before = Path(song).read_bytes()
    faster = dict(
        set_file=song, changes=[change("song", "tempo", "100")], overwrite=True, apply=True
    )
    Path(song).with_name("Backup").write_text("a file where the folder should be")
    assert "nothing was changed" in studio.call("set_values", **faster)["message"]
    Path(song).chmod(0o444)
    assert "read-only" in studio.call("set_values", **faster)["message"]
    assert Path(song).read_bytes() == before and not list(Path(song).parent.glob(".*"))


def test_a_revert_that_would_break_the_set_is_refused(studio, song):
    added = studio.apply("load_sound", set_file=song, target="track 6", sound="Drum Buss")
    studio.apply(
        "write_automation",
        set_file=song,
        target="track 6",
        parameter="Drum Buss/Output",
        points="1|1 0 dB; 3|1 -6 dB",
    )
    result = studio.call("revert_change", change=added["change"], apply=True)
    assert refusal(result) == "NOT_VERIFIED" and "an envelope without a target" in result["message"]


BREAKAGES = {
    "a repeated id in one list": (
        r'<ReturnTrack Id="(\d+)"([\s\S]*?<ReturnTrack Id=)"\d+"',
        r'<ReturnTrack Id="\1"\2"\1"',
    ),
    "a repeated pointee id": (
        r'<AutomationTarget Id="(\d+)"([\s\S]*?<AutomationTarget Id=)"\d+"',
        r'<AutomationTarget Id="\1"\2"\1"',
    ),
    "NextPointeeId too low": (r'<NextPointeeId Value="\d+"', '<NextPointeeId Value="5"'),
    "an envelope without a target": (r'<PointeeId Value="\d+"', '<PointeeId Value="9999999"'),
    "a group that is not open above it": ('<TrackGroupId Value="-1"', '<TrackGroupId Value="777"'),
    "a value out of range": (r'<Color Value="\d+"', '<Color Value="400"'),
    "a list of the wrong length": (r"<SendPreBool [^>]*>", ""),
    "a route to a missing track": ('"AudioOut/Master"', '"AudioOut/Track.777/TrackIn"'),
    "a clip with two start times": (
        r'(<ArrangerAutomation>\s*<Events>\s*<MidiClip Id="\d+" Time=)"[^"]*"',
        r'\1"3.25"',
    ),
}


def test_the_audit_names_each_breach_of_structure(studio, song):
    assert breaches(studio, song) == []
    for old, new in BREAKAGES.values():
        rewrite(song, old, new)
    found = " ".join(
        each["evidence"]
        for each in json.loads(studio.cli("audit", "--json", song).stdout)["findings"]
    )
    assert [rule for rule in BREAKAGES if rule not in found] == []
    edit(studio, song, values(("song", "tempo", "100")))


def test_diff_speaks_of_every_kind_of_change(studio, song):
    clip = studio.call("read_set", set_file=song, target="track 6")["clips"][-1]["id"]
    more = [
        values(("track 6", "name", "Low")),
        step("write_notes", target=clip, notes="1|1 C7 1/4"),
        step("write_automation", target="track 6", parameter="pan", points="9|1 20L; 11|1 20R"),
    ]
    copy = edit(studio, song, *many_edits()[:2], many_edits()[4], *more)["file"]
    text = studio.cli("diff", song, copy).stdout
    for line in [
        "-> Low",
        "Low: volume",
        "2 Frequency A",
        "-> 250 Hz",
        "added MIDI clip",
        "1 added",
        "automation of pan in bars 9-10",
    ]:
        assert line in text, text
    topics = {
        each["topic"]
        for each in studio.call("read_set", compare=song, set_file=copy)["differences"]
    }
    assert topics == {"tracks", "mixer", "devices", "clips", "notes", "automation"}
    assert "differences=0" in studio.cli("diff", song, song).stdout


@pytest.mark.parametrize(
    "source, old, new, line",
    [
        (
            "l12-techno-win",
            r'(<AudioTrack[\s\S]*?<Freeze Value=)"false"',
            r'\1"true"',
            "frozen off -> on",
        ),
        (
            "l12-techno-win",
            r"(<Compressor2[\s\S]*?AudioIn/)Track\.\d+/\w+",
            r"\1None",
            "side chain ",
        ),
        (
            "l9-agnosie-win",
            r'(<MasterTrack[\s\S]*?<EnumEvent Time="[1-9][\d.]*" Value=")\d+',
            r"\g<1>205",
            "meter changes ",
        ),
    ],
    ids=["frozen", "side chain", "meter"],
)
def test_diff_sees_freezing_side_chains_and_meters(
    shared, studio, tmp_path, source, old, new, line
):
    before, after = (project(tmp_path, name, source) for name in "AB")
    rewrite(after, old, new)
    text = studio.cli("diff", before, after).stdout
    assert line in text and "warp markers" in text, text


def test_diff_tells_a_curve_from_a_line_and_where_a_lane_starts_to_differ(shared, studio, tmp_path):
    def ramp(name, start=120, curve=""):
        song = project(tmp_path, name, "l12-default")
        points = [(-63072000, start, ""), (8, start, curve), (16, 60, "")]
        events = "".join(
            f'<FloatEvent Id="{n}" Time="{at}" Value="{bpm}"{more} />'
            for n, (at, bpm, more) in enumerate(points)
        )
        rewrite(song, r'<FloatEvent Id="\d+" Time="-63072000" Value="120" />', events)
        return song

    plain, handles = (
        ramp("A"),
        "".join(f' CurveControl{each}="0.9"' for each in ("1X", "1Y", "2X", "2Y")),
    )
    assert re.search(
        "then straight -> .* then curved",
        studio.cli("diff", plain, ramp("B", curve=handles)).stdout,
    )
    assert "tempo in bars 1-2" in studio.cli("diff", plain, ramp("C", start=100)).stdout


def test_a_chain_does_not_claim_the_side_chain_that_it_lost(shared, studio, live):
    sound = f"chain:{SETS / 'l12-broom-bap.als'}#10 Main Buss"
    remarks = str(studio.call("load_sound", target="track 3", sound=sound)["remarks"])
    assert (
        "among them" in remarks
        and "not carried over: the side chain" in remarks
        and "S/C On" not in remarks
    )


def test_seconds_follow_a_tempo_ramp_and_are_marked_as_computed(shared, studio, tmp_path):
    song = project(tmp_path, "Song", "l12-default")
    ramp = (
        r'\g<0><FloatEvent Id="1" Time="0" Value="120" /><FloatEvent Id="2" Time="16" Value="60" />'
    )
    rewrite(song, r'<FloatEvent Id="\d+" Time="-63072000" Value="120" />', ramp)
    done = studio.apply("create_objects", set_file=song, items=[dict(kind="locator", at="bar 5")])
    assert "11.09 s, computed" in studio.text("read_set", set_file=done["file"])


def test_the_arrangement_is_drawn(studio, song, tmp_path):
    assert studio.cli("inspect", song, "--png", tmp_path / "song.png").returncode == 0
    assert (tmp_path / "song.png").read_bytes().startswith(b"\x89PNG")
    assert studio.cli("inspect", song, "--png", song).returncode == 1
