"""Outside proof of the stand-in: the unmodified Remote Script and client of ableton-js run on it.

Install them with `npm ci` in `tests/ableton_js`.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from harness import lacking

DRIVER = Path(__file__).resolve().parent / "ableton_js"
SCRIPT = DRIVER / "node_modules" / "ableton-js" / "midi-script"
STANDIN = DRIVER.parents[1] / "remote_script" / "standin" / "__main__.py"


@pytest.fixture(scope="module", params=["11.3.43", "12.1.0", "12.4.6"])
def seen(request, tmp_path_factory):
    """What the client saw, with the version asked for and the stand-in's own account."""
    node = shutil.which("node")
    if node is None or not SCRIPT.is_dir():
        lacking("node, and `npm ci` in tests/ableton_js")
    scratch = tmp_path_factory.mktemp("ableton_js")
    # The two halves find each other through port files in the temporary folder.
    env = dict(os.environ, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)))
    command = [sys.executable, "-B", str(STANDIN), "--live", request.param, "--script", str(SCRIPT)]
    with socket.socket(type=socket.SOCK_DGRAM) as sink, open(scratch / "log.txt", "w") as log:
        # Without a port file the script would greet a fixed port, which may be someone else's.
        sink.bind(("127.0.0.1", 0))
        (scratch / "ableton-js-client.port").write_text(str(sink.getsockname()[1]))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        with subprocess.Popen(command, env=env, encoding="utf-8", **pipes) as live:
            try:
                assert live.stdout.readline() == "ready\n", (scratch / "log.txt").read_text()
                client = subprocess.run(
                    [node, str(DRIVER / "drive.mjs")],
                    env=env,
                    capture_output=True,
                    encoding="utf-8",
                    timeout=120,
                )
                assert client.returncode == 0, client.stderr
                question = "[standin.state(), standin.fatal + standin.errors]\n"
                state, trouble = json.loads(live.communicate(question, 60)[0])["value"]
            finally:
                live.kill()
    own = {"asked": request.param, "track": state["tracks"][1], "trouble": trouble}
    return {**json.loads(client.stdout), **own}


def test_the_script_runs_without_an_error_reaching_live(seen):
    assert (seen["version"], seen["trouble"]) == (seen["asked"], [])


def test_tracks(seen):
    tracks = seen["tracks"]
    assert tracks["before"] == ["1-MIDI", "2-MIDI", "3-Audio", "4-Audio"]
    assert tracks["after"] == ["1-MIDI", "Bäss", "3-MIDI", "4-Audio", "5-Audio"]
    assert tracks["returns"] == ["A-Reverb", "B-Delay"]
    assert tracks["color"] == 0xFF3636 and "'Arm'" in tracks["armingMain"]
    assert tracks["volume"] == seen["track"]["mixer"]["volume"] == pytest.approx(0.7)


def test_clips(seen):
    assert seen["clips"] == {"length": 8, "copy": ["Riff", 16, 24], "timeline": ["Riff"]}
    assert seen["track"]["clip_slots"][0]["clip"]["name"] == "Riff"


def test_notes(seen):
    held = seen["track"]["clip_slots"][0]["clip"]["notes"]
    assert seen["notes"] == [[36, 0, 64], [43, 1, 100]]
    assert [[note["pitch"], note["start_time"], note["velocity"]] for note in held] == seen["notes"]


def test_devices(seen):
    devices = seen["devices"]
    assert devices["classes"] == ["Operator", "Eq8"]
    assert devices["gain"] == -3 and "range" in devices["outOfRange"]
    assert {"name": "1 Gain A", "value": -3} in seen["track"]["devices"][1]["parameters"]


def test_listeners(seen):
    assert seen["listeners"] == {"tempos": [96, 128], "playingSlot": 0, "isPlaying": True}
