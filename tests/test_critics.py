"""The critics of mix, sound and arrangement, on planted faults and on clean music."""

import re

import faults
import mixes
import pytest
from conversation import applied, ask, converse, settle_in, take_back, undisturbed
from event_log import assert_replays
from harness import change, differences, refusal, step
from mixes import BAR, Desk, band, np


def kinds(result):
    return [(each["kind"], each["target"]) for each in result["findings"]]


def test_planted_faults_are_found_located_and_halved(shared, studio):
    """`benches/run.py faults` runs many more seeds."""
    desk = Desk(studio)
    scores = {fault.__name__: faults.score(desk, fault, 0) for fault in faults.FAULTS}
    assert [name for name, score in scores.items() if not score.is_found] == []
    assert sum(scores[fault.__name__].is_halved for fault in faults.MIX_FAULTS) >= 9
    severities = [
        each["severity"] for it in scores.values() for each in it.findings if "kind" in each
    ]
    assert all(0 < each < 1 for each in severities) and len(set(severities)) > 6


def test_clean_mixes_get_at_most_one_finding_in_ten(shared, studio):
    desk = Desk(studio)
    found = [each for seed in range(10) for each in faults.false_findings(desk, seed)]
    assert len(found) <= 1, found


LATE_BOOST = """
eq = {it.name: it for it in standin.add_device(song.master_track, "EQ Eight").parameters}
standin.automate(eq["2 Gain A"], [(0.0, 0.0)])
boost = lambda: standin.automate(eq["2 Gain A"], [(0.0, 0.0), (0.1, 15.0)])
"""


def test_job_02_the_muddy_low_end_gets_nearer_the_reference(shared, studio):
    desk, parts = Desk(studio), mixes.clean(1)
    record = mixes.gain(sum(parts.values()), 5)
    references = [str(desk.folder / f"Référence.{kind}") for kind in ("flac", "wav", "aiff", "mp3")]
    for file in references:
        mixes.soundfile.write(file, record, mixes.RATE)
    parts["chords"] = mixes.bell(parts["chords"], 250, 10, 0.5)
    desk.lay(parts)
    desk.live.run(LATE_BOOST)
    studio.set("main/EQ Eight", "2 Frequency A", "250 Hz")
    studio.set("main/EQ Eight", "2 Resonance A", "2")
    settle_in(desk.live)
    state, culprit = desk.live.state(), desk.names["chords"]
    assert "NO_EVIDENCE" in ask(studio, "listen", targets=["all"])
    unheard = ask(studio, "critique_set", focus="mix", reference=references[0])
    assert "NO_EVIDENCE" in unheard and "listen" in unheard

    async def story(say):
        bars = re.search(r"Arrangement (bars [\d-]+)", await say("read_set"))[1]
        await say("listen", range=bars, targets=["all"])
        before = desk.heard()["main"]
        verdict = await say("critique_set", focus="mix", reference=references[0])
        return before, verdict, await say("apply_plan", plan=first_plan(verdict))

    def first_plan(verdict):
        return re.search(r"plan=(p\d+)", verdict)[1]

    def mud(verdict, name):
        found = re.search(rf"1\. mud {name} .*: \+(\d) dB at (\d+-\d+) Hz .*mostly {name}", verdict)
        assert found, verdict
        return found.groups()

    with undisturbed(desk.live):
        before, verdict, done = converse(studio, 5, story)
    assert "predicted" in done and "measured" in done
    excess = [band(it, 180, 355) - band(record, 180, 355) for it in (before, desk.heard()["main"])]
    assert excess[0] > 2 and abs(excess[1]) < excess[0] / 3
    chains = desk.live("[[d.class_name for d in t.devices] for t in song.tracks]")
    assert chains == [[], [], [], ["Eq8"], []] and done.count("Gain A") <= 3
    take_back(studio, applied(done))

    desk.live("song.tracks[3].name = 'Hi Hats'")
    for file in references:
        again = ask(studio, "critique_set", focus="mix", reference=file)
        assert mud(again, "Hi Hats") == mud(verdict, culprit)
    # A lane that no prediction knows puts the mud back, so that the same fix does not help.
    desk.live("boost()")
    useless = ask(studio, "apply_plan", plan=first_plan(again))
    assert useless.startswith("outcome=failed") and "measured" in useless
    desk.live(f"song.tracks[3].name = {culprit!r}; song.master_track.delete_device(1)")
    desk.live("standin.automate(eq['2 Gain A'], [(0.0, 0.0)])")
    assert differences(state, desk.live.state()) == []
    assert_replays(studio)


