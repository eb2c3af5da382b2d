"""What a surface asks: values along a path, as nested lists.

A query has a `path` from the song, or from what it is `on`. A part of the path may be `*`, for
each element, or a pair, for those of a range. Then it asks more (`then`), or gives the value `as`:

- `count`, or a routing's `name`;
- `position` among the members that it is `among`;
- a parameter's `label`, or its value as a `unit` from 0 to 1;
- `notes` within `args`; `answer`, of the method at the end of the path.
"""

from __future__ import annotations

from . import labels, members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..run import Run

NOTE_COLUMNS = ("pitch", "start_time", "duration", "velocity", "mute")


def ask(run: Run, query: dict[str, Any]) -> Any:
    return _along(run, run.handles.get(query.get("on", "song")), query["path"], query, False)


def reach(run: Run, thing: Any, path: list[Any]) -> Any:
    for part in path:
        if isinstance(part, dict) and "named" in part:
            names = [each.name for each in thing]
            if part["named"] not in names:
                raise LookupError(f"nothing there is called {part['named']}")
            part = names.index(part["named"])
        thing = members.follow(run, thing, [part])
        if thing is None:
            raise LookupError(f"there is no {part} there")
    return thing


def _along(run: Run, thing: Any, path: list[Any], query: dict[str, Any], is_listed: bool) -> Any:
    holder = thing
    for position, part in enumerate(path):
        if thing is None:
            if is_listed:
                return None
            raise LookupError(f"there is no {path[position - 1]} there")
        if part == "*" or isinstance(part, list):
            chosen = list(thing) if part == "*" else list(thing)[part[0] : part[1]]
            return [_along(run, each, path[position + 1 :], query, True) for each in chosen]
        try:
            holder, thing = thing, members.follow(run, thing, [part])
        except RuntimeError:
            # Live refuses some members for some objects, such as a MIDI clip's gain.
            return None
    if "then" in query and thing is not None:
        return [_along(run, thing, each["path"], each, True) for each in query["then"]]
    return None if thing is None else _shown(run, holder, thing, query)


def _shown(run: Run, holder: Any, value: Any, query: dict[str, Any]) -> Any:
    kind = query.get("as")
    if kind == "count":
        return len(value)
    if kind == "name":
        return value.display_name
    if kind == "label":
        return labels.label(holder, value)
    if kind == "unit":
        return (value - holder.min) / ((holder.max - holder.min) or 1.0)
    if kind == "answer":
        return members.plain(run, value())
    if kind == "notes":
        return _notes(value, query["args"])
    if kind == "position":
        for index, each in enumerate(members.follow(run, run.song, query["among"])):
            if each == value:
                return index
        raise LookupError(f"it is not among the {query['among'][-1]}")
    return members.plain(run, value)


def _notes(clip: Any, window: list[float]) -> list[list[Any]]:
    found = clip.get_notes_extended(*window)
    return sorted([getattr(note, column) for column in NOTE_COLUMNS] for note in found)
