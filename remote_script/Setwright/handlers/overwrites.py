"""Values that a batch wrote, and that someone changed while it waited for a later tick.

A read-back alone cannot tell those from writes that Live ignored or adjusted.
"""

from __future__ import annotations

from . import accessors, members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator, TypeVar

    from ..run import Run

    Step = dict[str, Any]
    Result = TypeVar("Result")


class Overwrites:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._has_written = self._has_paused = False
        self._of_this_tick: list[Step] = []
        #: By object: the `set` steps that Live showed at a pause.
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

    def before_writing(self, step: Step) -> None:
        """What this step does to the object's other members is the batch's own doing."""
        self._has_written = True
        self._of_this_tick += self._unchanged(self._shown.pop(step["on"], []))

    def after_setting(self, step: Step) -> None:
        self._of_this_tick.append(step)
        self._found = [each for each in self._found if each != [step["on"], step["path"]]]

    def add(self, on: str, path: list[Any]) -> None:
        self._found.append([on, path])

    def report(self) -> dict[str, object]:
        """Nothing if no one had the chance."""
        for steps in self._shown.values():
            self._unchanged(steps)
        return {"overwritten": self._found} if self._has_paused else {}

    def _pause(self) -> None:
        self._has_paused = self._has_written
        for step in filter(self._is_shown, self._of_this_tick):
            self._shown.setdefault(step["on"], []).append(step)
        self._of_this_tick = []

    def _unchanged(self, steps: list[Step]) -> list[Step]:
        unchanged = []
        for step in steps:
            if self._is_shown(step) is False:
                self.add(step["on"], step["path"])
            else:
                unchanged.append(step)
        return unchanged

    def _is_shown(self, step: Step) -> bool | None:
        try:
            value = accessors.read(self._run, self._run.handles.get(step["on"]), step)
        except Exception:
            return None
        return members.same(value, step["value"])