def test_what_one_excess_takes_from_the_other_bands_is_no_fault_of_theirs(shared, studio):
    desk, parts = Desk(studio), mixes.clean(1)
    reference = str(desk.folder / "Reference.flac")
    mixes.soundfile.write(reference, sum(parts.values()), mixes.RATE)
    desk.lay({**parts, "chords": mixes.bell(parts["chords"], 250, 13, 0.5)})
    desk.hear("bars 1-2")
    verdict = studio.call("critique_set", reference=reference)
    assert [each["kind"] for each in verdict["findings"]] == ["mud"]
    assert "follows from the findings" in str(verdict["readings"])


def test_a_listen_counts_only_while_the_set_sounds_the_same(shared, studio):
    desk = Desk(studio)
    desk.lay(mixes.clean(2))
    desk.live(f"eq = standin.add_device({desk.track('bass')}, 'EQ Eight')")
    desk.hear("bars 1-2")
    knob = "[it for it in eq.parameters if it.name == '2 Gain A'][0].value"
    desk.live(f"{knob} = 6")
    stale = studio.call("critique_set", focus="mix")
    assert refusal(stale) == "NO_EVIDENCE" and "2 Gain A" in stale["message"]
    desk.live(f"{knob} = 0")
    assert studio.call("critique_set", focus="mix")["findings"] == []


def test_sounds_that_are_static_blunt_or_doubled(shared, studio):
    desk, parts = Desk(studio), mixes.clean(4)
    drums, time = parts["drums"], np.arange(2 * BAR) / mixes.RATE
    drone = sum(np.sin(2 * np.pi * 440 * partial * time) / partial for partial in range(1, 9))
    parts |= {
        "drone": mixes.at(drone[:, None] * [1, 1], -30),
        "double": np.roll(parts["lead"], 300, axis=0),
    }
    parts["blunt"] = mixes.at(np.tanh(mixes.loop("Drums_90BPM")[: 2 * BAR] * 300), -30)
    desk.lay(parts)
    desk.live(f"{desk.track('blunt')}.name = 'Drums'")
    desk.hear("bars 1-2")
    found = studio.call("critique_set", focus="sound")
    twins = {desk.names["lead"], desk.names["double"]}
    assert sorted(kind for kind, _ in kinds(found)) == [
        "overlapping_layers",
        "static_timbre",
        "weak_transients",
    ]
    targets = dict(kinds(found))
    assert (targets["static_timbre"], targets["weak_transients"]) == (desk.names["drone"], "Drums")
    assert targets["overlapping_layers"] in twins and mixes.punch(drums) > 6
    plan = next(each["plan"] for each in found["findings"] if each["kind"] == "overlapping_layers")
    assert studio.call("apply_plan", plan=plan)["trial"]["kept"]


def test_a_sample_is_held_against_the_key_and_the_tempo(shared, studio, live):
    studio.apply(
        "set_values", changes=[change("song", "scale", "E major"), change("song", "tempo", "110")]
    )
    path = shared / "audio/loops"
    chord = studio.call("critique_set", file=str(path / "Chord_Eb_Natural_Minor_77BPM.wav"))
    assert "key_fit" in dict(kinds(chord)) and "listen" in str(chord["not_checked"])
    drums = studio.call("critique_set", file=str(path / "Drums_90BPM.wav"))
    assert dict(kinds(drums)).keys() == {"tempo_fit"} and "+22%" in drums["findings"][0]["evidence"]
    studio.set("song", "tempo", "176")
    assert studio.call("critique_set", file=str(path / "Drums_90BPM.wav"))["findings"] == []


