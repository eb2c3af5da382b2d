"""Bulk reads. The engine sends the shape of what it wants; the reply is written in slices.

A shape is a list of fields, which `fields.py` describes.
The request may also ask for single `members`, and for samples of `lanes`.

A member that raises reads as `{"error": ...}` and spoils nothing else.
"""

from __future__ import annotations

import json

from . import accessors, envelopes, fields, labels, lanes, members, notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator

    from ..run import Run

NOTES_PER_PAUSE = 32
MAX_PARENTS = 64
# Sending more than this starts on a fresh tick.
LARGE_REPLY_BYTES = 512 * 1024
LONG_CLIP_BEATS = 512
PITCHES_AT_ONCE = 2
LAST_BEAT = 1576800.0
ELEMENTS_PER_PAUSE = 128


def read(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    extras = {"members": [], "lanes": (yield from lanes.sample(run, request.get("lanes", [])))}
    reader = _Reader(run, request)
    yield from reader.write_object(run.song, "song", (), frozenset())
    for field in request.get("members", ()):
        try:
            value = accessors.read(run, run.handles.get(field["on"]), field)
            extras["members"].append(dict(field, value=value))
        except Exception:
            continue
    more = "".join(f',"{key}":{json.dumps(value)}' for key, value in extras.items() if value)
    reader.text[-1:] = ((more[1:] if reader.text == b"{}" else more) + "}").encode()
    if len(reader.text) > LARGE_REPLY_BYTES:
        yield True
    return reader.text.decode()


class _Pick:
    """Chooses objects: all; those with these ids, and their owners; by name; or by position."""

    def __init__(self, run: Run, wanted: dict[str, Any]) -> None:
        self.all = wanted.get("all", False)
        self.within = frozenset(wanted.get("within", ()))
        self._names = wanted.get("names", ())
        self._positions = wanted.get("positions", ())
        self._seats = {tuple(seat) for seat in wanted.get("seats", ())}
        self._pointers = set()
        for name in [*wanted.get("ids", ()), *self.within]:
            thing = run.handles.find(name)
            for _ in range(MAX_PARENTS):
                if thing is None:
                    break
                self._pointers.add(thing._live_ptr)
                thing = thing.canonical_parent

    def chooses(self, thing: Any, trail: tuple[int, ...], owners: frozenset[str]) -> bool:
        """`trail` has the positions of the object's owners in their lists, and then its own."""
        if self.all or trail in self._seats or not self.within.isdisjoint(owners):
            return True
        if (trail[-1] if trail else 0) in self._positions:
            return True
        if self._pointers and thing._live_ptr in self._pointers:
            return True
        if not self._names:
            return False
        called = (thing.name + "\n" + getattr(thing, "class_display_name", "")).lower()
        return any(name in called for name in self._names)


class _Reader:
    def __init__(self, run: Run, request: dict[str, Any]) -> None:
        self._run = run
        self._shapes = fields.LATEST.fields(request["shapes"])
        self._picks = {name: _Pick(run, pick) for name, pick in request["picks"].items()}
        self._named = frozenset(request.get("named", ()))
        # One buffer, since joining and freeing a list of pieces takes longer than a slice.
        self.text = bytearray()

    def _write(self, piece: str) -> None:
        self.text += piece.encode()

    def write_object(
        self, thing: Any, shape: str, trail: tuple[int, ...], owners: frozenset[str]
    ) -> Generator[bool, None, None]:
        values: dict[str, Any] = {}
        nested = []
        # What each pick and each condition says of this object.
        holds: dict[Any, Any] = {}
        for field in self._shapes[shape]:
            if field.on is not None and values.get("class_name") not in field.on:
                continue
            try:
                if field.when is not None:
                    if field.when not in holds:
                        holds[field.when] = self._picks[field.when].chooses(thing, trail, owners)
                    if not holds[field.when]:
                        continue
                if field.condition:
                    if field.condition not in holds:
                        holds[field.condition] = members.follow(self._run, thing, field.condition)
                    if not holds[field.condition]:
                        continue
                if field.is_nested:
                    nested.append(field)
                elif field.get is not None:
                    values[field.key] = members.plain(self._run, field.get(thing))
                else:
                    values[field.key] = self._value(thing, field.spec)
            except Exception as error:
                values[field.key] = _failure(error)
        self._write(json.dumps(values)[:-1])
        if nested and isinstance(values.get("id"), str):
            owners = owners | {values["id"]}
        comma = "," if values else ""
        for field in nested:
            self._write(comma + field.label)
            comma, start = ",", len(self.text)
            try:
                yield from self._write_nested(thing, field, trail, owners, values)
            except Exception as error:
                self.text[start:] = json.dumps(_failure(error)).encode()
        self._write("}")

    def _value(self, thing: Any, spec: dict[str, Any]) -> Any:
        kind = spec.get("as")
        if kind == "id":
            return self._run.handles.id_of(thing)
        if kind == "label":
            return labels.label(thing, thing.value)
        return accessors.read(self._run, thing, spec)

    def _write_nested(
        self,
        thing: Any,
        field: fields.Field,
        trail: tuple[int, ...],
        owners: frozenset[str],
        values: dict[str, Any],
    ) -> Generator[bool, None, None]:
        spec = field.spec
        if spec.get("as") == "notes":
            yield from self._write_notes(thing)
            return
        if spec.get("as") == "envelopes":
            read = yield from envelopes.read(self._run, thing)
            self._write(json.dumps(read, allow_nan=False))
            return
        if "among" in spec and not self._named:
            self._write("null")
            return
        found = members.follow(self._run, thing, spec["path"])
        if "shape" not in spec:
            values[field.key] = yield from self._plain_elements(found, field)
            self._write(json.dumps(values[field.key]))
        elif "among" in spec:
            names = enumerate(values[spec["among"]])
            wanted = [n for n, name in names if name in self._named or name.lower() in self._named]
            self._write("{")
            for index in wanted:
                self._write(f'{"" if index == wanted[0] else ","}"{index}":')
                yield from self.write_object(found[index], spec["shape"], trail, owners)
                yield False
            self._write("}")
        elif found is None:
            self._write("null")
        elif hasattr(found, "__len__"):
            yield from self._write_objects(found, field, trail, owners)
        else:
            yield from self.write_object(found, spec["shape"], (*trail, 0), owners)

    def _write_objects(
        self, found: Any, field: fields.Field, trail: tuple[int, ...], owners: frozenset[str]
    ) -> Generator[bool, None, None]:
        self._write("[")
        # A copy, because the producer may change the list between two slices.
        for position, element in enumerate(list(found), 1):
            if position > 1:
                self._write(",")
            element = members.follow(self._run, element, field.spec.get("each", ()))
            if element is None:
                self._write("null")
            else:
                shape = field.spec["shape"]
                yield from self.write_object(element, shape, (*trail, position), owners)
            yield False
        self._write("]")

    def _plain_elements(self, found: Any, field: fields.Field) -> Generator[bool, None, list[Any]]:
        run, elements, read = self._run, list(found), []
        get = field.get_each or (lambda element: members.follow(run, element, field.spec["each"]))
        for start in range(0, len(elements), ELEMENTS_PER_PAUSE):
            some = elements[start : start + ELEMENTS_PER_PAUSE]
            read += [members.plain(run, value) for value in map(get, some)]
            yield False
        return read

    def _write_notes(self, clip: Any) -> Generator[bool, None, None]:
        self._write("[")
        comma = ""
        for vector in _note_vectors(clip):
            yield False
            for start in range(0, len(vector), NOTES_PER_PAUSE):
                stop = min(start + NOTES_PER_PAUSE, len(vector))
                rows = [notes.row(vector[index]) for index in range(start, stop)]
                self._write(comma + json.dumps(rows, allow_nan=False)[1:-1])
                comma = ","
                yield False
        self._write("]")


def _note_vectors(clip: Any) -> Generator[Any, None, None]:
    """A long clip can hold more notes than Live hands over within a slice."""
    if clip.length <= LONG_CLIP_BEATS:
        yield clip.get_all_notes_extended()
        return
    for pitch in range(0, 128, PITCHES_AT_ONCE):
        yield clip.get_notes_extended(pitch, PITCHES_AT_ONCE, -LAST_BEAT, 2 * LAST_BEAT)


def _failure(error: Exception) -> dict[str, str]:
    return {"error": f"{type(error).__name__}: {error}"[:200]}
