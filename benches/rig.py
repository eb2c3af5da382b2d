"""The processes under measurement: an MCP server on stdio, and a stand-in Live with its engine."""

from __future__ import annotations

import contextlib
import json
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Sequence

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("SETWRIGHT_SHARED", ROOT.parent / "shared"))
SETS = SHARED / "files" / "sets"
NO_SETS = "needs the real sets in $SETWRIGHT_SHARED"


class Process:
    """A child that speaks in lines, and ends when its input closes."""

    def __init__(self, command: Sequence[object], env: dict[str, str]) -> None:
        self._child = subprocess.Popen(
            [str(word) for word in command],
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.pid = self._child.pid

    def send(self, line: str) -> None:
        assert self._child.stdin
        self._child.stdin.write(line + "\n")
        self._child.stdin.flush()

    def receive(self) -> str:
        assert self._child.stdout
        line = self._child.stdout.readline()
        if not line:
            raise RuntimeError(f"{self._child.args!r} ended early")
        return line

    def close(self) -> None:
        try:
            self._child.communicate(timeout=30)
        finally:
            self._child.kill()


class Mcp(Process):
    """The least client that will do, so that the time measured is the server's."""

    _requests = 0

    def initialize(self) -> None:
        client = {"name": "benches", "version": "1"}
        greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.request("initialize", greeting)
        self.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))

    def request(self, method: str, params: dict[str, Any]) -> Any:
        self._requests += 1
        message = {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        self.send(json.dumps(message))
        while True:
            reply = json.loads(self.receive())
            if "error" in reply:
                raise RuntimeError(f"{method}: {reply['error']}")
            if reply.get("id") == self._requests:
                return reply["result"]

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text: str = result["content"][0]["text"]
        if result.get("isError"):
            raise RuntimeError(f"{tool}: {text}")
        return text

    def engine_pid(self) -> int:
        return int(re.findall(r"engine_pid=(\d+)", self.call("get_status", {}))[0])


class Live(Process):
    def run(self, line: str) -> Any:
        """Runs a line on the stand-in's console."""
        self.send(line)
        answer = json.loads(self.receive())
        if "error" in answer:
            raise RuntimeError(f"{line[:100]}: {answer['error']}")
        return answer["value"]

    def load(self, name: str) -> None:
        """Defines there what a file of this folder defines."""
        self.run(f"exec({Path(__file__).with_name(name).read_text(encoding='utf-8')!r})")


class Studio(NamedTuple):
    live: Live
    mcp: Mcp
    env: dict[str, str]


@contextlib.contextmanager
def scratch_home(binary: Path) -> Iterator[dict[str, str]]:
    """The environment for a home of its own, whose engine is stopped at the end."""
    with tempfile.TemporaryDirectory(prefix="setwright-bench-") as home:
        env = dict(os.environ, SETWRIGHT_HOME=home)
        try:
            yield env
        finally:
            subprocess.run([str(binary), "stop"], env=env, stdout=subprocess.DEVNULL)


@contextlib.contextmanager
def studio(binary: Path, *set_file: Path) -> Iterator[Studio]:
    with scratch_home(binary) as env:
        with contextlib.closing(Live([binary, "standin", *set_file], env)) as live:
            live.receive()
            live.load("on_console.py")
            with contextlib.closing(Mcp([binary, "mcp"], env)) as mcp:
                mcp.initialize()
                yield Studio(live, mcp, env)


@contextlib.contextmanager
def surface(binary: Path, session: Studio) -> Iterator[socket.socket]:
    """Connected to an OSC front of its own."""
    command = [str(binary), "osc", "--port", "0", "--reply-port", "source"]
    with subprocess.Popen(command, env=session.env, stderr=subprocess.PIPE, text=True) as front:
        try:
            assert front.stderr
            port = int(front.stderr.readline().split(";")[0].rsplit(":", 1)[1])
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
                udp.connect(("127.0.0.1", port))
                yield udp
        finally:
            front.terminate()
