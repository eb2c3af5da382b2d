"""Looks at any public member, or calls one that changes nothing, for `call_api`."""

from __future__ import annotations

import json

from . import labels, members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator

    from ..run import Run

MOST_ITEMS = 256
# What the engine's model has a kind for, besides devices.
OBJECTS = ("Song", "Track", "TakeLane", "Scene", "CuePoint", "Clip", "Chain", "DrumChain", "Groove")


def inspect(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    """The reply has the last `owner` on the way that has an address, and the `rest` of the path."""
    path, thing = request["path"], run.handles.get(request["on"])
    reply: dict[str, Any] = {"owner": request["on"], "rest": path}
    try:
        holder = thing
        for position, part in enumerate(path, 1):
            holder, thing = thing, members.follow(run, thing, [part])
            if position < len(path) and has_address(thing):
                reply.update(owner=run.handles.id_of(thing), rest=path[position:])
        if "args" in request:
            arguments = [members.argument(run, each) for each in request["args"]]
            is_label = path[-1] == "str_for_value"
            thing = labels.label(holder, *arguments) if is_label else thing(*arguments)
        reply.update(is_method=callable(thing), value=describe(run, thing))
        if hasattr(thing, "_live_ptr"):
            reply["members"] = yield from _members(run, thing, request["barred"])
    except Exception as error:
        reply["error"] = f"{type(error).__name__}: {error}"[:300]
        if isinstance(error, AttributeError):
            reply["names"] = _names(thing)
    return json.dumps(reply)


def describe(run: Run, value: Any) -> Any:
    """Like `members.plain`, but for anything, and for a reader."""
    if value is None or isinstance(value, (bool, int, float, str)):
        return members.plain(run, value)
    if callable(value):
        return "method"
    if hasattr(value, "__len__"):
        shown = [describe(run, each) for each in list(value)[:MOST_ITEMS]]
        return shown + [f"and {len(value) - MOST_ITEMS} more"] * (len(value) > MOST_ITEMS)
    described = {"class": type(value).__name__}
    if has_address(value):
        described["id"] = "@" + run.handles.id_of(value)
    # A plain record, such as a note or a warp marker, is shown whole.
    names = ["name"] if hasattr(value, "_live_ptr") else _names(value)
    for name in names:
        field = getattr(value, name, None)
        if isinstance(field, (bool, int, float, str)):
            described[name] = members.plain(run, field)
    return described


def has_address(thing: Any) -> bool:
    return type(thing).__name__ in OBJECTS or hasattr(thing, "class_name")


def _names(thing: Any) -> list[str]:
    return [name for name in dir(thing) if name[0] != "_" and not name.endswith("_listener")]


def _members(run: Run, thing: Any, barred: list[str]) -> Generator[bool, None, dict[str, Any]]:
    found = {}
    for name in _names(thing):
        if name not in barred:
            try:
                value = getattr(thing, name)
                is_list = hasattr(value, "__len__") and not isinstance(value, str)
                found[name] = f"list of {len(value)}" if is_list else describe(run, value)
            except Exception:
                found[name] = "not readable here"
        yield False
    return found
