"""Each named move, from two unlike mixes, judged by measures that owe nothing to our DSP."""

import mixes
import pytest
from harness import IS_THOROUGH, differences, refusal
from mixes import (
    BAR,
    Desk,
    band,
    bars,
    centroid,
    clarity,
    contrast,
    lean,
    level,
    lufs,
    np,
    punch,
    width,
)

LEAST_NOISE = 0.1
LOOP, SEAM = "bars 1-4", "bars 5-8"


def main(measure, *arguments):
    return lambda heard: measure(heard["main"], *arguments)


def own(role, measure=lufs, *arguments):
    return lambda heard: measure(heard[role], *arguments)


def during(first, last):
    return lambda heard: lufs(bars(heard["main"], first, last))


def lift(before, after):
    return lambda heard: during(*after)(heard) - during(*before)(heard)


def over(role, other):
    return lambda heard: lufs(heard[role]) - lufs(heard[other])


def apart(one, other):
    return lambda heard: contrast(bars(heard["main"], *one), bars(heard["main"], *other))


def lead_clarity(heard):
    return clarity(heard["lead"], heard["drums"] + heard["bass"] + heard["chords"])


def overtones(heard):
    return band(heard["chords"], 2000, 20000)


# The move, its arguments, its bars, what should rise (1) or fall (-1), and what may move how far.
MOVES = [
    (
        "tighten_low_end",
        {},
        LOOP,
        main(band, 140, 355),
        -1,
        [(main(level, 0, 112), 1.1), (main(punch), 1)],
    ),
    ("widen_stereo", {}, LOOP, main(width, 140), 1, [(main(lean), 1.1)]),
    ("make_punchier", {}, LOOP, main(punch), 1, [(main(centroid), 4.1), (main(lufs), 1.6)]),
    (
        "darken_without_losing_width",
        {},
        LOOP,
        main(centroid),
        -1,
        [(lambda it: min(width(it["main"]), -5), 1.5)],
    ),
    ("reduce_repetition_fatigue", {}, LOOP, apart((1, 2), (3, 4)), 1, [(main(lufs), 1.1)]),
    (
        "make_kick_bass_lock",
        {"target": "bass"},
        LOOP,
        lambda it: mixes.under(it["bass"], it["drums"]),
        -1,
        [(own("drums"), 0.1)],
    ),
    (
        "reduce_foreground_competition",
        {"target": "lead"},
        LOOP,
        lead_clarity,
        1,
        [(own("lead"), 0.1), (main(lufs), 1.6)],
    ),
    ("create_buildup_tension", {}, LOOP, lift((1, 1), (4, 4)), 1, [(during(4, 4), 0.6)]),
    (
        "refresh_repeated_section",
        {},
        LOOP,
        apart((1, 2), (3, 4)),
        1,
        [(during(1, 2), 0.6), (during(3, 4), 2.1)],
    ),
    (
        "increase_forward_motion",
        {},
        LOOP,
        main(mixes.motion),
        1,
        [(main(lufs), 2.1), (main(centroid), 4.1)],
    ),
    (
        "open_chorus",
        {},
        LOOP,
        main(band, 4500, 22000),
        1,
        [(main(level, 0, 140), 1.1), (main(lean), 1.1)],
    ),
    (
        "create_breakdown",
        {},
        LOOP,
        lambda it: band(bars(it["main"], 3, 4), 0, 140),
        -1,
        [(own("lead"), 0.1)],
    ),
    (
        "add_warmth",
        {},
        LOOP,
        main(band, 140, 560),
        1,
        [(main(level, 0, 70), 1.1), (main(level, 1400, 5600), 1.1)],
    ),
    ("add_texture", {"target": "chords"}, LOOP, overtones, 1, [(own("chords"), 2.1)]),
    ("shape_transients", {"amount": "-2 dB"}, LOOP, own("drums", punch), -1, [(own("drums"), 1.1)]),
    ("add_space", {}, LOOP, main(width, 140), 1, [(main(level, 0, 140), 1.1), (main(punch), 1.1)]),
    ("recover_energy", {}, LOOP, over("drums", "lead"), 1, [(own("lead"), 0.1)]),
    ("decompress_tension", {}, LOOP, over("lead", "drums"), -1, [(own("drums"), 0.1)]),
    ("safe_spotlight", {"target": "lead"}, LOOP, over("lead", "drums"), 1, [(own("lead"), 0.1)]),
    (
        "emergency_simplify",
        {},
        LOOP,
        over("chords", "bass"),
        -1,
        [(own("bass"), 0.1), (own("drums"), 0.1)],
    ),
    ("smooth_scene_handoff", {}, SEAM, lift((2, 2), (3, 3)), -1, [(during(1, 2), 0.6)]),
    ("increase_contrast_before_payoff", {}, SEAM, lift((1, 2), (3, 4)), 1, [(during(3, 4), 0.6)]),
    (
        "bridge_sections",
        {},
        SEAM,
        apart((2, 2), (3, 3)),
        -1,
        [(during(1, 2), 2.1), (during(3, 4), 2.1)],
    ),
]


