"""Drives the built binary and a stand-in Live in a scratch home."""

import array
import contextlib
import json
import math
import os
import subprocess
import sys
import time
import wave
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("SETWRIGHT_SHARED", ROOT.parent / "shared"))
# Repeats the slowest tests on more versions, sets and starting points than CI has time for.
IS_THOROUGH = os.environ.get("SETWRIGHT_THOROUGH") == "1"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
BINARY = os.environ.get("SETWRIGHT_BINARY", str(TARGET / "debug" / "setwright"))
# From its sources, with their bytecode kept aside, the stand-in starts in a third of the time.
STANDIN = ROOT / "remote_script" / "standin" / "__main__.py"
KEEPING_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(TARGET / "pycache")}


def differences(a, b, path=""):
    """Where two states differ, briefly."""
    if isinstance(a, dict) and isinstance(b, dict):
        keys = sorted({*a, *b})
        return [d for key in keys for d in differences(a.get(key), b.get(key), f"{path}.{key}")]
    if isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        return [d for i, pair in enumerate(zip(a, b)) for d in differences(*pair, f"{path}[{i}]")]
    return [] if a == b else [f"{path}: {a!r:.300} became {b!r:.300}"]


class ConsoleError(Exception):
    pass


class Live:
    """The stand-in. Calling it runs a line on its console, as the producer."""

    def __init__(self, env, *arguments):
        self.process = subprocess.Popen(
            [sys.executable, STANDIN, *map(str, arguments)],
            env=env if "--script" in arguments else dict(env, **KEEPING_BYTECODE),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        assert self.process.stdout.readline().strip() == "ready"

    def __call__(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        answer = json.loads(self.process.stdout.readline())
        if "error" in answer:
            raise ConsoleError(f"{line}: {answer['error']}")
        return answer["value"]

    def run(self, source):
        """Runs several lines."""
        self(f"exec({source!r})")

    def wait_for(self, condition):
        give_up = time.monotonic() + 20
        while not self(condition):
            assert time.monotonic() < give_up, condition
            time.sleep(0.02)

    def once(self, condition, edit):
        """The producer makes the edit in the first tick in which the condition holds."""
        self.run(
            "def edit():\n"
            f"    if timer.running and {condition}:\n"
            f"        {edit}\n"
            "        timer.stop()\n"
            "timer = Live.Base.Timer(callback=edit, interval=10, repeat=True, start=True)\n"
        )

    def state(self):
        return self("standin.state()")

    def close(self):
        self.process.stdin.close()
        self.process.wait(30)
        self.process.stdout.close()


class Studio:
    """One home, with its engine and the stand-ins started in it."""

    def __init__(self, home):
        self.home = Path(home)
        self.env = dict(os.environ, SETWRIGHT_HOME=str(home))
        self.lives = []

    def start_live(self, set_file=None, version=None, script=None):
        arguments = [set_file] if set_file else []
        arguments += ["--live", version] if version else []
        arguments += ["--script", script] if script else []
        self.lives.append(Live(self.env, *arguments))
        return self.lives[-1]

    def cli(self, *arguments, stdin=None):
        return subprocess.run(
            [BINARY, *map(str, arguments)],
            env=self.env,
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def call(self, tool, **arguments):
        """The typed result."""
        done = self.cli("--json", "call", tool, "-", stdin=json.dumps(arguments))
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def text(self, tool, **arguments):
        """The text that a model would read."""
        return self.cli("call", tool, "-", stdin=json.dumps(arguments)).stdout

    def apply(self, tool, confirm=False, **arguments):
        """A write that must be applied, after confirming it if `confirm` allows."""
        result = self.call(tool, apply=True, **arguments)
        if confirm and result["outcome"]["code"] == "NEEDS_CONFIRMATION":
            result = self.call("apply_plan", plan=result["plan"])
        assert result["outcome"]["kind"] == "applied", json.dumps(result, indent=1)
        return result

    def set(self, target, name, value):
        return self.apply("set_values", changes=[{"target": target, "name": name, "value": value}])

    def revert(self, result):
        return self.apply("revert_change", change=result["change"])

    @contextlib.contextmanager
    def reverting(self, tool, confirm=False, **arguments):
        """A write that changes the set, and whose revert afterwards leaves no trace of it."""
        live = self.lives[-1]
        before = live.state()
        done = self.apply(tool, confirm, **arguments)
        assert live.state() != before
        yield done
        assert self.apply("revert_change", True, change=done["change"])["conflicts"] == []
        assert differences(before, live.state()) == []

    def close(self):
        self.cli("stop")
        for live in self.lives:
            if live.process.poll() is None:
                live.close()


def refusal(result):
    """The code of a result that must be a refusal."""
    assert result["outcome"]["kind"] == "refused", json.dumps(result, indent=1)
    return result["outcome"]["code"]


def step(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def write_wav(path, seconds=0.2, hertz=220):
    """A decaying tone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    frames, rate = int(seconds * 8000), 8000
    tone = (math.sin(n / rate * hertz * math.tau) * (1 - n / frames) for n in range(frames))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(array.array("h", (int(each * 20000) for each in tone)).tobytes())
    return str(path)


def change(target, name, value=None, **more):
    return dict(target=target, name=name, value=value, **more)


def lacking(what):
    """Skips the test, except in CI, which installs everything."""
    import pytest  # The benchmarks use this module without it.

    give_up = pytest.fail if os.environ.get("SETWRIGHT_REQUIRE_ALL") == "1" else pytest.skip
    give_up(f"needs {what}")
