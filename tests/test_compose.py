"""`compose_part`: parts that fit the set, variations and generators."""

import pytest
from conversation import applied, converse
from harness import differences, refusal, write_wav
from midi_files import smf

SETUP = """
song.tracks[0].name, song.tracks[1].name = 'Drums', 'Keys'
for name in ('Bass', 'Lead'):
    song.create_midi_track(-1)
    song.tracks[-1].name = name
def track(name):
    return next(each for each in song.tracks if each.name == name)
def notes(name, scene=0):
    found = track(name).clip_slots[scene].clip.get_all_notes_extended()
    rows = [[round(n.start_time, 3), n.pitch, round(n.duration, 3), n.velocity] for n in found]
    return sorted(rows)
"""
F_MINOR = {5, 7, 8, 10, 0, 1, 3}
CHORDS = [{5, 8, 0}, {1, 5, 8}, {8, 0, 3}, {3, 7, 10}]


def steps(notes):
    return {round(note[0] * 4) for note in notes}


def backing(studio):
    beat = (
        "kick 1/16: x..x ..x. ..x. ....; snare 1/4: .x.x; hat 1/8: xxxxxxxx;"
        " repeat bars 1-1 through 4"
    )
    studio.apply("write_notes", target="Drums/scene 1", notes=beat)
    studio.apply("compose_part", target="Keys/scene 1", chords="i VI III VII", scale="F minor")