def song(desk, seed):
    """A two-bar loop for eight bars, of which the fifth and sixth have no drums or bass."""
    desk.lay({role: np.tile(audio, (4, 1)) for role, audio in mixes.clean(seed).items()}, seed)
    rests = [f"{desk.names[role]}/bars 5-6" for role in ("drums", "bass")]
    desk.studio.apply("delete_objects", True, targets=rests)


def plain(studio):
    desk = Desk(studio)
    song(desk, 4)
    return desk


def worked_on(studio):
    """An older Live and no tap; other loops, a group, faders, pans, an EQ and a reverb return."""
    desk = Desk(studio, has_tap=False, version="12.1")
    song(desk, 6)
    chords, lead = desk.track("chords"), desk.track("lead")
    desk.live.run(f"""
standin.group_tracks([{chords}, {lead}], "Top").mixer_device.volume.value = 0.8
{desk.track("drums")}.mixer_device.volume.value = 0.9
{chords}.mixer_device.panning.value = -0.2
standin.add_device({lead}, "EQ Eight")
room = standin.add_device(song.return_tracks[0], "Reverb")
[it for it in room.parameters if it.name == "Dry/Wet"][0].value = 1
""")
    return desk


def test_the_table_has_every_move(studio):
    listed = studio.text("read_guide", query="moves")
    assert len(MOVES) == 23 == listed.count(". Keeps ")
    assert all(f"\n{name}: " in listed for name, *_ in MOVES)


TRIALS = [(plain, 0), (worked_on, 1)] + [(plain, 1), (worked_on, 0)] * IS_THOROUGH


@pytest.mark.parametrize(("start", "half"), TRIALS)
def test_each_move_does_what_it_declares_and_reverts(shared, studio, start, half):
    desk, failures, baselines = start(studio), [], {}
    for name, arguments, range, measure, sign, guards in MOVES[half::2]:
        if range not in baselines:
            baselines[range] = desk.hear(range), desk.hear(range)
        (before, again), state = baselines[range], desk.live.state()
        arguments = {key: desk.names.get(text, text) for key, text in arguments.items()}
        done = studio.call("apply_plan", move=name, apply=True, **arguments)
        if done["outcome"]["kind"] != "applied":
            failures.append((name, done["message"], done.get("trial")))
            continue
        after, noise = desk.heard(), max(abs(measure(again) - measure(before)), LEAST_NOISE)
        if sign * (measure(after) - measure(before)) < 3 * noise:
            failures.append((name, "moved by", measure(after) - measure(before), done["trial"]))
        moved = [abs(guard(after) - guard(before)) - limit for guard, limit in guards]
        if max(moved) > 0:
            failures.append((name, "harmed", moved))
        assert done["trial"]["kept"] and studio.revert(done)["conflicts"] == [], name
        assert differences(state, desk.live.state()) == [], name
    assert failures == []


def test_a_range_limits_a_move_to_those_bars(shared, studio):
    desk = plain(studio)
    before, state = desk.hear(LOOP)["main"], desk.live.state()
    done = studio.apply("apply_plan", move="darken_without_losing_width", range="bars 2-3")
    after = desk.hear(LOOP)["main"]
    fallen = [
        centroid(bars(before, bar, bar)) - centroid(bars(after, bar, bar)) for bar in range(1, 5)
    ]
    assert min(fallen[1:3]) > 1 and max(map(abs, fallen[::3])) < 0.05
    assert studio.revert(done)["conflicts"] == []
    assert differences(state, desk.live.state()) == []


