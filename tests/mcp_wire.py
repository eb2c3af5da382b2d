"""An MCP client that is no more than JSON-RPC lines, so that it can send what an SDK would not."""

import itertools
import json
import queue
import re
import subprocess
import threading

from harness import BINARY
from live_wire import PATIENCE_S

VERSION = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
STATELESS = {VERSION: "2026-07-28", CAPABILITIES: {}}


class Mcp:
    def __init__(self, env, *arguments):
        self.process = subprocess.Popen(
            [BINARY, "mcp", *map(str, arguments)],
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # SIGXFSZ stays ignored, so that a write past a limit fails as on a full disk.
            restore_signals=False,
        )
        #: Every message so far, in order.
        self.heard = []
        self._ids = itertools.count(1)
        self._lines = queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(b"")

    def write(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def request(self, method, **params):
        return {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}

    def notify(self, method, **params):
        self.write({"jsonrpc": "2.0", "method": f"notifications/{method}", "params": params})

    def start(self, method, **params):
        request = self.request(method, **params)
        self.write(request)
        return request["id"]

    def start_call(self, tool, **arguments):
        return self.start("tools/call", name=tool, arguments=arguments)

    def hear(self, matches, patience_s=PATIENCE_S):
        while not any(map(matches, self.heard)):
            line = self._lines.get(timeout=patience_s)
            assert line, "the server ended"
            self.heard.append(json.loads(line))
        return next(filter(matches, self.heard))

    def reply(self, request_id):
        return self.hear(lambda each: isinstance(each, dict) and each.get("id") == request_id)

    def ask(self, method, **params):
        return self.reply(self.start(method, **params))

    def initialize(self, revision="2025-06-18"):
        client = {"name": "test", "version": "1"}
        reply = self.ask("initialize", protocolVersion=revision, capabilities={}, clientInfo=client)
        self.notify("initialized")
        return reply["result"]

    def call(self, tool, **arguments):
        return self.reply(self.start_call(tool, **arguments))["result"]

    def text(self, tool, **arguments):
        return text_of(self.call(tool, **arguments))

    def pages(self, tool, **arguments):
        """Each page's text, having checked its size and taken off the line with the cursor."""
        pages = []
        while True:
            result = self.call(tool, **arguments)
            text = text_of(result)
            assert not result["isError"], text
            assert len(text.encode()) < 8000 and text.count("\n") < 256
            more = re.search(r"\n.*continue with (\w+) cursor=(\S+)$", text)
            if not more:
                return [*pages, text]
            pages.append(text[: more.start()])
            tool, arguments = more[1], {"cursor": more[2]}

    def close(self):
        """Closes its input, and returns its exit status once all that it said is in `heard`."""
        self.process.stdin.close()
        try:
            status = self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()
        self._reader.join(PATIENCE_S)
        self.process.stdout.close()
        while not self._lines.empty():
            line = self._lines.get()
            self.heard += [json.loads(line)] if line else []
        return status


def text_of(result):
    (block,) = result["content"]
    assert block["type"] == "text" and "structuredContent" not in result
    return block["text"]
