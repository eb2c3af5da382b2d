"""Techniques, preferences, gaps, taste and finding the way."""

import json

import pytest
from event_log import assert_replays
from harness import change, refusal, step
from mcp_wire import Mcp

SETUP = """
one, two = song.tracks[:2]
one.name, two.name = "One", "Two"
def shown(track):
    rows = lambda d: {p.name: p.str_for_value(p.value) for p in d.parameters}
    return [[d.class_name, rows(d)] for d in track.devices]
"""


def remember(studio, **arguments):
    return studio.call("remember", **arguments)


def recalled(studio, query=None, **more):
    return [
        each["name"] for each in studio.call("recall_memory", query=query, **more)["techniques"]
    ]


def test_each_kind_of_technique_comes_back_in_another_set(studio, newest):
    settings = [
        change("One/EQ Eight", "2 Gain A", "-4 dB"),
        change("One/Saturator", "Drive", "6 dB"),
    ]
    loads = [step("load_sound", target="One", sound=name) for name in ("EQ Eight", "Saturator")]
    studio.apply("apply_plan", steps=[*loads, step("set_values", changes=settings)])
    studio.apply(
        "write_notes", target="One/scene 1", notes="1|1 C1 1/8 v90 p50; 2|2.5 [Eb1 G1] 1/4"
    )
    studio.apply(
        "write_automation", target="One/scene 1", parameter="pan", points="1|1 20L; 2|1 30R"
    )
    mixed = studio.apply(
        "set_values", changes=[change("One", "volume", "-3 dB"), change("One", "send A", "-12 dB")]
    )
    remember(studio, name="Grit", target="One", text="dirty vocals", tags=["lofi"])
    remember(studio, name="Riff", target="One/scene 1")
    remember(studio, name="Swerve", target="One/scene 1", parameter="pan")
    assert remember(studio, name="Tuck", change=mixed["change"])["technique"]["kind"] == "move"
    chain, notes = newest("shown(one)"), studio.call("read_set", target="One/scene 1")["notes"]
    points = studio.call("read_set", target="One/scene 1", parameter="pan")["points"]

    studio.cli("stop")
    newest("standin.load_set()")
    newest.run(SETUP + "two.mixer_device.volume.value = 0.75")
    preview = studio.call("apply_plan", technique="grit", target="Two")
    with studio.reverting("apply_plan", plan=preview["plan"]):
        assert newest("shown(two)") == chain
    for name, target in [("Riff", "Two/scene 3"), ("Swerve", "Two/scene 3"), ("Tuck", "Two")]:
        studio.apply("apply_plan", technique=name, target=target)
    assert studio.call("read_set", target="Two/scene 3")["notes"] == notes
    assert studio.call("read_set", target="Two/scene 3", parameter="pan")["points"] == points
    levels = (
        "[p.str_for_value(p.value) for p in (two.mixer_device.volume, two.mixer_device.sends[0])]"
    )
    assert [float(text.split()[0]) for text in newest(levels)] == [-7, -12]
    for query in ["that dirty vocal thing", "satuartor", "LoFi", "vox"]:
        assert recalled(studio, query) == ["Grit"], query
    assert recalled(studio, "zither") == []
    assert refusal(remember(studio, name="riff", target="Two/scene 3")) == "INVALID_ARGUMENT"
    assert (
        "Swerve"
        in studio.call("apply_plan", technique="swerv", target="Two")["outcome"]["next_step"]
    )
    assert_replays(studio)


