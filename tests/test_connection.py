"""Finding Live, judging whether it can be written to, and keeping homes apart."""

import contextlib
import json
import re
import shlex
import shutil
import signal
import subprocess

import pytest
from harness import BINARY, Studio, lacking, write_wav
from live_wire import MockScript, announce, announcement_file

TEMPO = [{"target": "song", "name": "tempo", "value": "99"}]


def assert_refused(studio, verdict, *words):
    """The status gives the verdict, and a write is refused with it and these words."""
    assert studio.call("get_status")["verdict"] == verdict
    result = studio.call("set_values", changes=TEMPO, apply=True)
    assert (result["outcome"]["kind"], result["outcome"]["code"]) == ("refused", verdict)
    told = f"{result['message']} {result['outcome']['next_step']}"
    assert [word for word in words if word not in told] == [], told


def test_a_running_live_is_ok_and_tells_its_version(studio, any_live):
    status = studio.call("get_status")
    version = any_live("app.get_version_string()")
    assert (status["verdict"], status["data_source"]) == ("OK", "simulated")
    assert version.startswith(status["live_version"]) and status["script_is_current"]


def test_there_is_no_state_before_live_starts_and_after_it_quits(studio):
    assert_refused(studio, "NO_STATE", "Control Surface", "setwright doctor")
    live = studio.start_live()
    assert studio.call("get_status")["verdict"] == "OK"
    live.close()
    assert_refused(studio, "NO_STATE")


@pytest.mark.parametrize(
    "mock, verdict, words",
    [
        ({"protocol": 0}, "UPGRADE_REQUIRED", ["protocol 0", "speaks 1", "setwright install"]),
        ({"protocol": 2}, "PROTOCOL_MISMATCH", ["protocol 2", "speaks 1", "Update Setwright"]),
        ({"live": [10, 1, 43]}, "UPGRADE_REQUIRED", ["10.1", "11.1"]),
        ({"live": [11, 0, 12]}, "UPGRADE_REQUIRED", ["11.0", "11.1"]),
    ],
    ids=["older script", "newer script", "Live 10.1", "Live 11.0"],
)
def test_a_wrong_version_is_named_with_the_fix_and_only_greeted(studio, mock, verdict, words):
    with MockScript(studio, **mock) as script:
        assert_refused(studio, verdict, *words)
        assert {request["op"] for request in script.requests} <= {"hello"}


def test_a_silent_program_on_the_announced_port_is_named(studio):
    with MockScript(studio, answer=b"") as script:
        assert_refused(studio, "STALE_STATE", f"port {script.port}")


@pytest.mark.parametrize("answer", [b"HTTP/1.1 400 Bad Request\r\n\r\n", b"\0\0\0\2{}"])
def test_another_program_on_the_announced_port_is_not_taken_for_live(studio, answer):
    with MockScript(studio, answer=answer):
        assert_refused(studio, "STALE_STATE")
        live = studio.start_live()
        studio.apply("set_values", changes=TEMPO)
        assert live("song.tempo") == 99


def test_a_silent_program_on_a_crashed_lives_port_is_passed_over_or_named(studio):
    crashed = studio.start_live()
    path = announcement_file(studio)
    crashed.process.kill()
    crashed.close()
    with MockScript(studio, answer=b"") as script:
        (studio.home / "live" / "1.json").unlink()
        announce(path, dict(json.loads(path.read_text()), port=script.port))
        studio.start_live()
        status = studio.call("get_status")
        assert status["verdict"] == "OK" or str(script.port) in json.dumps(status["problem"])


def test_unreadable_announcements_are_passed_over(studio, live):
    for number, junk in enumerate([b"", b"{", b"\xff", b'{"port": 0}']):
        (studio.home / "live" / f"junk{number}.json").write_bytes(junk)
    assert studio.call("get_status")["verdict"] == "OK"


def test_with_two_lives_neither_is_written_to_until_one_closes(studio, live):
    assert studio.call("get_status")["verdict"] == "OK"
    second = studio.start_live()
    assert_refused(studio, "AMBIGUOUS_BRIDGE", "Close all but one")
    assert [live("song.tempo"), second("song.tempo")] == [120, 120]
    live.close()
    studio.apply("set_values", changes=TEMPO)
    assert second("song.tempo") == 99