def arranged(studio, live, rows, marks):
    """Each row is a track, its two bars of notes, and the stretches that it plays."""
    steps = [step("create_objects", items=[{"kind": "midi_track", "name": row[0]} for row in rows])]
    for name, notes, stretches in rows:
        steps.append(step("write_notes", target=f"{name}/scene 1", notes=notes))
        copies = [
            {"from": f"{name}/scene 1", "to": f"{name}/bar {bar}", "length": f"{length} bars"}
            for bar, length in stretches
        ]
        steps.append(step("copy_objects", items=copies))
    marks = [{"kind": "locator", "name": name, "at": f"bar {bar}"} for bar, name in marks]
    studio.apply("apply_plan", steps=steps + [step("create_objects", items=marks)] * bool(marks))
    return studio.call("critique_set", focus="arrangement")


TUNE = "1|1 C4 1/4; 1|2 E4 1/4; 1|3 G4 1/4; 1|4 D4 1/4; 2|1 C4 1bar"
BASS = "1|1 C1 1/2; 1|3 C1 1/2; 2|1 G1 1/2; 2|3 F1 1/2"
BEAT = "kick 1/4: xxxx; snare 1/4: .x.x; hat 1/16: xxxxxxxxxxxxxxxx"
CHORDS = "chords: 1|1 C 1bar; 2|1 G 1bar"


def test_sections_get_purposes_and_the_hook_is_missed_in_the_chorus(studio, live):
    rows = [
        ("One", TUNE, [(9, 8), (25, 8)]),
        ("Two", BASS, [(9, 16), (33, 8)]),
        ("Three", CHORDS, [(1, 48)]),
        (
            "Four",
            BEAT + "; repeat bars 1-1 through 2",
            [(17, 8), (33, 8)],
        ),
    ]
    marks = [
        (1, "Intro"),
        (9, "Build"),
        (17, "Chorus"),
        (25, "Break"),
        (33, "Chorus 2"),
        (41, "Outro"),
    ]
    found = arranged(studio, live, rows, marks)
    purposes = re.findall(r'": (\w+),', " ".join(found["readings"]))
    assert purposes == ["setup", "tension", "payoff", "contrast", "payoff", "release"]
    assert "8 of its 8 bars repeat bars 17-24" in found["readings"][4]
    assert kinds(found) == [("missing_hook", "One")] and "not heard" not in str(found["findings"])
    studio.apply("apply_plan", plan=found["findings"][0]["plan"])
    assert studio.call("critique_set", focus="missing_hook")["findings"] == []


def test_each_plan_for_a_tiring_loop_and_a_crowded_register_mends_it_and_reverts(studio, live):
    rival = "1|1 G4 1/2; 1|3 D4 1/2; 2|1 E4 1/2; 2|3 D4 1/2"
    rows = [("One", TUNE, [(1, 64)]), ("Two", BASS, [(1, 64)]), ("Three", rival, [(1, 64)])]
    found = arranged(studio, live, rows, [(33, "Drop")])
    assert sorted(kinds(found)) == [
        ("flat_drop", "song"),
        ("repetition", "song"),
        ("role_conflict", "Three"),
    ]
    for kind in ("repetition", "role_conflict", "flat_drop"):
        (finding,) = studio.call("critique_set", focus=kind)["findings"]
        with studio.reverting("apply_plan", plan=finding["plan"]):
            assert studio.call("critique_set", focus=kind)["findings"] == []


@pytest.mark.parametrize("focus", ["mix", "sound", "arrangement"])
def test_an_empty_set_is_no_evidence(studio, live, focus):
    assert refusal(studio.call("critique_set", focus=focus)) == "NO_EVIDENCE"


def test_the_arrangement_of_real_sets_is_read_from_their_files(shared, studio):
    (path,) = (shared / "files/sets").glob("l12-broom-bap*")
    found = studio.call("critique_set", focus="arrangement", set_file=str(path))
    assert found["readings"][1].startswith('bars 5-8 "Hook"') and found["data_source"] == "file"
    assert refusal(studio.call("critique_set", focus="mix", set_file=str(path))) == "NO_EVIDENCE"
