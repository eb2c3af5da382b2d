"""Batches: steps that run in one tick, at most once, with the result remembered by id.

A step has `do`, the object it is `on`, and a `path`:

- `check`: the member `equals` a value, or is `unlike` one, or the batch stops;
- `gone`: the object was deleted, or the batch stops;
- `wait`: the same, but it may take some ticks to become so;
- `twin`: the clip is `like` another, or the batch stops;
- `vacant`: no clip lies `at` a time for so many `beats`, or as long as one `like` it;
- `set` a `value`; `call` with `args`; `get`; `find` an `item` in the Browser, for later `args`;
- `notes`, `envelope` and `fit` edit a clip; `values` and `dial` set a new device's parameters;
- `bar` waits for the next bar line, and `glide` moves its `rows` of parameters over some ticks.

`bind` gives an id to the object that a step returns, or to the one that it adds to the list at
`new_in`; with `report`, what a call returns is in the result. An `optional` step may fail. The
batch's `tidy` steps put back the playhead and the selection: they run after any write, whether or
not it went well.
"""

from __future__ import annotations

import json
import time

from ..run import MAX_ERROR_CHARS, RESULTS
from . import (
    accessors,
    browser,
    clips,
    envelopes,
    glides,
    inspecting,
    members,
    notes,
    parameters,
    reading,
)
from .overwrites import Overwrites

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator

    from ..run import Results, Run

WAIT_S = 1.0
PROMPT_PAUSES = 400
WRITING_STEPS = ("set", "call", "notes", "envelope", "fit", "values", "dial", "glide")
# Without the first (Live 12.4), parameter writes become an undo step of their own.
END_UNDO_STEP = [
    {"do": "call", "on": "song", "path": [name]}
    for name in ("sync_parameter_changes", "end_undo_step")
]


