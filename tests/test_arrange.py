"""`arrange_song`: a loop into a song, and a project from a brief."""

import re

import pytest
from conversation import applied, converse, settle_in, take_back, undisturbed
from harness import differences, refusal, step, write_wav

LOOP = {
    "Drums": "kick 1/4: xxxx; snare 1/4: .x.x; hat 1/8: xxxxxxxx; repeat bars 1-1 through 8",
    "Shaker": "1|1 C3 1/16; 1|1.5 C3 1/16; 1|3.5 C3 1/16; repeat bars 1-1 through 8",
    "Bass": "1|1.5 F0 1/8; 1|2.5 F0 1/8; 1|3 Ab0 1/8; 1|4 C1 1/8; repeat bars 1-1 through 8",
    "Keys": "chords: 1|1 Fm7 1bar; 2|1 Dbmaj7 1bar; repeat bars 1-2 through 8",
    "Pad": "chords: 1|1 Fm 4bar; 5|1 Ab 4bar",
    "Lead": "1|1 F4 1/4; 1|2 Ab4 1/4; 2|1 C5 1/2; 2|3 Eb4 1/4; repeat bars 1-2 through 8",
    "Arp": "1|1 F3 1/8; 1|1.5 Ab3 1/8; 1|2 C4 1/8; 1|3 Eb4 1/8; repeat bars 1-1 through 8",
}
SETUP = """
def spans():
    return {t.name: [[c.start_time, c.end_time] for c in t.arrangement_clips] for t in song.tracks}
def locators():
    return sorted([point.time, point.name] for point in song.cue_points)
"""
BRIEFS = [
    "house, 124 bpm, F minor, 5 minutes, kick, snare, hats, percussion, bass, chords, pad, lead",
    "trap at 140 bpm in C# minor, 2:30, with drums, 808, keys and melody",
    "a three-minute jazz tune in 3/4, Bb major, with drums",
    "ambient, 70 bpm, D dorian, 4 minutes, strings, pad, arp, sub",
    '{"style": "drum and bass", "minutes": 4, "roles": ["drums", "reese", "pad"]}',
]


def make_loop(studio, live, tmp_path):
    live.run(SETUP)
    live("[song.delete_track(0) for _ in range(3)]; song.tracks[0].name = 'Vocal'")
    for name, notes in LOOP.items():
        live(f"song.create_midi_track(-1); song.tracks[-1].name = {name!r}")
        live(
            f"standin.add_device(song.tracks[-1], {'Impulse' if name == 'Drums' else 'Operator'!r})"
        )
        studio.apply("write_notes", target=f"{name}/scene 1", notes=notes)
    vocal = dict(kind="audio_clip", at="Vocal/bar 33", file=write_wav(tmp_path / "vocal.wav", 8))
    studio.apply("create_objects", items=[vocal])


def faults(studio):
    """Without the empty tracks that Live starts with."""
    findings = studio.call("critique_set")["findings"]
    found = [each["evidence"] for each in findings if each["kind"] != "empty_track"]
    return [text for text in found if "likely meant" not in text]


def test_job_01_an_eight_bar_loop_becomes_five_minutes(studio, live, tmp_path):
    make_loop(studio, live, tmp_path)
    settle_in(live)
    live("song.scenes[0].fire()")
    live.wait_for("song.back_to_arranger")
    live("song.stop_playing()")
    live.wait_for("not song.is_playing")
    before = live.state()

    async def story(say):
        preview = await say("arrange_song", minutes=5)
        assert live.state() == before
        return preview, await say("apply_plan", plan=re.search(r"plan=(p\d+)", preview)[1])

    with undisturbed(live):
        preview, done = converse(studio, 4, story)
    form = re.findall(r"note: bars (\d+)-(\d+) ([\w -]+) \(\d+\): ([^;\n]+)(.*)", preview)
    assert abs(int(form[-1][1]) - 150) <= 8
    assert all(one[3] != other[3] for one, other in zip(form, form[1:]))
    assert sum("ends with" in row[4] for row in form) >= 3
    assert live("locators()") == [[4 * int(row[0]) - 4, row[2]] for row in form]
    spans = live("spans()")
    assert all(spans.values()) and sum(map(len, spans.values())) <= 6 * len(form)
    assert max(end for clips in spans.values() for _, end in clips) == 4 * int(form[-1][1])
    assert not live("song.back_to_arranger") and faults(studio) == []
    (vocal, *parts), (same_vocal, *arranged) = before["tracks"], live.state()["tracks"]
    assert differences(vocal, same_vocal) == []
    assert [track["clip_slots"] for track in arranged] == [track["clip_slots"] for track in parts]
    take_back(studio, applied(done))
    assert differences(before, live.state()) == []


