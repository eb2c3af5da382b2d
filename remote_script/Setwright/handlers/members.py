"""Reaching public members of Live's objects by path, and turning their values into JSON."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator, Iterable

    from ..run import Run

_PLAIN_DATA = (str, bytes, int, float, list, tuple, dict, type(None))
_AS_THEY_ARE = frozenset((str, bool, int, type(None)))


def follow(run: Run, thing: Any, path: Iterable[Any]) -> Any:
    """A path holds member names, positions, and `index_of` references that give a position."""
    for part in path:
        if isinstance(part, str):
            thing = getattr(thing, public(thing, part))
            continue
        index = argument(run, part)
        # Python would count a negative index from the end, and hit something unintended.
        if index < 0:
            raise IndexError(f"negative position {index}")
        thing = thing[index]
    return thing


def public(thing: Any, name: str) -> str:
    if name.startswith("_") or isinstance(thing, _PLAIN_DATA) or callable(thing):
        raise AttributeError(f"{name!r} is not a public member of a Live object")
    return name


def argument(run: Run, value: Any) -> Any:
    """A literal, or a reference: to an object, to its position in the song, or to a member."""
    if not isinstance(value, dict):
        return value
    if "index_of" in value:
        wanted = run.handles.get(value["index_of"])
        for index, candidate in enumerate(follow(run, run.song, [value["in"]])):
            if candidate == wanted:
                return index + value.get("plus", 0)
        raise LookupError(f"@{value['index_of']} is not among the {value['in']}")
    return follow(run, run.handles.get(value["id"]), value.get("path", []))


def plain(run: Run, value: Any) -> Any:
    """Live's objects become `{"id": ...}` and its vectors become lists."""
    kind = type(value)
    if kind in _AS_THEY_ARE or (kind is float and value - value == 0) or isinstance(value, str):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        if value - value != 0:
            raise ValueError(f"{value} is not a finite number")
        return value
    if hasattr(value, "_live_ptr"):
        return {"id": run.handles.id_of(value)}
    if hasattr(value, "display_name"):
        # A routing: names can repeat, so one to a track is that track.
        return plain(run, getattr(value, "attached_object", None) or value.display_name)
    return [plain(run, item) for item in value]


def same(a: Any, b: Any) -> bool:
    """Equal, allowing for Live keeping most numbers as 32-bit floats."""
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, (int, float)) and isinstance(b, (int, float)):
        return abs(a - b) <= 1e-6 + 2e-7 * abs(a)
    return bool(a == b)


def pause(seconds: float) -> Generator[bool, None, None]:
    """Lets Live work for that long, and for two ticks at least."""
    until = time.monotonic() + seconds
    yield True
    yield True
    while time.monotonic() < until:
        yield True
