"""What goes wrong. Actors panic throughout, by `SETWRIGHT_PANIC_EVERY`."""

import collections
import contextlib
import os
import resource
import signal
import time
from pathlib import Path

DAMAGE = [
    lambda data: None,
    lambda data: data[: len(data) // 2],
    lambda data: data[:512].ljust(len(data), b"\xa5"),
    lambda data: b"\xa5" * len(data),
]
UNLIMITED = resource.RLIM_INFINITY


class Mishaps:
    #: Each comes once before any comes again.
    KINDS = (
        "engine_killed",
        "reply_lost",
        "connection_cut",
        "live_stalls",
        "write_ignored",
        "write_raises",
        "another_set_opened",
        "disk_full",
        "journal_damaged_and_put_back",
        "other_store_damaged",
    )

    def __init__(self, studio, live, random):
        self.studio, self.live, self.random = studio, live, random
        self.counts, self._deck = collections.Counter(), []

    def play(self, hands, clients, is_over):
        self.hands, self.clients = hands, clients
        while not is_over.wait(self.random.uniform(0.2, 1.2)):
            self._deck = self._deck or self.random.sample(self.KINDS, len(self.KINDS))
            self.strike(self._deck.pop())

    def strike(self, kind):
        getattr(self, kind)()
        self.counts[kind] += 1

    def engine_killed(self):
        self.hands.lose_the_engine()
        self._signal(signal.SIGKILL)

    def reply_lost(self):
        self.live("standin.drop_reply()")

    def connection_cut(self):
        self.live("standin.drop_reply(close=True)")

    def live_stalls(self):
        # The engine asks after a batch at 2 s, and gives up at 6 s.
        seconds = self.random.choice([0.2, 0.2, 0.5, 0.5, 1, 2.3, 2.3, 6.5])
        self.live(f"standin.stall({seconds}, after_write={self.random.random() < 0.7})")

    def write_ignored(self):
        self.live(f"standin.ignore_write({self._which_writes()})")

    def write_raises(self):
        self.live(f"standin.raise_on_write({self._which_writes()})")

    def another_set_opened(self):
        self.live("producer.open_another()")

    def disk_full(self):
        """No file takes a byte beyond a limit, which may fall in the middle of a write."""
        log = self.studio.home / "events.jsonl"
        room = self.random.choice([0, log.stat().st_size + 3000 if log.exists() else 0, 1 << 17])
        self._limit_files(room)
        time.sleep(self.random.uniform(0.1, 0.6))
        self._limit_files(UNLIMITED)

    def journal_damaged_and_put_back(self):
        journal = self.studio.home / "journal.redb"
        starters = [*self.clients, self.hands.front.process.pid]
        for pid in starters:
            os.kill(pid, signal.SIGSTOP)
        self.engine_killed()
        while self._engines():
            self.engine_killed()
        whole = journal.read_bytes()
        self._damage(journal)
        for pid in starters:
            os.kill(pid, signal.SIGCONT)
        time.sleep(self.random.uniform(0.3, 0.8))
        backup = journal.with_suffix(".backup")
        backup.write_bytes(whole)
        backup.replace(journal)

    def journal_lost(self):
        """Under a running engine, and for good."""
        self._damage(self.studio.home / "journal.redb")

    def other_store_damaged(self):
        stores = [self.studio.home / it for it in ("memory.json", "atlas.redb", "archive.redb")]
        with contextlib.suppress(FileNotFoundError):
            self._damage(self.random.choice([it for it in stores if it.exists()] or stores))

    def _which_writes(self):
        return f"count={self.random.choice([1, 1, 3])}, skip={self.random.randrange(4)}"

    def _damage(self, path):
        damaged = self.random.choice(DAMAGE)(path.read_bytes())
        path.unlink() if damaged is None else path.write_bytes(damaged)

    def _limit_files(self, size):
        # An engine inherits the limit of the client that starts it.
        for pid in [*self.clients, self.hands.front.process.pid]:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, UNLIMITED))
        for pid in self._engines():
            with contextlib.suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, UNLIMITED))

    def _signal(self, number):
        for pid in self._engines():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def _engines(self):
        """Only an engine has this scratch home as its working folder."""
        found, home = [], str(self.studio.home.resolve())
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(process / "cwd") == home:
                    found.append(int(process.name))
        return found
