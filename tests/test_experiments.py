"""Experiments: branches measured against the unchanged set, auditioned, and kept or dropped."""

import os
import re
import signal

import mixes
import pytest
from conversation import applied, ask, converse, settle_in, undisturbed
from event_log import assert_replays
from harness import change, differences, refusal
from mcp_wire import Mcp
from mixes import Desk
from sounding_set import read


@pytest.fixture
def desk(shared, studio):
    desk = Desk(studio)
    desk.lay(mixes.clean(4))
    desk.hear("bars 1-2")
    return desk


def fader(target, by):
    return {"tool": "set_values", "arguments": {"changes": [change(target, "volume", by=by)]}}


def experiment(studio, action, **arguments):
    return studio.call("run_experiment", action=action, **arguments)


def statuses(result):
    return [branch["status"] for branch in result["branches"]]


def test_identical_branches_tie_and_louder_does_not_win(studio, desk):
    state, drums = desk.live.state(), fader(desk.names["drums"], "+2 dB")
    tied = experiment(
        studio, "run", goal="punchier", branches=[drums, drums, fader("main", "+4 dB")]
    )
    assert (tied["winner"], tied["tied"], tied["ranking"][2]) == (None, ["A", "B"], "C")
    assert tied["branches"][2]["readings"][0]["measured"] == pytest.approx(0, abs=0.05)
    assert differences(state, desk.live.state()) == []

    switched = experiment(studio, "switch", branch="C")
    assert desk.live("song.master_track.mixer_device.volume.value") == pytest.approx(
        0.85, abs=0.003
    )
    assert switched["playing"] == "C" and experiment(studio, "compare")["stale"] is None
    assert statuses(experiment(studio, "discard")) == ["discarded"] * 3
    assert differences(state, desk.live.state()) == []
    assert refusal(experiment(studio, "switch", branch="A")) == "STALE"
    assert_replays(studio)


def test_the_life_of_branches_of_every_kind(studio, desk):
    names, state = desk.names, desk.live.state()
    branches = [
        {"move": "make_punchier", "hypothesis": "the drums can hit harder"},
        fader("main", "+3 dB"),
        fader(names["chords"], "-3 dB") | {"hypothesis": "touches what is protected"},
        {"tool": "delete_objects", "arguments": {"targets": [f"{names['lead']}/bar 1"]}},
        {"hypothesis": "a live drummer would help"},
        {"tool": "set_values", "arguments": {"changes": [change(names["bass"], "mute", "on")]}},
    ]
    made = experiment(
        studio, "create", branches=branches, protect=[names["chords"]], goal="make_punchier"
    )
    assert statuses(made) == ["pending", "pending", "failed", "failed", "pending", "pending"]
    assert [each["previewable"] for each in made["branches"]] == [
        False,
        True,
        False,
        False,
        False,
        True,
    ]
    assert (
        "protected" in made["branches"][2]["notes"][0]
        and "reverted" in made["branches"][3]["notes"][0]
    )
    studio.cli("stop")
    ran = experiment(studio, "run", experiment=made["experiment"])
    assert statuses(ran) == [
        "evaluated",
        "evaluated",
        "failed",
        "failed",
        "pending",
        "interesting_but_failed",
    ]
    assert ran["winner"] == "A" and ran["branches"][0]["risk"] == "medium"
    assert "analytical" in experiment(studio, "switch", branch="E")["message"]
    assert differences(state, desk.live.state()) == []

    experiment(studio, "switch", branch="F")
    studio.cli("stop")
    done = experiment(studio, "commit", branch="A")
    assert statuses(done)[:2] == ["committed", "discarded"] and not desk.live(
        f"{desk.track('bass')}.mute"
    )
    taste = {each["subject"]: each["counts"] for each in studio.call("recall_memory")["taste"]}
    assert taste == {"make_punchier": {"won": 1}, "set_values": {"lost": 1}}
    studio.revert(done)
    assert differences(state, desk.live.state()) == []


def begin(studio, desk):
    """Returns while the first branch is in the set."""
    mcp = Mcp(studio.env)
    mcp.initialize()
    experiment(
        studio, "create", branches=[fader(desk.names["drums"], "+3 dB")] * 2, goal="punchier"
    )
    desk.live("s.speed = 6")
    call = mcp.start_call("run_experiment", action="run")
    desk.live.wait_for(f"{desk.track('drums')}.mixer_device.volume.value > 0.9 and song.is_playing")
    return mcp, call


def test_a_crash_in_the_middle_of_a_branch_is_rolled_back(studio, desk):
    state, pid = desk.live.state(), studio.call("get_status")["engine_pid"]
    mcp, call = begin(studio, desk)
    os.kill(pid, signal.SIGKILL)
    assert "indeterminate" in mcp.reply(call)["result"]["content"][0]["text"]
    mcp.close()
    after = experiment(studio, "compare")
    assert statuses(after) == ["pending"] * 2 and "rolled back" in after["branches"][0]["notes"][-1]
    assert differences(state, desk.live.state()) == [] and not desk.live("song.is_playing")


def test_the_producers_edit_is_kept_and_makes_the_comparison_stale(studio, desk):
    mcp, call = begin(studio, desk)
    desk.live(f"{desk.track('lead')}.mixer_device.volume.value = 0.5")
    assert "stale" in mcp.reply(call)["result"]["content"][0]["text"]
    mcp.close()
    compared = experiment(studio, "compare")
    assert desk.names["lead"] in compared["stale"] and compared["ranking"] == []
    faders = desk.live("[t.mixer_device.volume.value for t in song.tracks[1:]]")
    assert faders == pytest.approx([0.85, 0.85, 0.85, 0.5])


