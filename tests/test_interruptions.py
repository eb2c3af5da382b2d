"""Whatever interrupts a write, it happens at most once and is reported as it happened."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from event_log import assert_replays, events, export
from harness import IS_THOROUGH
from live_wire import Relay, is_batch, is_read, is_restore, until


def step(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


# Each part would show if it ran twice.
STEPS = [
    step("create_objects", items=[{"kind": "midi_track", "name": "Once"}]),
    step("set_values", changes=[{"target": "song", "name": "tempo", "by": "5"}]),
]
ONCE, NOT_AT_ALL = [5, 125], [4, 120]


def effect(live):
    return live("[len(song.tracks), song.tempo]")


def write(studio, key="k"):
    return studio.call("apply_plan", steps=STEPS, apply=True, key=key)


def kind(result):
    return result["outcome"]["kind"]


def history(studio):
    return [kind(change) for change in studio.call("list_changes")["changes"]]


@pytest.fixture
def relay(studio, live):
    with Relay(studio) as relay:
        yield relay


@pytest.fixture
def background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


@pytest.fixture
def kill_at(studio, relay, background):
    """Starts the write, kills the engine at a held message, and returns the hold."""

    def kill_at(side, matches):
        engine = studio.call("get_status")["engine_pid"]
        hold = relay.hold(side, matches)
        writing = background(write, studio)
        hold.wait()
        os.kill(engine, signal.SIGKILL)
        assert kind(writing.result()) == "indeterminate"
        return hold

    return kill_at


@pytest.fixture
def cut_at(relay, background):
    """Makes a call during which Live goes out of reach at the batch or its reply."""

    def cut_at(side, function, *arguments):
        hold = relay.hold(side, is_batch)
        calling = background(function, *arguments)
        hold.wait()
        relay.is_down = True
        hold.drop()
        return calling.result()

    return cut_at


def assert_ended(studio, live, ending, start):
    """The journal and Live agree, the key is harmless, and the record replays."""
    expected = ONCE if ending == "applied" else NOT_AT_ALL
    assert (history(studio), effect(live)) == ([ending], expected)
    repeated = write(studio)
    assert (kind(repeated), repeated["change"]) == (ending, "c1")
    assert (history(studio), effect(live)) == ([ending], expected)
    if ending == "applied":
        studio.revert(repeated)
    assert live.state() == start
    assert_replays(studio)


def test_killed_before_the_intent_nothing_is_recorded_and_the_key_is_free(studio, live, kill_at):
    start = live.state()
    kill_at("reply", is_read).release()
    assert (history(studio), live.state()) == ([], start)
    assert kind(write(studio)) == "applied"
    assert_ended(studio, live, "applied", start)


def test_killed_before_the_batch_arrives_it_is_barred_from_arriving_late(studio, live, kill_at):
    start = live.state()
    hold = kill_at("request", is_batch)
    assert history(studio) == ["refused"]
    hold.release()
    assert_ended(studio, live, "refused", start)


def test_killed_with_the_batch_on_its_way_the_journal_follows_live(studio, live, kill_at):
    start = live.state()
    kill_at("request", is_batch).release()
    # Which it is depends on whether the batch met its deadline.
    assert_ended(studio, live, "applied" if effect(live) == ONCE else "refused", start)


@pytest.mark.parametrize("first_call", [history, write])
def test_killed_after_live_ran_it_the_change_is_settled_as_applied(
    studio, live, relay, kill_at, first_call
):
    start = live.state()
    kill_at("reply", is_batch).drop()
    first_call(studio)
    assert len(relay.batches()) == 1
    assert_ended(studio, live, "applied", start)


def test_what_the_producer_does_before_the_settling_is_not_taken_for_ours(studio, live, kill_at):
    kill_at("reply", is_batch).drop()
    live("song.tempo = 90")
    assert history(studio) == ["applied"]
    reverted = studio.revert({"change": "c1"})
    assert (len(reverted["conflicts"]), effect(live)) == (1, [4, 90])


@pytest.mark.parametrize("fault", ["raise_on_write", "ignore_write"])
@pytest.mark.parametrize(
    "side, matches, fate",
    [
        ("reply", is_batch, "drop"),
        ("request", is_restore, "drop"),
        ("request", is_restore, "release"),
        ("reply", is_restore, "drop"),
    ],
    ids=["before", "restore lost", "restore on its way", "restore ran"],
)
def test_killed_around_the_restore_of_a_failed_batch_it_is_still_restored(
    studio, live, kill_at, fault, side, matches, fate
):
    start = live.state()
    live(f"standin.{fault}('tempo')")
    getattr(kill_at(side, matches), fate)()
    assert_ended(studio, live, "failed", start)


def test_a_restore_that_is_lost_on_its_way_is_made_good(studio, live, relay, background):
    start = live.state()
    live("standin.raise_on_write('tempo')")
    hold = relay.hold("request", is_restore)
    writing = background(write, studio)
    hold.wait()
    hold.drop()
    result = writing.result()
    assert kind(result) == "failed"
    if effect(live) != NOT_AT_ALL:
        assert any("not restored" in line for line in result["outcome"]["side_effects"])
        studio.revert(result)
    assert live.state() == start


def test_killed_after_the_outcome_the_result_is_kept(studio, live):
    start = live.state()
    assert kind(write(studio)) == "applied"
    os.kill(studio.call("get_status")["engine_pid"], signal.SIGKILL)
    assert_ended(studio, live, "applied", start)


@pytest.mark.parametrize("close", [False, True])
def test_after_a_lost_reply_the_engine_asks_and_does_not_resend(studio, live, close):
    start = live.state()
    live(f"standin.drop_reply(close={close})")
    assert kind(write(studio)) == "applied"
    sent = [event["request"]["op"] for event in events(export(studio)) if event["kind"] == "live"]
    assert sent.count("batch") == 1 and "result" in sent
    assert_ended(studio, live, "applied", start)


def test_a_batch_that_waits_out_a_stall_is_not_run_afterwards(studio, live, relay, background):
    start = live.state()
    hold = relay.hold("request", is_batch)
    writing = background(write, studio)
    hold.wait()
    live.process.send_signal(signal.SIGSTOP)
    try:
        hold.decided.set()
        assert kind(writing.result()) == "indeterminate"
    finally:
        live.process.send_signal(signal.SIGCONT)
    hold.release()
    assert_ended(studio, live, "refused", start)


@pytest.mark.parametrize("seconds", [2.5, 7])
def test_a_stall_in_the_middle_of_a_batch_is_never_taken_for_failure(studio, live, seconds):
    start = live.state()
    live(f"standin.stall({seconds}, after_write=True)")
    assert kind(write(studio)) in ("applied", "indeterminate")
    assert effect(live) == ONCE
    assert_ended(studio, live, "applied", start)


@pytest.mark.parametrize("side, ending", [("request", "refused"), ("reply", "applied")])
def test_a_half_finished_key_is_indeterminate_and_nothing_is_written_over_it(
    studio, live, relay, cut_at, side, ending
):
    start = live.state()
    first = cut_at(side, write, studio)
    assert (kind(first), first["outcome"]["verified"]) == ("indeterminate", False)
    assert (kind(write(studio)), history(studio)) == ("indeterminate", ["indeterminate"])
    assert kind(write(studio, key="other")) == "refused"
    assert kind(studio.call("revert_change", change="c1", apply=True)) == "refused"
    assert studio.call("get_status")["unsettled"] == ["c1"]
    relay.is_down = False
    assert_ended(studio, live, ending, start)


def test_the_engine_settles_by_itself_once_live_answers(studio, live, relay, cut_at):
    cut_at("reply", write, studio)
    relay.is_down = False
    until(lambda: "record the outcome" in export(studio).read_text())
    live("standin.load_set()")
    assert history(studio) == ["applied"]


@pytest.mark.parametrize(
    "side, is_restarted, ending",
    [("reply", False, "applied"), ("request", False, "refused"), ("reply", True, "indeterminate")],
)
def test_a_set_opened_while_indeterminate_gets_nothing_and_can_be_written(
    studio, live, cut_at, side, is_restarted, ending
):
    cut_at(side, write, studio)
    if is_restarted:
        live.close()
        live = studio.start_live()
    else:
        live("standin.load_set()")
    assert history(studio) == [ending]
    assert kind(write(studio)) in ("indeterminate", "refused")
    assert kind(studio.call("revert_change", change="c1", apply=True)) == "refused"
    assert effect(live) == NOT_AT_ALL
    assert (kind(write(studio, key="new")), effect(live)) == ("applied", ONCE)
    assert_replays(studio)


@pytest.mark.parametrize("edit", ["song.tempo = 90", "standin.load_set()"])
def test_an_edit_between_the_read_and_the_batch_stops_the_write(
    studio, live, relay, background, edit
):
    hold = relay.hold("reply", is_read)
    writing = background(write, studio)
    hold.wait()
    live(edit)
    edited = live.state()
    hold.release()
    assert (kind(writing.result()), live.state()) == ("refused", edited)


def test_an_edit_between_two_ticks_of_a_batch_is_not_undone_by_its_restore(studio, live):
    live.once("len(song.cue_points) == 1", "song.tempo = 90")
    locators = step("create_objects", items=[{"kind": "locator", "at": f"bar {n}"} for n in (2, 3)])
    result = studio.call("apply_plan", steps=[locators, *STEPS], apply=True)
    assert kind(result) == "failed"
    assert (effect(live), live("len(song.cue_points)")) == ([4, 90], 0)


# The routing of a new track takes some ticks, so the batch waits after the steps before it.
SLOW_STEPS = [
    step("create_objects", items=[{"kind": "midi_track", "name": "New"}]),
    step("write_notes", target="New/scene 1", notes="kick 1/4: x..."),
    step("set_values", changes=[{"target": "track 1", "name": "volume", "value": "-6 dB"}]),
    step("set_values", changes=[{"target": "New", "name": "input", "value": "track 2"}]),
]
NEW_CLIP = "song.tracks[-1].clip_slots[0].clip"
EDITS_OF_WHAT_WAS_WRITTEN = {
    "name": ("song.tracks[-1].name = 'Mine'", "song.tracks[-1].name == 'Mine'"),
    "fader": (
        "song.tracks[0].mixer_device.volume.value = 0.25",
        "song.tracks[0].mixer_device.volume.value == 0.25",
    ),
    "note": (
        f"{NEW_CLIP}.add_new_notes((Live.Clip.MidiNoteSpecification(99, 1.0, 1.0),))",
        f"bool({NEW_CLIP} and len({NEW_CLIP}.get_notes_extended(99, 1, 0.0, 4.0)))",
    ),
}


@pytest.mark.parametrize("ending", ["applied", "failed"])
@pytest.mark.parametrize("what", EDITS_OF_WHAT_WAS_WRITTEN)
def test_an_edit_to_what_a_waiting_batch_wrote_outlasts_its_restore_and_its_revert(
    studio, live, what, ending
):
    edit, is_kept = EDITS_OF_WHAT_WAS_WRITTEN[what]
    live.once("song.tracks[-1].name == 'New'", edit)
    if ending == "failed":
        live("standin.raise_on_write('input_routing_type')")
    result = studio.call("apply_plan", steps=SLOW_STEPS, apply=True)
    assert (kind(result), live(is_kept)) == (ending, True), result
    if ending == "applied":
        assert any("changed meanwhile" in line for line in result["outcome"]["side_effects"])
    studio.call("revert_change", change=result["change"], apply=True)
    assert live(is_kept)


def test_a_track_of_ours_that_is_renamed_under_a_write_becomes_the_producers(
    studio, live, relay, background
):
    studio.apply("create_objects", items=[{"kind": "midi_track", "name": "Ours"}])
    hold = relay.hold("request", is_batch)
    fader = {"target": "Ours", "name": "volume", "value": "-6 dB"}
    writing = background(studio.apply, "set_values", changes=[fader])
    hold.wait()
    live("song.tracks[-1].name = 'Mine'")
    hold.release()
    writing.result()
    deletion = studio.call("delete_objects", targets=["Mine"], apply=True)
    assert deletion["outcome"]["code"] == "NEEDS_CONFIRMATION"


def test_an_edit_just_before_a_restore_stays_and_the_rest_is_restored(
    studio, live, relay, background
):
    live("standin.raise_on_write('mute')")
    mute = step("set_values", changes=[{"target": "track 1", "name": "mute", "value": "on"}])
    hold = relay.hold("request", is_restore)
    writing = background(studio.call, "apply_plan", steps=[*STEPS, mute], apply=True)
    hold.wait()
    live("song.tempo = 90")
    hold.release()
    assert (kind(writing.result()), effect(live)) == ("failed", [4, 90])


def test_a_revert_that_is_cut_off_by_a_kill_happens_once(studio, live, relay, background):
    start, change = live.state(), write(studio)["change"]
    engine = studio.call("get_status")["engine_pid"]
    hold = relay.hold("reply", is_batch)
    reverting = background(studio.call, "revert_change", change=change, apply=True)
    hold.wait()
    os.kill(engine, signal.SIGKILL)
    hold.drop()
    assert kind(reverting.result()) == "indeterminate"
    again = studio.call("revert_change", change=change, apply=True)
    assert kind(again) == "refused" and "already reverted" in again["message"]
    assert live.state() == start


def test_a_plan_whose_reply_was_lost_cannot_be_applied_again(studio, live, relay, cut_at):
    plan = studio.call("create_objects", items=[{"kind": "scene"}])["plan"]

    def apply():
        return kind(studio.call("apply_plan", plan=plan))

    assert cut_at("reply", apply) == "indeterminate"
    relay.is_down = False
    assert (apply(), live("len(song.scenes)")) == ("refused", 9)


def test_a_write_is_not_called_refused_when_the_journal_fails_under_it(
    studio, live, relay, background
):
    hold = relay.hold("reply", is_batch)
    writing = background(write, studio)
    hold.wait()
    (studio.home / "journal.redb").unlink()
    hold.release()
    assert kind(writing.result()) in ("applied", "indeterminate")
    assert (kind(write(studio)), effect(live)) == ("refused", ONCE)


MIXED = [
    step(
        "create_objects",
        items=[
            {"kind": "midi_track", "name": "Keys"},
            {"kind": "return_track", "name": "Plate"},
            {"kind": "scene", "name": "Drop"},
            {"kind": "locator", "at": "bar 2"},
        ],
    ),
    step(
        "set_values",
        changes=[
            {"target": "song", "name": "tempo", "value": "99"},
            {"target": "song", "name": "meter", "value": "2/2"},
            {"target": "track 1", "name": "name", "value": "Bass"},
            {"target": "track 1", "name": "volume", "value": "-6 dB"},
            {"target": "track 2", "name": "send A", "value": "-12 dB"},
        ],
    ),
    step("write_notes", target="Keys/bar 5", notes="1|1 C3 1/4"),
    step("write_notes", target="track 1/scene 1", notes="1|1 E2 1/4 v50", mode="replace"),
    step(
        "copy_objects",
        items=[{"from": "track 1/scene 1", "to": "track 2/bar 9", "length": "4 bars"}],
    ),
    step("copy_objects", items=[{"from": "track 1/bar 1", "to": "track 1/bar 17", "move": True}]),
    step("delete_objects", targets=["track 1/scene 2"]),
]


@pytest.mark.parametrize(
    "fault, version",
    [("ignore_write", "12.4"), ("raise_on_write", "11.3")]
    + [("raise_on_write", "12.4")] * IS_THOROUGH,
)
def test_a_fault_at_any_write_of_a_mixed_change_leaves_all_of_it_or_none(studio, fault, version):
    live = studio.start_live(version=version)
    places = "track 1/scene 1", "track 1/scene 2", "track 1/bar 1"
    notes = "1|1 C2 1/4; 1|2 D2 1/4"
    studio.apply("apply_plan", steps=[step("write_notes", target=at, notes=notes) for at in places])
    start = live.state()
    whole = studio.apply("apply_plan", steps=MIXED)
    finished = live.state()
    batch = [each["request"] for each in events(export(studio)) if each["kind"] == "live"]
    steps = [each for each in batch if is_batch(each)][-1]["steps"]
    writes = sum(each["do"] in ("set", "call", "notes") for each in steps)
    studio.revert(whole)

    failures = 0
    for skip in range(writes + 1):
        assert live.state() == start
        live(f"standin.{fault}(skip={skip})")
        result = studio.call("apply_plan", steps=MIXED, apply=True)
        live("standin.clear_faults()")
        told = f"at write {skip}: {result['message']} {result['outcome']}"
        if kind(result) == "applied":
            # Some writes only repeat what a new object has already.
            assert live.state() == finished, told
            studio.revert(result)
        else:
            failures += 1
            assert (kind(result), result["outcome"]["applied"]) == ("failed", False), told
            assert live.state() == start, told
    assert failures >= 15
    assert_replays(studio)


def test_what_cannot_be_restored_is_named_and_can_be_reverted_later(studio, live):
    start = live.state()
    live("standin.raise_on_write('tempo'); standin.raise_on_write('delete_track', count=99)")
    result = write(studio)
    assert (kind(result), effect(live)) == ("failed", [5, 120])
    assert any("Once" in line for line in result["outcome"]["side_effects"])
    live("standin.clear_faults()")
    studio.revert(result)
    assert live.state() == start


def test_a_key_matches_the_same_content_however_it_is_spelt(studio, live):
    assert kind(studio.call("apply_plan", steps=STEPS, key="k")) == "previewed"
    first = write(studio)
    as_text = [dict(each, arguments=json.dumps(each["arguments"], indent=1)) for each in STEPS]
    again = studio.call("apply_plan", key="k", plan=None, apply="true", steps=json.dumps(as_text))
    assert (again["outcome"], again["edits"]) == (first["outcome"], first["edits"])
    assert effect(live) == ONCE


def test_a_key_with_other_content_is_a_conflict(studio, live):
    write(studio)
    other_steps = studio.call("apply_plan", steps=STEPS[:1], apply=True, key="k")
    other_tool = studio.call("revert_change", change="c1", apply=True, key="k")
    assert [each["outcome"]["code"] for each in (other_steps, other_tool)] == ["KEY_CONFLICT"] * 2
    assert effect(live) == ONCE


def test_one_key_sent_by_several_clients_at_once_writes_once(studio, live, background):
    results = [each.result() for each in [background(write, studio) for _ in range(4)]]
    assert {(kind(result), result["change"]) for result in results} == {("applied", "c1")}
    assert effect(live) == ONCE


def test_a_key_from_another_run_of_live_is_refused(studio, live):
    write(studio)
    live.close()
    restarted = studio.start_live()
    result = write(studio)
    assert kind(result) == "refused" and "another run" in result["message"]
    assert effect(restarted) == NOT_AT_ALL


DAMAGE = {
    "missing": None,
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: b"\xa5" * len(data),
    "overwritten after its header": lambda data: data[:4096].ljust(len(data), b"\xa5"),
}


@pytest.mark.parametrize("engine", ["running", "stopped"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_journal_is_kept_and_stops_writes_until_it_is_reset(studio, live, damage, engine):
    def content(path):
        return path.read_bytes() if path.exists() else None

    write(studio)
    if engine == "stopped":
        studio.cli("stop")
    journal = studio.home / "journal.redb"
    damaged = DAMAGE[damage] and DAMAGE[damage](journal.read_bytes())
    journal.unlink() if damaged is None else journal.write_bytes(damaged)

    reverted = studio.call("revert_change", change="c1", apply=True)
    for result in write(studio), write(studio, key="new"), reverted:
        assert (kind(result), result["outcome"]["code"]) == ("refused", "JOURNAL_UNAVAILABLE")
        assert "setwright journal reset" in result["outcome"]["next_step"]
    assert effect(live) == ONCE
    assert "125 BPM" in studio.text("read_set")
    assert "findings" in studio.call("critique_set")
    assert "JOURNAL_UNAVAILABLE" in studio.text("get_status")
    studio.cli("stop")
    is_kept = content(journal) == damaged
    assert is_kept, "the damaged file was written to"

    kept = json.loads(studio.cli("--json", "journal", "reset").stdout)["kept"]
    assert (kept and content(studio.home / kept)) == damaged
    assert (kind(write(studio, key="new")), effect(live)) == ("applied", [6, 130])
    assert_replays(studio)


def test_a_backup_of_the_journal_is_taken_up_without_writing_anything_twice(studio, live):
    write(studio)
    studio.cli("stop")
    journal = studio.home / "journal.redb"
    backup = journal.read_bytes()
    studio.set("track 1", "mute", "on")
    studio.cli("stop")
    journal.write_bytes(backup)
    assert (kind(write(studio)), effect(live)) == ("applied", ONCE)
    # Live remembers a second change that the backup does not.
    studio.set("track 2", "mute", "on")
    assert live("song.tracks[1].mute")


def test_the_exit_status_tells_the_outcome(studio, live, cut_at):
    def status(tool, **arguments):
        return studio.cli("call", tool, json.dumps(arguments)).returncode

    def apply():
        return status("apply_plan", steps=STEPS, apply=True)

    assert [status("read_set"), status("apply_plan", steps=STEPS), apply()] == [0, 0, 0]
    live("standin.raise_on_write()")
    assert [apply(), status("read_set", target="Nobody")] == [1, 1]
    wrong_usages = ["call"], ["call", "read_set", "{"], ["no-such-command"]
    assert [studio.cli(*usage).returncode for usage in wrong_usages] == [2, 2, 2]
    assert cut_at("reply", apply) == 3
