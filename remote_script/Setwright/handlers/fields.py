"""The fields of a read's shapes, worked out once, since every read of a set brings the same ones.

A field has a `key` and a `path`, and may have:

- `shape`: read the object, or each object of the list, in that named shape;
- `each`: a path to follow from each element first;
- `among`: the key of an earlier list of names; only elements that the request names are read;
- `as`: `id`, `notes`, `envelopes` or `label`, for what is not a plain member;
- `via`, `menu`: an accessor;
- `if`: a member that must be true; `on`: the classes of device that have it;
- `when`: the name of a pick, which must choose this object.
"""

from __future__ import annotations

import json

from . import members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

LONG_KINDS = ("notes", "envelopes")


class Field:
    __slots__ = ("condition", "get", "get_each", "is_nested", "key", "label", "on", "spec", "when")

    def __init__(self, spec: dict[str, Any]) -> None:
        self.spec = spec
        self.key = spec["key"]
        self.label = json.dumps(str(self.key)) + ":"
        self.on = spec.get("on")
        self.when = spec.get("when")
        self.condition = tuple(spec.get("if", ()))
        self.is_nested = "shape" in spec or "each" in spec or spec.get("as") in LONG_KINDS
        is_plain = not ("as" in spec or "via" in spec or "menu" in spec)
        self.get = _getter(spec.get("path")) if is_plain else None
        self.get_each = _getter(spec.get("each"))


class Shapes:
    def __init__(self) -> None:
        self.specs: dict[str, list[dict[str, Any]]] = {}
        self._fields: dict[str, list[Field]] = {}

    def fields(self, specs: dict[str, list[dict[str, Any]]]) -> dict[str, list[Field]]:
        if specs != self.specs:
            self._fields = {name: [Field(spec) for spec in shape] for name, shape in specs.items()}
            self.specs = specs
        return self._fields


LATEST = Shapes()


def _getter(path: list[Any] | None) -> Callable[[Any], Any] | None:
    """The quick way along a path of public names. Any other path is followed step by step."""
    if not path or not all(isinstance(name, str) and name[:1] not in "_" for name in path):
        return None
    first, rest = path[0], path[1:]

    def follow(thing: Any) -> Any:
        thing = getattr(thing, first)
        for name in rest:
            thing = getattr(thing, members.public(thing, name))
        return thing

    return follow
