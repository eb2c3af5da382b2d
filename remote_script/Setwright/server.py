"""The loopback server. Each request is a generator, advanced for a few milliseconds a tick."""

from __future__ import annotations

import collections
import hashlib
import json
import os
import socket
import time

import Live  # type: ignore[import-not-found]

from . import handlers, reloading
from .connection import Connection
from .run import MAX_ERROR_CHARS, Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Generator

SLICE_S = 0.005
GREETING_WAIT_S = 5.0
# While a request is at work, its sender hears something at least this often.
HEARTBEAT_S = 0.25
MAX_CONNECTIONS = 16
MAX_JOBS = 64
HANDLES_SWEPT_PER_TICK = 8


class Job:
    def __init__(self, connection: Connection, request: dict[str, Any], run: Run) -> None:
        self.connection = connection
        self.request_id = request.get("id")
        # A batch that has begun is finished and remembered, even with nobody listening.
        self.outlives_connection = request.get("op") == "batch"
        self.work: Generator[bool, None, str] = handlers.handle(run, request)


class Server:
    def __init__(self, run: Run, log: Callable[[str], None]) -> None:
        self._run = run
        self._log = log
        self._token = os.urandom(24).hex()
        self._connections: list[Connection] = []
        self._jobs: collections.deque[Job] = collections.deque()
        self._listener = _listen()

    def describe(self) -> dict[str, object]:
        return dict(self._identity(), port=self._listener.getsockname()[1], token=self._token)

    def tick(self) -> None:
        deadline = time.perf_counter() + SLICE_S
        self._accept()
        for connection in self._connections:
            self._take_requests(connection)
        self._work(deadline)
        now = time.monotonic()
        for job in self._jobs:
            if now - job.connection.last_sent_at > HEARTBEAT_S:
                job.connection.send('{"working":true}')
        for connection in self._connections:
            connection.flush()
            if not connection.is_trusted and now - connection.opened_at > GREETING_WAIT_S:
                connection.close()
        self._connections = [each for each in self._connections if each.is_open]
        self._run.handles.sweep(HANDLES_SWEPT_PER_TICK)

    def close(self) -> None:
        self._listener.close()
        for connection in self._connections:
            connection.close()
        while self._jobs:
            self._jobs.pop().work.close()

    def _identity(self) -> dict[str, object]:
        app = Live.Application.get_application()
        return {
            "protocol": handlers.PROTOCOL,
            "script": reloading.loaded_digest(),
            "live": [app.get_major_version(), app.get_minor_version(), app.get_bugfix_version()],
            "run": self._run.id,
            "simulated": os.environ.get("SETWRIGHT_STANDIN") == "1",
        }

    def _accept(self) -> None:
        for _ in range(MAX_CONNECTIONS):
            try:
                connection = Connection(self._listener.accept()[0])
            except OSError:
                return
            self._connections.append(connection)
            # Idle strangers must not be able to keep the engine out.
            still_open = [each for each in self._connections if each.is_open]
            if len(still_open) > MAX_CONNECTIONS:
                next(each for each in still_open if not each.is_trusted).close()

    def _take_requests(self, connection: Connection) -> None:
        connection.receive()
        while len(self._jobs) < MAX_JOBS:
            request = connection.next_message()
            if request is None:
                return
            if not connection.is_trusted and not self._has_token(request):
                connection.close()
                return
            connection.is_trusted = True
            if request.get("op") in ("hello", "reload"):
                self._identify(connection, request)
            elif request.get("op") == "surface":
                # A fader does not wait behind an agent's long read.
                self._jobs.appendleft(Job(connection, request, self._run))
            else:
                self._jobs.append(Job(connection, request, self._run))

    def _has_token(self, request: dict[str, Any]) -> bool:
        def digest(value: object) -> bytes:
            # Comparing digests keeps the time taken from telling how much of a guess was right.
            return hashlib.sha256(json.dumps(value).encode()).digest()

        return request.get("op") == "hello" and digest(request.get("token")) == digest(self._token)

    def _identify(self, connection: Connection, request: dict[str, Any]) -> None:
        try:
            if request["op"] == "reload":
                reloading.reload_handlers()
            _reply(connection, request.get("id"), "ok", json.dumps(self._identity()))
        except Exception as error:
            self._fail(connection, request.get("id"), error)

    def _work(self, deadline: float) -> None:
        """Shares the slice between jobs. One that yields True is waiting for a later tick."""
        for _ in range(len(self._jobs)):
            job = self._jobs.popleft()
            if not job.connection.is_open and not job.outlives_connection:
                job.work.close()
                continue
            try:
                while not next(job.work) and time.perf_counter() < deadline:
                    pass
                self._jobs.append(job)
            except StopIteration as finished:
                _reply(job.connection, job.request_id, "ok", finished.value)
            except Exception as error:
                self._fail(job.connection, job.request_id, error)
            if time.perf_counter() >= deadline:
                break

    def _fail(self, connection: Connection, request_id: object, error: Exception) -> None:
        message = f"{type(error).__name__}: {error}"[:MAX_ERROR_CHARS]
        self._log(message)
        _reply(connection, request_id, "error", json.dumps(message))


def _reply(connection: Connection, request_id: object, kind: str, text: str) -> None:
    connection.send(f'{{"id":{json.dumps(request_id)},"{kind}":{text}}}')


def _listen() -> socket.socket:
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM)
    try:
        # Without this, Windows lets a second process bind the same port.
        exclusive = getattr(socket, "SO_EXCLUSIVEADDRUSE", None)
        if exclusive is not None:
            listener.setsockopt(socket.SOL_SOCKET, exclusive, 1)
        listener.bind(("127.0.0.1", 0))
        listener.listen(MAX_CONNECTIONS)
        listener.setblocking(False)
    except OSError:
        listener.close()
        raise
    return listener
