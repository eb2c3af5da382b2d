"""What lasts as long as one open set: ids for Live's objects, and the results of batches.

It outlives the engine and a reload of the handlers, which is what lets a change be reverted, or
an unanswered one be settled, after a restart.
"""

from __future__ import annotations

import collections
import os

import Live  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

REMEMBERED_BATCHES = 4096
REMEMBERED_READ_BACKS = 8
REMEMBERED_RUNS = 4
MAX_ERROR_CHARS = 800

# By run, oldest first. Live keeps its Python when it opens another set, and this with it.
RESULTS: collections.OrderedDict[str, Results] = collections.OrderedDict()


class Run:
    def __init__(self, song: Any, say: Callable[[str], None]) -> None:
        self.id = os.urandom(8).hex()
        self.song = song
        self.handles = Handles(song)
        self.results = RESULTS[self.id] = Results()
        if len(RESULTS) > REMEMBERED_RUNS:
            RESULTS.popitem(last=False)
        self.ledger = Ledger()
        # Shows a line in Live's status bar.
        self.say = say


class Gone(LookupError):
    """The id names nothing in this set, or something that was deleted."""


class Handles:
    """Objects are held, not just their pointers: Live reuses a pointer after a deletion."""

    def __init__(self, song: Any) -> None:
        # Ids from another run must not name anything in this one.
        self._tag = "".join("bcdfghjkmnpqrstvwxz"[byte % 19] for byte in os.urandom(3))
        self._issued = 0
        self._objects: dict[str, tuple[Any, int]] = {}
        self._ids: dict[int, str] = {}
        self._unswept: list[str] = []
        self.bind("song", song)
        self.bind("app", Live.Application.get_application())

    def id_of(self, thing: Any) -> str:
        known = self._ids.get(thing._live_ptr)
        if known is not None and self._objects[known][0] == thing:
            return known
        self._issued += 1
        issued = f"{self._tag}{self._issued}"
        self.bind(issued, thing)
        return issued

    def bind(self, name: str, thing: Any) -> None:
        """Gives an object this id, in place of any that it had."""
        pointer = thing._live_ptr
        self._forget(name)
        self._forget(self._ids.get(pointer, ""))
        self._objects[name] = (thing, pointer)
        self._ids[pointer] = name

    def find(self, name: str) -> Any:
        """The object, or None."""
        thing = self._objects.get(name, (None, 0))[0]
        # A deleted object equals None without being None.
        return None if thing == None else thing  # noqa: E711

    def get(self, name: str) -> Any:
        thing = self.find(name)
        if thing is None:
            raise Gone(f"@{name} is no longer in the set")
        return thing

    def sweep(self, count: int) -> None:
        """Lets go of deleted objects, a few at a time."""
        if not self._unswept:
            self._unswept = list(self._objects)
        for name in self._unswept[-count:]:
            if self.find(name) is None:
                self._forget(name)
        del self._unswept[-count:]

    def _forget(self, name: str) -> None:
        if name in self._objects:
            del self._ids[self._objects.pop(name)[1]]


class Results:
    """What became of each batch, so that an engine that heard nothing can ask."""

    def __init__(self) -> None:
        self._verdicts: collections.OrderedDict[str, dict[str, object]] = collections.OrderedDict()
        self._read_backs: collections.OrderedDict[str, str] = collections.OrderedDict()

    def get(self, batch: str) -> tuple[dict[str, object] | None, str | None]:
        return self._verdicts.get(batch), self._read_backs.get(batch)

    def put(self, batch: str, verdict: dict[str, object], read_back: str | None = None) -> None:
        self._verdicts[batch] = verdict
        if len(self._verdicts) > REMEMBERED_BATCHES:
            self._verdicts.popitem(last=False)
        if read_back is not None:
            self._read_backs[batch] = read_back
            if len(self._read_backs) > REMEMBERED_READ_BACKS:
                self._read_backs.popitem(last=False)


class Ledger:
    """What surfaces did that the journal may lack; `handlers/ledger.py` keeps it."""

    def __init__(self) -> None:
        self.revision = 0
        self.entries: collections.OrderedDict[int, dict[str, Any]] = collections.OrderedDict()
        # For each member that was just written, its entry.
        self.latest: dict[tuple[int, str], dict[str, Any]] = {}
        self.text = 0