def run_batch(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    batch = request["batch"]
    if run.results.get(batch)[0] is not None:
        return _remembered(run.results, batch)
    # The engine has by then told its caller that it gave up; starting late would be a surprise.
    if request["run"] != run.id or time.time() > request["deadline"]:
        run.results.put(batch, {"status": "never"})
        return _remembered(run.results, batch)
    run.results.put(batch, {"status": "running"})
    overwrites = Overwrites(run)
    verdict = yield from overwrites.watch(_Batch(run, overwrites).run_steps(request))
    read_back = None
    try:
        if verdict["status"] != "stale" and "read" in request:
            read = {"shapes": request.get("shapes"), **request["read"]}
            read_back = yield from overwrites.watch(_promptly(reading.read(run, read)))
    finally:
        run.results.put(batch, {**verdict, **overwrites.report()}, read_back)
    return _remembered(run.results, batch)


def _promptly(work: Generator[bool, None, str]) -> Generator[bool, None, str]:
    """Starts in the tick of the write, so that no edit of the producer's comes between the two."""
    try:
        for _ in range(PROMPT_PAUSES):
            if next(work):
                yield True
    except StopIteration as finished:
        return str(finished.value)
    return (yield from work)


def result(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    """What became of a batch. One that has not arrived is barred, so `never` stays true."""
    results = RESULTS.get(request.get("run", run.id))
    if results is None:
        return '{"status":"forgotten"}'
    if results.get(request["batch"])[0] is None:
        results.put(request["batch"], {"status": "never"})
    yield False
    return _remembered(results, request["batch"])


def _remembered(results: Results, batch: str) -> str:
    verdict, read_back = results.get(batch)
    return f'{json.dumps(verdict)[:-1]},"read":{read_back or "null"}}}'


class _Batch:
    def __init__(self, run: Run, overwrites: Overwrites) -> None:
        self._run = run
        self._overwrites = overwrites
        self._walker: browser.Walker | None = None
        self._items: dict[str, Any] = {}
        self._returned: list[Any] = []

    def run_steps(self, request: dict[str, Any]) -> Generator[bool, None, dict[str, object]]:
        as_undo_step = request.get("undo_step", False)
        has_written = False
        index = 0
        try:
            tidy = [*request.get("tidy", ()), *(END_UNDO_STEP if as_undo_step else ())]
            for index, step in enumerate(request["steps"]):  # noqa: B007 (used on failure)
                if step["do"] in WRITING_STEPS and not has_written:
                    if as_undo_step:
                        self._run.song.begin_undo_step()
                    has_written = True
                self._overwrites.before(step)
                try:
                    yield from self._do(step)
                    self._overwrites.after(step)
                except Exception:
                    if not step.get("optional"):
                        raise
            return {"status": "done", **({"returned": self._returned} if self._returned else {})}
        except Exception as error:
            status, cause = "failed" if has_written else "stale", f"{type(error).__name__}: {error}"
            return {"status": status, "step": index, "error": cause[:MAX_ERROR_CHARS]}
        finally:
            if has_written:
                self._tidy(tidy)

    def _tidy(self, steps: list[dict[str, Any]]) -> None:
        for step in steps:
            try:
                next(self._do(step), None)
            except Exception:
                continue

    def _do(self, step: dict[str, Any]) -> Generator[bool, None, None]:
        run, kind = self._run, step["do"]
        if kind == "gone":
            if run.handles.find(step["on"]) is not None:
                raise AssertionError("it was not deleted")
            return
        target = run.handles.get(step["on"])
        if kind == "check":
            if not _holds(run, step):
                raise AssertionError("it is not as expected")
        elif kind == "twin":
            if not clips.are_twins(target, run.handles.get(step["like"])):
                raise AssertionError("the duplicate differs from the original")
        elif kind == "vacant":
            like = run.handles.get(step["like"]) if "like" in step else None
            beats = step["beats"] if like is None else like.end_time - like.start_time
            if not clips.is_vacant(target, step["at"], beats):
                raise AssertionError("a clip is in the way")
        elif kind == "wait":
            yield from _wait(run, step)
        elif kind == "set":
            yield from accessors.write(run, target, step)
        elif kind == "get":
            run.handles.bind(step["bind"], members.follow(run, target, step["path"]))
        elif kind == "call":
            self._call(target, step)
        elif kind == "find":
            self._walker = self._walker or browser.Walker(run)
            self._items[str(step["item"])] = yield from browser.find(self._walker, step["item"])
        elif kind == "notes":
            notes.edit(target, step)
        elif kind == "envelope":
            envelopes.write(run, target, step)
        elif kind == "fit":
            clips.fit(target, step)
        elif kind == "values":
            parameters.restore(target, step["rows"])
        elif kind == "dial":
            yield from parameters.dial(target, step)
        elif kind == "bar":
            yield from glides.next_bar(target)
        elif kind == "glide":
            for taken in (yield from glides.glide(run, step["rows"])):
                self._overwrites.add(taken["id"], [*taken["path"], "value"])
        else:
            raise ValueError(f"unknown step {kind!r}")

    def _argument(self, value: Any) -> Any:
        if isinstance(value, dict) and "item" in value:
            return self._items[str(value["item"])]
        if value == {"file": "silence"}:
            return clips.silence()
        return members.argument(self._run, value)

    def _call(self, target: Any, step: dict[str, Any]) -> None:
        run = self._run

        def listed() -> list[Any]:
            return list(members.argument(run, step["new_in"])) if "new_in" in step else []

        earlier = {run.handles.id_of(each) for each in listed()}
        arguments = [self._argument(each) for each in step.get("args", ())]
        returned = members.follow(run, target, step["path"])(*arguments)
        if step.get("report") and returned is not None:
            self._returned.append(inspecting.describe(run, returned))
        if "bind" not in step:
            return
        if "new_in" in step:
            new = (each for each in listed() if run.handles.id_of(each) not in earlier)
            returned = next(new, None)
        if returned is None:
            raise RuntimeError(f"{step['path'][-1]} made nothing")
        run.handles.bind(step["bind"], returned)


def _wait(run: Run, step: dict[str, Any]) -> Generator[bool, None, None]:
    give_up = time.monotonic() + WAIT_S
    while not _holds(run, step):
        if time.monotonic() > give_up:
            raise TimeoutError(f"{step['path'][-1]} did not become {step['equals']}")
        yield True


def _holds(run: Run, step: dict[str, Any]) -> bool:
    thing = run.handles.get(step["on"])
    if step.get("as") == "notes":
        return members.same(notes.rows(members.follow(run, thing, step["path"])), step["equals"])
    if "each" in step:
        elements = members.follow(run, thing, step["path"])
        found = [accessors.read(run, element, {"path": step["each"]}) for element in elements]
    else:
        found = accessors.read(run, thing, step)
    if step.get("as") == "sorted":
        found = sorted(found)
    if "unlike" in step:
        return bool(found != step["unlike"])
    return members.same(found, step["equals"])