def test_wonder_offers_unlike_branches_and_never_pads(studio, desk):
    offered = {}
    for profile in ["surgeon", "sculptor"]:
        branches = experiment(studio, "create", wonder=profile)["branches"]
        assert len(branches) == 3 and all(each["previewable"] for each in branches)
        offered[profile] = [each["source"] for each in branches]
    assert offered["surgeon"] != offered["sculptor"]
    studio.call("remember", text=f"never {offered['sculptor'][0]}")
    assert offered["sculptor"][0] not in str(experiment(studio, "create", wonder="sculptor"))
    everything = list(desk.names.values())
    assert (
        refusal(experiment(studio, "create", wonder="surgeon", protect=everything)) == "NO_EVIDENCE"
    )
    few = experiment(studio, "create", wonder="surgeon", protect=everything[:3])
    assert 0 < len(few["branches"]) < 3


@pytest.mark.parametrize("has_a_line", [False, True])
def test_job_09_three_basslines_to_switch_between_while_it_plays(studio, has_a_line):
    desk = Desk(studio)
    desk.live.run("""
for name in ("Drums", "Keys", "Bass"):
    bass = song.create_midi_track(-1); bass.name = name; standin.add_device(bass, "Operator")
def line():
    notes = bass.clip_slots[0].clip.get_notes_extended(0, 128, 0, 8)
    return sorted((round(n.start_time, 2), n.pitch) for n in notes)
""")
    studio.apply(
        "write_notes",
        target="Drums/scene 1",
        notes="kick 1/16: x..x ..x. ..x. ....; repeat bars 1-1 through 2",
    )
    studio.apply(
        "compose_part", target="Keys/scene 1", role="chords", chords="i VI", scale="F minor"
    )
    if has_a_line:
        desk.live.run("""
bass.clip_slots[0].create_clip(8); own = bass.clip_slots[0].clip
Note = Live.Clip.MidiNoteSpecification
own.add_new_notes((Note(29, 0, 4), Note(37, 4, 4)))
standin.set_expression(own, own.get_all_notes_extended()[0].note_id, 0.5)
""")
    desk.live("song.scenes[0].name = 'Drop'")
    desk.hear("scene 1")
    assert "enforced" in ask(studio, "remember", text="Never octave jumps")
    settle_in(desk.live)
    state = desk.live.state()
    # Disco, since its basslines leap by octaves unless they are told not to.
    variants = {"target": "Bass/Drop", "style": "disco", "variants": 3}
    lines, levels = [], []

    async def story(say):
        ran = await say(
            "run_experiment",
            action="run",
            branches=[{"tool": "compose_part", "arguments": variants}],
        )
        assert "choose by ear" in ran and re.findall(r"^(\w) evaluated", ran, re.M) == list(
            "ABC"
        ), ran
        assert "score" not in ran
        assert ("the 2 earlier ones moved behind them" in ran) == has_a_line
        with_kick = re.findall(r"(\d+) with the kick and \d+ between its hits", ran)
        assert len(with_kick) == 3
        desk.live("s.speed = 4; song.scenes[0].fire(False, False)")
        desk.live.wait_for("song.is_playing")
        applied(await say("run_experiment", action="switch", branch="B"))
        for name in "ABC":
            experiment(studio, "switch", branch=name)
            desk.live.wait_for("bass.playing_slot_index == 0 and song.is_playing")
            lines.append(desk.live("line()"))
            levels.append(mixes.lufs(read(desk.listen("Bass", range="scene 1"))["Bass"]))
        applied(await say("run_experiment", action="discard"))

    with undisturbed(desk.live):
        converse(studio, 3, story)
    for line in lines:
        assert len({time % 4 for time, _ in line} & {0, 0.75, 1.5, 2.5}) >= 3
    assert (
        len({tuple(time for time, _ in line) for line in lines}) == 3
        and max(levels) - min(levels) < 0.5
    )
    for pitches in ([pitch for _, pitch in line] for line in lines):
        assert all(abs(a - b) < 12 for a, b in zip(pitches, pitches[1:] + pitches))
        assert 24 <= min(pitches) and max(pitches) <= 48
        assert {pitch % 12 for pitch in pitches} <= {5, 7, 8, 10, 0, 1, 3}
    assert differences(state, desk.live.state()) == []
    assert "Never octave jumps" in ask(studio, "recall_memory")
    assert "forgot" in ask(studio, "remember", action="forget", name="never octave jumps")
    assert "octave" not in ask(studio, "recall_memory")


def test_bad_experiments_are_refused(studio, live):
    assert refusal(experiment(studio, "compare")) == "NOT_FOUND"
    for arguments in [
        {},
        {"branches": [{}]},
        {"branches": [{"move": "add_warmth"}], "goal": "louder"},
    ]:
        assert refusal(experiment(studio, "create", **arguments)) == "INVALID_ARGUMENT"
    assert (
        "add_warmth"
        in experiment(studio, "create", branches=[{"move": "add warm"}])["outcome"]["next_step"]
    )
    assert refusal(experiment(studio, "run", branches=[{"move": "add_warmth"}])) == "NO_EVIDENCE"