def test_a_family_is_previewed_from_one_listen_and_its_plans_are_confirmed(shared, studio):
    desk = plain(studio)
    desk.hear(LOOP)
    state = desk.live.state()
    family = studio.call("apply_plan", move="sound design")["moves"]
    assert [each["move"] for each in family] == [
        "add_warmth",
        "add_texture",
        "shape_transients",
        "add_space",
    ]
    assert len(list(studio.home.glob("takes/*"))) == 1 and desk.live.state() == state
    done = studio.call("apply_plan", plan=family[0]["plan"], key="once")
    goal = done["trial"]["readings"][0]
    assert goal["measured"] == pytest.approx(goal["predicted"], abs=0.3) and goal["measured"] > 0.5
    assert studio.call("apply_plan", plan=family[0]["plan"], key="once")["change"] == done["change"]


def test_a_move_that_a_listen_does_not_bear_out_is_reverted(shared, studio):
    """A Utility on main makes the mix mono, which no prediction knows."""
    desk = plain(studio)
    desk.live.run("""
mono = standin.add_device(song.master_track, "Utility")
[it for it in mono.parameters if it.name == "Mono"][0].value = 1
""")
    desk.hear(LOOP)
    state = desk.live.state()
    done = studio.call("apply_plan", move="widen_stereo", apply=True)
    goal = done["trial"]["readings"][0]
    assert done["outcome"]["kind"] == "failed" and "noise" in done["message"]
    assert goal["predicted"] > 1 > 0.1 > goal["measured"]
    assert differences(state, desk.live.state()) == []
    assert studio.call("recall_memory", query="taste")["taste"] == []


def test_moves_in_a_scene_are_envelopes_and_on_midi_velocities(studio):
    desk = Desk(studio)
    desk.live.run("""
for name in ("Low", "High"):
    t = song.create_midi_track(-1); t.name = name; standin.add_device(t, "Operator")
""")
    for place in ("scene 1", "bar 1"):
        for name, pitch in [("Low", "C1"), ("High", "G3")]:
            studio.apply(
                "write_notes",
                target=f"{name}/{place}",
                notes=f"1|1 {pitch} 1/2; repeat bars 1-1 through 4",
            )
    for range, made in [("scene 1", "envelope"), (LOOP, "notes")]:
        before, state = desk.hear(range), desk.live.state()
        done = studio.apply("apply_plan", move="create_buildup_tension", range=range, amount="6 dB")
        rise = lift((1, 1), (4, 4))
        assert rise(desk.heard()) - rise(before) == pytest.approx(6, abs=1)
        assert made in str(done["edits"])
        studio.revert(done)
        assert differences(state, desk.live.state()) == []


def test_what_cannot_be_done_is_said(studio):
    desk = Desk(studio)
    assert refusal(studio.call("apply_plan", move="make_punchier", apply=True)) == "NO_EVIDENCE"
    unknown = studio.call("apply_plan", move="make punchy")
    assert refusal(unknown) == "NOT_FOUND" and "make_punchier" in unknown["outcome"]["next_step"]
    desk.lay({"silence": np.zeros((2 * BAR, 2))})
    assert refusal(studio.call("apply_plan", move="add_warmth", apply=True)) == "NO_EVIDENCE"
    tone = 0.1 * np.sin(np.arange(2 * BAR) / 100)[:, None] * [1, 1]
    desk.lay({"tone": tone})
    for move in ["darken_without_losing_width", "make_kick_bass_lock", "bridge_sections"]:
        idle = studio.call("apply_plan", move=move, apply=True)
        assert refusal(idle) == "NO_EVIDENCE" and "nothing to do" in idle["message"]
    for amount in ["lots", "0", "900%", "1e999 dB", "5 Hz"]:
        assert (
            refusal(studio.call("apply_plan", move="add_warmth", amount=amount))
            == "INVALID_ARGUMENT"
        )
    assert studio.call("list_changes")["changes"] == []