def test_a_frozen_live_is_stale_until_it_answers_again(studio, live):
    studio.call("get_status")
    live.process.send_signal(signal.SIGSTOP)
    try:
        assert_refused(studio, "STALE_STATE", "not answering")
    finally:
        live.process.send_signal(signal.SIGCONT)
    assert (studio.call("get_status")["verdict"], live("song.tempo")) == ("OK", 120)


def test_a_crashed_live_is_stale_and_its_successor_rejects_the_old_ids(studio, live):
    track = studio.set("track 1", "name", "Bass")["edits"][0]["id"]
    plan = studio.call("set_values", changes=TEMPO)["plan"]
    live.process.kill()
    live.close()
    assert_refused(studio, "STALE_STATE", "Start Live again")

    successor = studio.start_live()
    start = successor.state()
    assert "120 BPM" in studio.text("read_set")
    assert announcement_file(studio).stem == str(successor.process.pid)
    results = [
        studio.call("read_set", target=track),
        studio.call("delete_objects", targets=[track], apply=True),
        studio.call("apply_plan", plan=plan),
        studio.call("revert_change", change="c1", apply=True),
    ]
    assert [result["outcome"]["kind"] for result in results] == ["refused"] * 4
    assert successor.state() == start


def test_the_next_read_works_after_live_opens_another_set(studio, live):
    studio.apply("set_values", changes=TEMPO)
    live("standin.load_set()")
    assert "120 BPM" in studio.text("read_set")


@pytest.mark.parametrize("prefix", ["", "a long Ordner mit Ümlaut " * 8], ids=["short", "long"])
def test_two_homes_never_see_each_other(tmp_path, prefix):
    homes = [contextlib.closing(Studio(tmp_path / f"{prefix}{name}")) for name in "ab"]
    with homes[0] as first, homes[1] as second:
        first_live = first.start_live()
        assert second.call("get_status")["verdict"] == "NO_STATE"
        second_live = second.start_live()
        first.apply("set_values", changes=TEMPO)
        assert [first_live("song.tempo"), second_live("song.tempo")] == [99, 120]
        assert second.call("list_changes")["changes"] == []
        engine = first.call("get_status")["engine_pid"]
        second.cli("stop")
        assert first.call("get_status")["engine_pid"] == engine


def test_a_home_under_another_spelling_has_the_same_engine(studio, tmp_path):
    engine = studio.call("get_status")["engine_pid"]
    (tmp_path / "link").symlink_to(studio.home)
    assert Studio(tmp_path / "link").call("get_status")["engine_pid"] == engine


def test_the_engine_starts_and_writes_with_an_empty_path(studio, live):
    studio.env["PATH"] = ""
    studio.apply("set_values", changes=TEMPO)
    assert live("song.tempo") == 99


def test_nothing_is_sent_beyond_this_computer(studio, live, tmp_path):
    if not shutil.which("strace"):
        lacking("strace")
    live("song.tempo = 480")
    log, sound = tmp_path / "calls", write_wav(tmp_path / "Samples" / "kick.wav")
    calls = [
        ("load_sound", {"target": "track 1", "sound": "Drift", "apply": True}),
        ("compose_part", {"target": "track 1/scene 1", "role": "bass", "bars": 1, "apply": True}),
        ("listen", {"range": "scene 1"}),
        ("critique_set", {}),
        ("measure_audio", {"file": sound}),
        ("manage_engine", {"action": "scan", "folder": str(tmp_path / "Samples")}),
        ("remember", {"text": "never octave jumps"}),
    ]
    script = " && ".join(shlex.join([BINARY, "call", tool, json.dumps(it)]) for tool, it in calls)
    script += f"; status=$?; {shlex.quote(BINARY)} stop; exit $status"
    traced = ["strace", "-f", "--seccomp-bpf", "-e", "connect,sendto,sendmsg", "-o", log]
    subprocess.run([*traced, "sh", "-c", script], env=studio.env, check=True, timeout=120)
    assert set(re.findall(r'inet_(?:addr|pton)\([^"]*"([^"]+)"', log.read_text())) == {"127.0.0.1"}
