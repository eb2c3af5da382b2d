"""What surfaces did to the set, kept here until the engine's journal has it.

An entry is one member's `before` and `after`, or two reads of the set. A fader that goes on moving
stays one entry, whose revision rises.
"""

from __future__ import annotations

import json
import time

from . import inspecting, labels, members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator

    from ..run import Run

# A fader that rests this long starts a new ride.
RIDE_GAP_S = 1.0
# Some members read their old value for a while.
CATCH_UP_S = 0.3
MOST_ENTRIES = 20_000
MOST_TEXT = 64 * 1024 * 1024
ENTRIES_PER_REPLY = 256
FOLLOWS_AUTOMATION = 1


def write(run: Run, start: Any, path: list[Any], value: Any, is_press: bool) -> None:
    """Sets a member, and notes it."""
    book, holder, name = run.ledger, members.follow(run, start, path[:-1]), path[-1]
    key, now, before = (holder._live_ptr, name), time.monotonic(), getattr(holder, name)
    was_automated = name == "value" and holder.automation_state == FOLLOWS_AUTOMATION
    setattr(holder, name, value)
    after, last = getattr(holder, name), book.latest.get(key)
    is_unmoved = members.same(after, before)
    is_pending = last is not None and last["is_awaited"] and members.same(before, last["before"])
    is_awaited = is_unmoved and (is_pending or not members.same(value, before))
    if last is not None and last["is_awaited"] and not is_pending:
        _close(last, members.plain(run, before))
    if name == "value":
        is_press = is_press or holder.is_quantized or {before, after} == {holder.min, holder.max}
    is_fader = isinstance(before, float) and not is_press
    is_riding = last is not None and last["is_fader"] and now - last["time"] < RIDE_GAP_S
    # A value that never showed, being late or ignored, is no step of its own.
    if last is not None and (
        is_pending or (is_fader and is_riding and members.same(last["after"], before))
    ):
        entry = last
    else:
        entry = dict(_place(run, start, path), before=members.plain(run, before), holder=holder)
        entry.update(was_automated=was_automated, serial=book.revision + 1)
    entry.update(after=members.plain(run, value if is_awaited else after), time=now)
    entry.update(is_awaited=is_awaited, is_fader=is_fader)
    book.latest[key] = entry
    _file(run, entry)


def witness(run: Run, what: str, before: str, after: str) -> None:
    if before != after:
        reads = f"[{before},{after}]"
        _file(run, {"serial": run.ledger.revision + 1, "what": what, "reads": reads})
        run.ledger.text += len(reads)


def hand_over(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    """The entries after the revision that the journal has, oldest first."""
    book, now = run.ledger, time.monotonic()
    known = request["known"] if request["run"] == run.id else 0
    for entry in [each for each in book.entries.values() if each["revision"] <= known]:
        _drop(run, entry)
    book.latest = {key: it for key, it in book.latest.items() if now - it["time"] < RIDE_GAP_S}
    texts: list[str] = []
    for entry in list(book.entries.values())[:ENTRIES_PER_REPLY]:
        if entry.get("is_awaited") and not _has_landed(run, entry, now):
            break
        texts.append(_text(entry))
        known = entry["revision"]
    yield False
    more = json.dumps(known < book.revision)
    return f'{{"revision":{known},"has_more":{more},"entries":[{",".join(texts)}]}}'


def _has_landed(run: Run, entry: dict[str, Any], now: float) -> bool:
    try:
        found = members.plain(run, getattr(entry["holder"], entry["member"][-1]))
    except Exception:
        return True  # It has since been deleted.
    if members.same(found, entry["before"]) and now - entry["time"] < CATCH_UP_S:
        return False
    _close(entry, found)
    return True


def _close(entry: dict[str, Any], found: Any) -> None:
    """Live may round a number. Any other value that was not asked for is someone else's."""
    is_own = isinstance(found, float) or members.same(found, entry["after"])
    entry.update(after=found if is_own else entry["before"], is_awaited=False)


def _text(entry: dict[str, Any]) -> str:
    told = {key: value for key, value in entry.items() if key not in ("holder", "reads")}
    if "reads" in entry:
        return f'{json.dumps(told)[:-1]},"reads":{entry["reads"]}}}'
    try:
        if entry["member"][0] == "parameters":
            told["labels"] = [
                labels.label(entry["holder"], told[end]) for end in ("before", "after")
            ]
    except Exception:
        pass  # It has since been deleted.
    return json.dumps(told)


def _place(run: Run, thing: Any, path: list[Any]) -> dict[str, Any]:
    """The last object on the way that has an id, and the rest of the way."""
    way = [part if isinstance(part, str) else members.argument(run, part) for part in path]
    owner, rest = thing, way
    for position, part in enumerate(way[:-1], 1):
        thing = members.follow(run, thing, [part])
        if inspecting.has_address(thing):
            owner, rest = thing, way[position:]
    place = {"owner": run.handles.id_of(owner), "class": type(owner).__name__, "member": rest}
    if rest[0] == "parameters":
        place["name"] = thing.name
    if rest[:2] == ["mixer_device", "sends"] and place["class"] == "Track":
        place["to"] = run.handles.id_of(run.song.return_tracks[rest[2]])
    return place


def _file(run: Run, entry: dict[str, Any]) -> None:
    book = run.ledger
    book.revision += 1
    entry["revision"] = book.revision
    book.entries[entry["serial"]] = entry
    book.entries.move_to_end(entry["serial"])
    while len(book.entries) > MOST_ENTRIES or (book.text > MOST_TEXT and len(book.entries) > 1):
        _drop(run, next(iter(book.entries.values())))


def _drop(run: Run, entry: dict[str, Any]) -> None:
    del run.ledger.entries[entry["serial"]]
    run.ledger.text -= len(entry.get("reads", ""))
