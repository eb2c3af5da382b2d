"""A surface's steps. They run at once and in order, and one that fails spoils no other.

A step has `do`, and a `path` from the song or from what it is `on`:

- `get` answers `queries`;
- `set` a `value`: `how` may say that it is a `unit` from 0 to 1, a `toggle` or a `step`, each
  between `ends`. With `is_kept` it goes into the ledger;
- `choose` a `value` from a `menu`; `call` with `args`; `notes` to `add`; `say` a `value`;
- `filter` mutes the clips whose names end in notes outside `args`.

With `witness`, the set is read before and after it, for the ledger; in that read, any id under
`within` stands for the object that the step is `about`.
"""

from __future__ import annotations

import json
import re

import Live  # type: ignore[import-not-found]

from . import accessors, ledger, members, queries, reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator

    from ..run import Run

WATCHES_PER_PAUSE = 32
_NOTES_IN_A_NAME = re.compile(r"[_-]((?:[A-G][#b]?\d?-?)+)$")


def serve(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    done = []
    for step in request["steps"]:
        try:
            done.append({"ok": (yield from _witnessed(run, step, request.get("shapes")))})
        except Exception as error:
            is_index = isinstance(error, IndexError)
            done.append({"error": "Index out of range" if is_index else str(error)[:300]})
        yield False
    watched = []
    for count, query in enumerate(request["watch"], 1):
        try:
            watched.append(queries.ask(run, query))
        except Exception:
            watched.append(None)
        if count % WATCHES_PER_PAUSE == 0:
            yield False
    state = {"revision": run.ledger.revision, "tracks": len(run.song.tracks)}
    return json.dumps(dict(state, done=done, watched=watched))


def _witnessed(run: Run, step: dict[str, Any], shapes: Any) -> Generator[bool, None, Any]:
    if "witness" not in step:
        return (yield from _do(run, step))
    read = dict(step["witness"], shapes=shapes)
    about = run.handles.id_of(queries.reach(run, run.song, step.get("about", [])))
    for pick in read["picks"].values():
        pick["within"] = [about for _ in pick.get("within", ())]
    before = yield from reading.read(run, read)
    try:
        return (yield from _do(run, step))
    finally:
        ledger.witness(run, step["what"], before, (yield from reading.read(run, read)))


def _do(run: Run, step: dict[str, Any]) -> Generator[bool, None, Any]:
    kind, start, path = step["do"], run.handles.get(step.get("on", "song")), step.get("path", [])
    if kind == "get":
        return [queries.ask(run, query) for query in step["queries"]]
    holder = queries.reach(run, start, path[:-1])
    if kind == "set":
        value = _fitted(run, holder, members.public(holder, path[-1]), step)
        if step.get("is_kept"):
            ledger.write(run, start, path, value, step.get("how") == "toggle")
        else:
            setattr(holder, path[-1], value)
    elif kind == "choose":
        yield from accessors.write(run, holder, dict(step, path=path[-1:], optional=True))
    elif kind == "call":
        arguments = [members.argument(run, each) for each in step.get("args", ())]
        members.follow(run, holder, path[-1:])(*arguments)
    elif kind == "notes":
        clip, names = queries.reach(run, start, path), queries.NOTE_COLUMNS
        new = (Live.Clip.MidiNoteSpecification(**dict(zip(names, row))) for row in step["args"])
        clip.add_new_notes(tuple(new))
    elif kind == "filter":
        _filter(members.follow(run, start, path), step)
    elif kind == "say":
        run.say(step["value"])
    else:
        raise ValueError(f"unknown step {kind!r}")
    return None


def _fitted(run: Run, holder: Any, name: str, step: dict[str, Any]) -> Any:
    """Surfaces send any kind of number for any other, and Live takes only its own."""
    value, how = step.get("value"), step.get("how")
    if isinstance(value, dict):
        return members.argument(run, value)
    present = getattr(holder, name)
    if how == "toggle" and not isinstance(present, bool):
        low, high = step.get("ends") or (holder.min, holder.max)
        value = low if abs(present - high) < abs(present - low) else high
    elif how == "toggle":
        value = not present
    if isinstance(present, str) != isinstance(value, str):
        raise TypeError(f"{name} takes {'text' if isinstance(present, str) else 'a number'}")
    if isinstance(value, str) or value is None:
        return value
    if isinstance(present, bool):
        return value >= 0.5 if how == "unit" else bool(value)
    if how in ("unit", "step"):
        low, high = step.get("ends") or (holder.min, holder.max)
        value = (present if how == "step" else low) + value * (high - low)
        value = min(max(value, min(low, high)), max(low, high))
    if isinstance(present, float):
        return float(round(value) if how and name == "value" and holder.is_quantized else value)
    if not how and value != round(value):
        raise TypeError(f"{name} takes a whole number")
    return round(value)


def _filter(tracks: Any, step: dict[str, Any]) -> None:
    first, last = step.get("ends") or (0, None)
    for track in list(tracks)[first:last]:
        for clip in [slot.clip for slot in track.clip_slots if slot.has_clip]:
            named = _NOTES_IN_A_NAME.search(clip.name)
            if "args" not in step:
                clip.muted = False
            elif named:
                clip.muted = not set(re.findall("[A-G][#b]?", named.group(1))) <= set(step["args"])