def test_audio_drums_get_unlike_sections_and_boundaries_that_the_audit_accepts(
    studio, live, tmp_path
):
    drums = ["Kick", "Snare", "Hats", "Tops", "Percussion 1", "Percussion 2"]
    live(f"for name in {drums}: song.create_audio_track(-1).name = name")
    live("song.loop_start = 0.0; song.loop = True")
    live("song.tracks[0].name, song.tracks[1].name = 'Pad', 'Bass'")
    live("[standin.add_device(track, 'Operator') for track in list(song.tracks)[:2]] and None")
    file = write_wav(tmp_path / "loop.wav", 8)
    clips = [dict(kind="audio_clip", at=f"{name}/scene 1", file=file) for name in drums]
    steps = [
        step("create_objects", items=clips),
        step("write_notes", target="Pad/scene 1", notes=LOOP["Pad"]),
        step("write_notes", target="Bass/scene 2", notes=LOOP["Bass"]),
    ]
    studio.apply("apply_plan", steps=steps)
    preview = studio.text("arrange_song", style="techno", minutes=5)
    assert "the loop is on over bars 1-4" in preview and "would add" in preview
    assert "such as Bass/scene 2, into scene 1" in preview
    form = re.findall(r"note: bars \S+ ([\w ]+) \(\d+\): ([^;\n]+)(.*)", preview)
    full = [who for name, who, _ in form if name.startswith(("Groove", "Peak"))]
    assert len(set(full)) == len(full) == 4 and len({row[2] for row in form if row[2]}) >= 4, form
    done = studio.text("apply_plan", plan=re.search(r"plan=(p\d+)", preview)[1])
    assert len(done) < 300 and "list_changes with change c2" in done
    assert faults(studio) == []


def test_a_table_is_followed_and_a_sweep_needs_consent(studio, live, tmp_path):
    make_loop(studio, live, tmp_path)
    live("song.tracks[5].create_midi_clip(8.0, 4.0)")
    table = [dict(name="A", bars=8, tracks=["Pad", "Bass"]), dict(name="B", bars=4, scene="1")]
    with studio.reverting("arrange_song", sections=table, transitions="none"):
        spans = live("spans()")
        assert spans["Bass"] == [[0, 48]] and spans["Drums"] == [[32, 48]]
        assert spans["Pad"] == [[0, 8], [8, 12], [12, 48]]
    rise = [dict(name="Build", bars=8), dict(name="Drop", bars=8)]
    asked = studio.call("arrange_song", sections=rise, transitions="sweeps", apply=True)
    assert refusal(asked) == "NEEDS_CONFIRMATION"
    wrong = studio.text("arrange_song", sections=[*table, dict(name="C", bars=4, tracks=["Pda"])])
    assert "NOT_FOUND" in wrong and "section 3" in wrong and "Pad" in wrong


def test_a_reference_gives_the_form(shared, studio, live, tmp_path):
    make_loop(studio, live, tmp_path)
    record = str(max((shared / "audio").rglob("*.ogg"), key=lambda path: path.stat().st_size))
    planned = studio.call("arrange_song", reference=record)
    assert planned["data_source"] == "file"
    sections = int(re.search(r"the (\d+) sections measured", planned["evidence"][0]["basis"])[1])
    assert 2 <= sum("locator" in edit["target"] for edit in planned["edits"]) <= sections
    length = int(re.search(r"sections, (\d+) bars", planned["remarks"][0])[1]) * 2
    assert length == pytest.approx(studio.call("measure_audio", file=record)["duration_s"], abs=16)


def test_five_briefs_give_five_forms_without_holes(studio, live):
    live.run(SETUP)
    forms = set()
    for brief in BRIEFS:
        with studio.reverting("arrange_song", brief=brief):
            forms.add(tuple(map(tuple, live("locators()"))))
            unmeant = [
                text
                for text in faults(studio)
                if "drums" in brief or "no drums anywhere" not in text
            ]
            assert unmeant == [], brief
    assert len({tuple(name for _, name in form) for form in forms}) == len(BRIEFS)


@pytest.mark.parametrize("version", ["11.3", "12.4"])
def test_a_brief_run_again_adopts_and_duplicates_nothing(studio, version):
    live = studio.start_live(version=version)
    brief = "dark techno, 64 bars, drums, bass, reese, keys, strings, arp"
    reply = studio.text("arrange_song", brief=brief, apply=True)
    assert applied(reply) and "stands in for" in reply and "words of the brief: dark" in reply
    live("song.tracks[5].name = 'My low end'")
    built = live.state()
    assert "adopted" in studio.text("arrange_song", brief=brief, apply=True)
    assert differences(built, live.state()) == []


def test_a_brief_that_this_live_cannot_hold_builds_nothing(studio, live):
    live("standin.set_edition('Intro', 6)")
    before = live.state()
    assert "limited to 6 tracks" in studio.text("arrange_song", brief=BRIEFS[0], apply=True)
    assert refusal(studio.call("arrange_song", brief="polka, 2 minutes")) == "NO_EVIDENCE"
    assert refusal(studio.call("arrange_song", style="house", minutes=3)) == "NO_EVIDENCE"
    assert live.state() == before
