"""Values and notes that a batch wrote, and that someone changed while it waited for a later tick.

A read-back alone cannot tell those from writes that Live ignored or adjusted.
"""

from __future__ import annotations

from . import accessors, members, notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator, TypeVar

    from ..run import Run

    Step = dict[str, Any]
    Result = TypeVar("Result")

# The path that stands for a clip's notes.
NOTES = ["notes"]
# More are only counted, since comparing them would hold Live's thread.
MOST_COMPARED = 128


class Overwrites:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._of_this_tick: list[Step] = []
        #: By object: each member that was written, with the `value` that Live showed at a pause.
        self._shown: dict[str, list[Step]] = {}
        self._found: list[list[Any]] = []

    def watch(self, work: Generator[bool, None, Result]) -> Generator[bool, None, Result]:
        try:
            while True:
                is_waiting = next(work)
                self._pause()
                yield is_waiting
        except StopIteration as finished:
            result: Result = finished.value
            return result
        finally:
            work.close()

    def before(self, step: Step) -> None:
        """Whatever a step does to its object is the batch's own doing."""
        for name in (step["on"], step.get("bind", "")):
            self._of_this_tick += self._unchanged(self._shown.pop(name, []))

    def after(self, step: Step) -> None:
        if step["do"] == "set":
            self._of_this_tick.append(step)
            self._found = [each for each in self._found if each != [step["on"], step["path"]]]
        elif step["do"] == "notes" or "bind" in step:
            self._of_this_tick.append({"on": step.get("bind", step["on"]), "path": NOTES})

    def add(self, on: str, path: list[Any]) -> None:
        self._found.append([on, path])

    def report(self) -> dict[str, object]:
        for steps in self._shown.values():
            self._unchanged(steps)
        return {"overwritten": self._found} if self._found else {}

    def _pause(self) -> None:
        last = {(step["on"], str(step["path"])): step for step in self._of_this_tick}
        self._of_this_tick = []
        for step in last.values():
            value = self._read(step)
            if value is not None and (step["path"] == NOTES or members.same(value, step["value"])):
                self._shown.setdefault(step["on"], []).append(dict(step, value=value))

    def _unchanged(self, steps: list[Step]) -> list[Step]:
        unchanged = []
        for step in steps:
            value = self._read(step)
            if value is None or members.same(value, step["value"]):
                unchanged.append(step)
            else:
                self.add(step["on"], step["path"])
        return unchanged

    def _read(self, step: Step) -> Any:
        """Nothing if the object is gone, or has no such member."""
        try:
            thing = self._run.handles.get(step["on"])
            if step["path"] != NOTES:
                return accessors.read(self._run, thing, step)
            count = len(thing.get_all_notes_extended())
            return count if count > MOST_COMPARED else notes.rows(thing)
        except Exception:
            return None
