"""Exporting the recorded events, and running them again without Live."""

import json
import shutil
import sys
import zlib

import pytest
from event_log import assert_replays, events, export
from harness import ROOT, Studio

sys.path.append(str(ROOT / "remote_script/tests/script"))
from script_fuzzer import cases, damaged  # noqa: E402

HEADER = '{"setwright_events":1}\n'


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The text of a short run's log. Its home is gone."""
    studio = Studio(tmp_path_factory.mktemp("recorded") / "home")
    try:
        studio.start_live()
        studio.call("get_status")
        change = studio.set("song", "tempo", "99")
        studio.apply("write_notes", target="track 1/bar 3", notes="1|1 C3 1/8t; 2|1 E3 1/4 p30")
        studio.call("critique_set")
        studio.call("read_set", target="Nobody")
        studio.cli("stop")
        studio.revert(change)
        studio.call("list_changes")
        return export(studio).read_text(encoding="utf-8")
    finally:
        studio.close()
        shutil.rmtree(studio.home)


@pytest.fixture
def log(recorded, tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(recorded, encoding="utf-8")
    return path


def rewrite(path, altered):
    path.write_text(HEADER + "".join(json.dumps(event) + "\n" for event in altered))


def repair_checksum(event):
    text = json.dumps([event["request"], event["reply"]], separators=(",", ":"), ensure_ascii=False)
    event["check"] = zlib.crc32(text.encode())


def divergence(studio, path):
    done = studio.cli("--json", "replay", path)
    assert done.returncode == 1, done.stdout
    return json.loads(done.stdout)["divergence"]


def first_batch(logged):
    return next(e for e in logged if e["kind"] == "live" and e["request"]["op"] == "batch")


def test_a_replay_needs_no_live_or_home_and_prints_a_timeline(studio, log):
    done = studio.cli("replay", log)
    *timeline, summary = done.stdout.splitlines()
    assert done.returncode == 0 and summary.startswith("no divergence in 7 calls")
    assert [int(line.split()[0]) for line in timeline] == [event["event"] for event in events(log)]
    for words in "set_values", "Live: batch", "record the intent", "outcome=applied change=c1":
        assert words in done.stdout
    assert not studio.home.exists()


def test_a_replay_leaves_a_running_live_and_its_journal_alone(studio, live):
    studio.set("song", "tempo", "99")
    live("song.tempo = 120")
    assert_replays(studio)
    assert (live("song.tempo"), studio.call("list_changes")["total"]) == (120, 1)


def test_a_replay_needs_none_of_the_files_that_were_read(studio, shared, tmp_path):
    copy = shutil.copy(shared / "files" / "sets" / "l12-broom-bap.als", tmp_path)
    assert studio.call("critique_set", set_file=copy)["data_source"] == "file"
    assert studio.call("read_set", set_file=copy, target="track 3")["data_source"] == "file"
    (tmp_path / "l12-broom-bap.als").unlink()
    assert assert_replays(studio)["replayed_in_part"] == 0


def test_the_log_does_not_hold_the_scripts_token(studio, live):
    studio.call("get_status")
    (announcement,) = (studio.home / "live").glob("*.json")
    assert json.loads(announcement.read_text())["token"] not in export(studio).read_text()


def test_altering_any_one_reply_of_lives_ends_the_replay_at_that_event(studio, log):
    logged = events(log)
    replies = [event for event in logged if event["kind"] == "live"]
    assert len(replies) > 8
    for event in replies:
        altered = json.loads(json.dumps(event))
        altered["reply"]["Ok"]["body"]["tempo"] = 77.0
        rewrite(log, [altered if each is event else each for each in logged])
        assert divergence(studio, log)["event"] == event["event"]
    assert f"DIVERGED at event {event['event']}" in studio.cli("replay", log).stdout


def test_a_log_that_was_only_reformatted_still_replays(studio, log):
    logged = events(log)
    repair_checksum(first_batch(logged))
    rewrite(log, logged)
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n"))
    assert studio.cli("replay", log).returncode == 0


def test_with_its_checksum_repaired_an_altered_reply_still_shows_in_what_follows(studio, log):
    logged = events(log)
    batch = first_batch(logged)
    batch["reply"]["Ok"]["body"]["read"]["tempo"] = 120.0
    repair_checksum(batch)
    rewrite(log, logged)
    found = divergence(studio, log)
    assert found["event"] == batch["event"] + 1
    assert f"event {batch['event']}" in found["why"] and "checksum" not in found["why"]


def test_a_result_that_todays_code_would_not_give_is_a_divergence(studio, log):
    logged = events(log)
    result = logged[-1]
    result["reply"]["json"]["total"] = 9
    repair_checksum(result)
    rewrite(log, logged)
    found = divergence(studio, log)
    assert found["event"] == result["event"] and "total was 9, and is now 3" in found["why"]


def test_a_missing_event_is_a_divergence(studio, log):
    logged = events(log)
    batch = first_batch(logged)
    rewrite(log, [event for event in logged if event is not batch])
    assert divergence(studio, log)["event"] == batch["event"] + 1


def test_calls_with_damaged_events_are_replayed_without_a_fault(studio, log):
    calls = {}
    for event in events(log):
        calls.setdefault(event["call"], []).append(dict(event, event=None))
    every = cases(cost=20)
    for start in range(0, len(every), 50):
        logged = []
        for number, dice in every[start : start + 50]:
            call = [dict(it, call=str(number)) for it in dice.choice(list(calls.values()))]
            event = dice.choice(call[:-1])
            side = "request" if event["kind"] == "call" else "reply"
            event[side] = damaged(dice, {side: event[side]}).get(side)
            logged += call
        rewrite(log, logged)
        done = studio.cli("replay", log)
        assert (done.returncode, done.stderr) == (1, "") and "DIVERGED" in done.stdout, start
        assert all(len(line) < 1000 and line.isprintable() for line in done.stdout.split("\n"))


@pytest.mark.parametrize(
    "content, words",
    [
        (None, "log.jsonl"),
        (b"", "not a Setwright log"),
        (b"\x1f\x8b\x08\xff", "not a Setwright log"),
        (b'{"setwright_events":2}\n', "newer Setwright"),
        (HEADER.encode() + b'{"event":1,"call":"a', "line 2"),
        (b'{"setwright_events":0}\n', "not a Setwright log"),
    ],
    ids=["absent", "empty", "binary", "newer", "cut short", "format 0"],
)
def test_a_bad_log_is_refused_with_the_cause(studio, tmp_path, content, words):
    path = tmp_path / "log.jsonl"
    if content is not None:
        path.write_bytes(content)
    done = studio.cli("replay", path)
    assert (done.returncode, done.stderr) == (1, "") and words in done.stdout


def test_a_home_without_events_exports_a_log_that_replays(studio):
    assert studio.cli("replay", export(studio)).returncode == 0


def test_half_a_line_left_by_a_kill_costs_no_later_event(studio):
    studio.call("get_status")
    studio.cli("stop")
    with open(studio.home / "events.jsonl", "a") as file:
        file.write('{"call":"cut sh')
    studio.call("get_status")
    assert assert_replays(studio)["calls"] == 2


@pytest.mark.parametrize("cap", [20_000, 200_000])
def test_the_log_stays_under_its_cap_and_what_is_left_replays(studio, live, cap):
    studio.env["SETWRIGHT_LOG_BYTES"] = str(cap)
    for tempo in range(60, 90):
        studio.set("song", "tempo", str(tempo))
        studio.call("list_changes", limit=1)
        assert sum(path.stat().st_size for path in studio.home.glob("events*")) <= cap
    assert assert_replays(studio)["calls"] < 60
    assert '"value":"89"' in export(studio).read_text()