def test_preferences_are_edited_exported_imported_and_forgotten(studio, tmp_path):
    name = remember(studio, text="No reverb")["preference"]["name"]
    assert (
        "not enforced"
        in remember(studio, name=name, text='Hall on <pads> & "keys" only é')["force"]
    )
    file = tmp_path / "mine.json"
    remember(studio, action="export", file=str(file))
    exported = file.read_text(encoding="utf-8")
    assert refusal(remember(studio, action="export", file=str(file))) == "INVALID_ARGUMENT"
    kept = studio.call("recall_memory")["preferences"]
    for encoding, ending in [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\n")]:
        remember(studio, action="forget", name=name)
        assert studio.call("recall_memory")["preferences"] == []
        file.write_bytes(exported.replace("\n", ending).encode(encoding))
        remember(studio, action="import", file=str(file))
        assert "0 preferences" in remember(studio, action="import", file=str(file))["message"]
        assert studio.call("recall_memory", query="anything")["preferences"] == kept
    file.write_text(exported[:40])
    assert "line" in remember(studio, action="import", file=str(file))["message"]


@pytest.mark.parametrize(
    "damage", [b"", b'{"format": 1, "preferences": [{"te', b"\x00\xff\xd8", b"[]"]
)
def test_a_damaged_memory_is_set_aside_and_a_newer_one_left_alone(studio, damage):
    remember(studio, text="keep it dry")
    file = studio.home / "memory.json"
    for number in (1, 2):
        file.write_bytes(damage)
        remember(studio, text="keep it wet")
        assert (studio.home / f"memory.set-aside-{number}.json").read_bytes() == damage
    assert "set aside" in studio.text("recall_memory")
    file.write_text('{"format": 2}')
    assert (
        refusal(remember(studio, text="x")) == "UPGRADE_REQUIRED"
        and file.read_text() == '{"format": 2}'
    )


def test_refusals_and_notes_collect_as_gaps(studio, live):
    mcp = Mcp(studio.env)
    mcp.initialize()
    for _ in range(2):
        mcp.reply(mcp.start_call("freeze_track"))
    prompts = [each["name"] for each in mcp.ask("prompts/list")["result"]["prompts"]]
    assert prompts == ["targeted_fix", "open_search", "finish_loop", "mix_check"]
    prompt = mcp.ask("prompts/get", name="targeted_fix", arguments={"request": "warmer {keys}"})
    assert prompt["result"]["messages"][0]["content"]["text"].endswith("My request: warmer {keys}")
    assert mcp.ask("prompts/get", name="other")["error"]["code"] == -32602
    mcp.close()
    studio.call("set_values", changes=[change("no such track", "mute", "on")])
    remember(studio, action="gap", text="wanted to bounce in place")
    gaps = studio.call("recall_memory", query="gaps")["gaps"]
    assert [(gap["tool"], gap["count"]) for gap in gaps] == [(None, 1), ("freeze_track", 2)]


def test_taste_counts_what_became_of_changes_and_reorders(studio, newest):
    done = studio.apply("set_values", changes=[change("One", "volume", by="-2 dB")])
    for name in ("Liked", "Disliked", "Untried"):
        remember(studio, name=name, change=done["change"])
    assert recalled(studio) == ["Untried", "Disliked", "Liked"]
    assert "neutral" in studio.text("recall_memory")

    def use(name, track):
        return studio.apply("apply_plan", technique=name, target=f"track {track}")

    studio.revert(use("Disliked", 2))
    use("Disliked", 2)
    newest("song.undo()")
    for track in (1, 3, 4):
        use("Liked", track)
    newest("song.tracks[3].mixer_device.volume.value = 0.3")
    expected = {
        "technique Disliked": {"reverted": 1, "undone": 1},
        "technique Liked": {"kept": 2, "adjusted": 1},
    }
    for _ in range(2):
        taste = studio.call("recall_memory", query="taste")["taste"]
        assert {each["subject"]: each["counts"] for each in taste} == expected
        newest("standin.load_set()")
    assert recalled(studio) == ["Liked", "Untried", "Disliked"]
    assert recalled(studio, fresh=True) == ["Untried", "Disliked", "Liked"]
    assert "2 kept, 1 adjusted by hand" in studio.text("recall_memory", query="liked")


def test_a_request_is_routed_and_going_in_circles_is_noticed(studio, newest):
    assert refusal(studio.call("critique_set", request="make it punchier")) == "NO_EVIDENCE"
    studio.apply("write_notes", target="One/bar 1", notes="1|1 C3 1/4; repeat bars 1-1 through 40")
    targeted = studio.call("critique_set", request="The low end is muddy")
    assert (targeted["mode"], targeted["moves"][0]["move"]) == ("targeted", "tighten_low_end")
    assert (
        "the mix: this needs audio" in str(targeted["not_checked"])
        and not targeted["stuck"]["is_stuck"]
    )
    for request, opposite in [("too much reverb", "add_space"), ("less punchy", "make_punchier")]:
        assert opposite not in str(studio.call("critique_set", request=request)["moves"])
    fill = studio.text("critique_set", request="a fill in bar 8 of the drums")
    assert "next: compose_part" in fill and "`fill`" in studio.text("read_guide", query="fill")
    newest("song.tracks[0].mute = True; song.loop_start = 0.0; song.loop = True")
    asked = studio.text("critique_set", request="Why can't I hear One's kick?")
    assert asked.startswith("mode=audit") and "\n1. silent_track One" in asked, asked
    assert "run_experiment" not in asked and "the loop is on over bars 1-4" in asked
    newest("song.tracks[0].mute = False")
    for level in range(7):
        studio.set("One", "volume", f"-{level % 2 + 1} dB")
    lost = studio.call("critique_set", request="surprise me")
    assert (lost["mode"], [each["move"] for each in lost["moves"]]) == (
        "open",
        ["reduce_repetition_fatigue"],
    )
    assert lost["stuck"] == {
        "is_stuck": True,
        "confidence": 0.88,
        "changes": 8,
        "signs": ["One volume was set 7 times"],
    }
    assert "40 bars arranged" in json.dumps(lost["snapshot"])