def test_three_different_basslines_for_the_drop(studio, newest):
    backing(studio)
    newest("song.scenes[0].name = 'Drop'; song.scenes[0].fire()")
    newest.wait_for("song.is_playing")
    kicks = steps(note for note in newest("notes('Drums')") if note[1] == 36)

    async def story(say):
        return await say("compose_part", target="Bass/Drop", variants=3, apply=True)

    reply = converse(studio, 1, story)
    lines = [newest(f"notes('Bass', {scene})") for scene in range(3)]
    for index, line in enumerate(lines):
        assert all(28 <= note[1] <= 47 and note[1] % 12 in F_MINOR for note in line)
        assert all(note[1] % 12 in CHORDS[int(note[0] // 4)] for note in line if note[0] % 1 == 0)
        assert len(steps(line) & kicks) >= len(kicks) / 2
        assert len(steps(line) ^ steps(lines[index - 1])) >= len(steps(line)) / 4
    levels = [sum(note[3] for note in line) / len(line) for line in lines]
    assert max(levels) - min(levels) < 1.5
    assert "score" not in reply and "as heard on Keys" in reply and newest("song.is_playing")
    studio.apply("revert_change", change=applied(reply))
    assert not newest("any(slot.has_clip for slot in track('Bass').clip_slots)")


def test_the_bass_takes_the_roots_of_offbeat_voicings(studio, newest):
    stabs = "1|2 [Ab2 Db3 F3 C4] 1/8; 2|2 [Bb2 Eb3 G3 C4] 1/8; 3|2 [Ab2 Eb3 F3 C4] 1/8"
    studio.apply("write_notes", target="Keys/scene 1", notes=stabs)
    studio.apply("compose_part", target="Bass/scene 1", bars=3)
    assert [note[1] % 12 for note in newest("notes('Bass')") if note[0] % 4 == 0] == [1, 0, 5]


def test_a_seed_repeats_and_a_variation_changes_its_share(studio, newest):
    backing(studio)

    def tune(**more):
        with studio.reverting("compose_part", target="Lead/scene 1", bars=8, **more):
            return newest("notes('Lead')")

    assert tune(seed=4) == tune(seed=4) != tune(seed=5)
    assert all(48 <= note[1] <= 60 for note in tune(register="C2-C3"))
    studio.apply("compose_part", target="Lead/scene 1", bars=8)
    first = {tuple(note[:2]) for note in newest("notes('Lead')")}

    def kept(amount):
        with studio.reverting("compose_part", target="Lead/scene 1", vary=amount):
            return len(first & {tuple(note[:2]) for note in newest("notes('Lead')")}) / len(first)

    assert 0.75 <= kept("20%") < 1 and kept("80%") < 0.5


def test_drums_use_the_kits_own_pads_and_end_in_a_fill(studio, newest, tmp_path):
    for name in ("Kick", "Snare", "Closed Hat"):
        write_wav(tmp_path / "kit" / f"{name}.wav")
    studio.apply("load_sound", target="Drums", sound=str(tmp_path / "kit"))
    newest("next(c for c in track('Drums').devices[0].chains if 'Snare' in c.name).in_note = 50")
    done = studio.apply("compose_part", target="Drums/scene 1", style="funk", bars=4)
    assert done["data_source"] == "dataset" and done["evidence"][0]["examples"] == 31
    notes = newest("notes('Drums')")
    assert {note[1] for note in notes} == {36, 42, 50}
    assert len({note[3] for note in notes}) > 10 and any(note[0] * 4 % 1 for note in notes)
    snares = [
        sum(note[1] == 50 and end - 1.1 < note[0] < end - 0.1 for note in notes) for end in (4, 16)
    ]
    assert snares[1] > snares[0]
    with studio.reverting("compose_part", target="Drums/scene 1", generator="fill bar 2") as done:
        filled = newest("notes('Drums')")
        assert [n for n in filled if not 6 <= n[0] < 8] == [n for n in notes if not 6 <= n[0] < 8]
        hits = [n[1] for n in filled if 6 <= n[0] < 8]
        assert hits.count(50) >= 4 and 42 not in hits and done["data_source"] == "dataset"
    spans = "[[c.start_time, c.end_time] for c in track('Drums').arrangement_clips]"
    for length, after in ("4 bars", [[32, 48]]), ("8 bars", [[32, 36], [36, 40], [40, 64]]):
        item = {"from": "Drums/scene 1", "to": "Drums/bar 9", "length": length}
        fill = dict(target="Drums/bars 10-10", style="fill")
        copying = studio.reverting("copy_objects", items=[item])
        with copying, studio.reverting("compose_part", True, **fill) as done:
            assert newest(spans) == after
            assert ("bar 2 of the clip" if len(after) == 1 else "bar 10 of the song") in str(done)
    assert "fill bar 8" in studio.text("compose_part", target="Drums/scene 5", generator="fill")
    convention = studio.call("compose_part", target="Drums/scene 2", style="techno")["evidence"][0]
    assert convention["examples"] == 0 and convention["data_source"] != "dataset"


def test_the_producers_own_grooves_win_when_there_are_enough(studio, newest, tmp_path):
    beat = [
        (4 * bar + at, pitch, 0.2, 9)
        for bar in range(4)
        for at, pitch in ((0, 36), (1.75, 38), (2.5, 36), (3.25, 42))
    ]
    (tmp_path / "funk").mkdir()

    def source(count):
        for number in range(count):
            (tmp_path / "funk" / f"{number}.mid").write_bytes(
                smf([[*beat, (0, 46, 0.1 + number / 50, 9)]])
            )
        studio.call("manage_engine", action="scan", folder=str(tmp_path / "funk"))
        done = studio.apply("compose_part", target="Drums/scene 1", style="funk", bars=2)
        return done["data_source"], done["evidence"][0]["examples"]

    assert source(3) == ("dataset", 31) and source(8) == ("archive", 8)
    assert steps(note for note in newest("notes('Drums')") if note[1] == 38) == {7, 23}


@pytest.mark.parametrize(
    "rule, source, wanted",
    [
        ("euclid 3/8", "C3", [(0, 60), (0.75, 60), (1.5, 60), (2, 60)]),
        ("additive", "C3 D3 E3", [(0, 60), (0.5, 60), (1, 62), (1.5, 60), (2, 62), (2.5, 64)]),
        ("phase", "C3 D3", [(0, 60), (0, 72), (0.5, 62), (0.5, 74)]),
        ("tintinnabuli above", "D3 F3", [(0, 62), (0, 64), (0.5, 65), (0.5, 67)]),
        ("invert", "E3 G3 A3", [(0, 64), (0.5, 60), (1, 59)]),
        ("invert chromatic", "E3 G3 A3", [(0, 64), (0.5, 61), (1, 59)]),
        ("retrograde", "E3 G3 A3", [(0, 69), (0.5, 67), (1, 64)]),
        ("augment 2", "E3 G3 A3", [(0, 64), (1, 67), (2, 69)]),
    ],
)
def test_generators_follow_their_rules(studio, newest, rule, source, wanted):
    studio.apply(
        "compose_part", target="Lead/scene 1", generator=rule, source=source, scale="C major"
    )
    assert [tuple(note[:2]) for note in newest("notes('Lead')")][: len(wanted)] == wanted


def test_neo_riemannian_steps(studio, newest):
    studio.apply("compose_part", target="Keys/scene 1", generator="plr PLR", chords="C")
    chords = [
        {note[1] % 12 for note in newest("notes('Keys')") if note[0] == 4 * bar} for bar in range(4)
    ]
    assert chords == [{0, 4, 7}, {0, 3, 7}, {8, 0, 3}, {5, 8, 0}]


def test_bad_input_says_where_and_writes_nothing(studio, newest):
    newest("standin.add_chain(standin.add_device(track('Drums'), 'Drum Rack'), 60).name = 'Choir'")
    before = newest.state()
    for target, arguments, code, told in [
        ("Keys", dict(chords="Cm7 Hx7"), "INVALID_ARGUMENT", "chord 2"),
        ("Keys", dict(register="C4-C3"), "INVALID_ARGUMENT", "E2-D4"),
        ("Keys", dict(register="C3-D3"), "INVALID_ARGUMENT", "octave"),
        ("Keys", dict(density="lots"), "INVALID_ARGUMENT", "100%"),
        ("Keys", dict(bars=10**6), "INVALID_ARGUMENT", "256"),
        ("Lead", dict(generator="euclid 9/4"), "INVALID_ARGUMENT", "euclid 5/16"),
        ("Lead", dict(generator="retrograde"), "INVALID_ARGUMENT", "source"),
        ("Bass", dict(style="polka"), "NO_EVIDENCE", "afrobeat"),
        ("Drums", dict(role="drums"), "NO_EVIDENCE", "Choir"),
    ]:
        reply = studio.text("compose_part", target=f"{target}/scene 1", apply=True, **arguments)
        assert f"code={code}" in reply and told in reply, reply
    assert refusal(studio.call("compose_part", target="track 3/scene 1")) == "INVALID_ARGUMENT"
    assert differences(before, newest.state()) == []


def test_a_part_in_an_empty_scene_or_a_named_section_still_fits_the_song(studio, newest):
    backing(studio)
    done = studio.apply("compose_part", target="Bass/scene 4")
    assert "fitted to scene 1" in str(done["remarks"])
    assert "Ab" in str(
        studio.call("compose_part", target="Bass/scene 4", chords="Ab")["remarks"][-2:]
    )
    on_the_beat = [note for note in newest("notes('Bass', 3)") if note[0] % 1 == 0]
    assert on_the_beat and all(note[1] % 12 in CHORDS[int(note[0] // 4)] for note in on_the_beat)
    sections = [{"name": name, "bars": 4, "scene": "scene 1"} for name in ("Intro", "Drop 1")]
    studio.apply("arrange_song", sections=sections)
    assert studio.call("compose_part", target="Lead/drop")["edits"][0]["target"] == "Lead/bar 5"
    assert "not sound as listed" in studio.text("arrange_song", sections=sections, at="bar 1")
    assert "`scale`" in studio.text("compose_part", target="Lead/scene 1", key="F minor")
    assert "A Major" in studio.call("arrange_song", brief="house in A major")["message"]
    assert "Db (" in studio.text(
        "compose_part", target="Keys/scene 6", scale="C hijaz", chords="bII"
    )
