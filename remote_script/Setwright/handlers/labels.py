"""Finds the raw value at which a parameter displays a wanted number or word.

Only Live knows a parameter's curve, so this asks it. A few guesses find most numbers. Otherwise
there is a coarse scan, then bisection: labels may step, fall as the raw value rises, or change
unit along the way.
"""

from __future__ import annotations

import json
import re
import struct

from . import members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Generator

    from ..run import Run

SCAN_STEPS = 64
BISECTIONS = 20
GUESSES = 12
# Ends further apart than this suggest a logarithmic knob.
LOGARITHMIC_RATIO = 50
MAX_WORDS = 1024
# What the engine sends for infinity, which JSON lacks.
HUGE = 1e12
PLUG_INS = ("PluginDevice", "AuPluginDevice")

_NUMBER = r"[-+]?(?:inf|\d+[.,]?\d*|[.,]\d+)"
_QUOTIENT = re.compile(rf"({_NUMBER})\s*[:/]\s*({_NUMBER})")
_QUANTITY = re.compile(rf"({_NUMBER})\s*([a-z]*)")
# To the base units that the engine uses: Hz, seconds, and pan with left below zero.
_SCALES = {"khz": 1000.0, "k": 1000.0, "ms": 0.001, "l": -1.0}
_BASE_UNITS = {"khz": "hz", "k": "", "ms": "s"}


def label(parameter: Any, value: float) -> str:
    low, high = parameter.min, parameter.max
    if not low < value < high and getattr(parameter.canonical_parent, "class_name", "") in PLUG_INS:
        # A plug-in has crashed Live when asked for the label at an end of its range.
        margin = (high - low) * 1e-6
        value = min(max(value, low + margin), high - margin)
    return str(parameter.str_for_value(value))


def search(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    found = []
    for wanted in request["searches"]:
        try:
            parameter = members.argument(run, wanted["parameter"])
            if wanted.get("at"):
                found.append((yield from _labels_at(parameter, wanted["at"])))
            else:
                found.append((yield from find(parameter, wanted["text"], wanted["number"])))
        except Exception as error:
            found.append({"error": f"{type(error).__name__}: {error}"})
    return json.dumps(found)


def _labels_at(parameter: Any, values: list[float]) -> Generator[bool, None, Any]:
    scan = []
    for value in values:
        scan.append((value, label(parameter, min(max(value, parameter.min), parameter.max))))
        yield False
    return {"ends": [scan[0][1], scan[-1][1]], "value": None, "label": None, "scan": scan}


def find(parameter: Any, text: str, wanted: float | None) -> Generator[bool, None, Any]:
    low, high = parameter.min, parameter.max
    guessed = None if wanted is None else _guess(parameter, low, high, wanted)
    yield False
    if guessed is not None:
        return guessed
    scan = []
    for step in range(SCAN_STEPS + 1):
        value = low + (high - low) * step / SCAN_STEPS
        scan.append((value, label(parameter, value)))
        yield False
    reply: dict[str, Any] = {"ends": [scan[0][1], scan[-1][1]], "value": None, "label": None}
    reply["scan"] = scan
    best = next((each for each in scan if squeeze(each[1]) == squeeze(text)), None)
    if best is None and wanted is not None:
        best = yield from _nearest(parameter, scan, wanted)
    elif best is None and SCAN_STEPS < high - low <= MAX_WORDS:
        best = yield from _word_at_whole_number(parameter, text)
    if best is not None:
        value = yield from _middle_of_label(parameter, *best)
        reply.update(value=value, label=label(parameter, value))
    return reply


def _guess(parameter: Any, low: float, high: float, wanted: float) -> dict[str, Any] | None:
    """Interpolates between labels of one unit, and succeeds only at one that shows the number."""
    ends = [label(parameter, low), label(parameter, high)]
    (first, unit), (last, last_unit) = map(_reading, ends)
    if first is None or last is None or unit != last_unit:
        return None
    if not min(first, last) < wanted < max(first, last):
        return None
    is_logarithmic = 0 < min(first, last) * LOGARITHMIC_RATIO < max(first, last)
    for attempt in range(GUESSES):
        points = (first, last, wanted)
        # A tiny power is as good as a logarithm, and `math` may be missing from Live's Python.
        start, end, goal = (point**1e-6 for point in points) if is_logarithmic else points
        # Halving in turns keeps a bent curve, or an infinite end, from stalling the search.
        is_halving = attempt % 3 == 2 or abs(end - start) == float("inf")
        value = low + (high - low) * (0.5 if is_halving else (goal - start) / (end - start))
        (value,) = struct.unpack("f", struct.pack("f", value))
        shown = label(parameter, value)
        reading, shown_unit = _reading(shown)
        if reading is None or shown_unit != unit:
            return None
        if abs(reading - wanted) <= 1e-9 * abs(wanted):
            # Stepped parameters that list no items take whole numbers.
            whole = float(round(value))
            is_near = whole != value and wanted == round(wanted) and low < whole < high
            if is_near and label(parameter, whole) == shown:
                value = whole
            return {"ends": ends, "value": value, "label": shown, "scan": []}
        if not min(first, last) <= reading <= max(first, last):
            return None
        if (reading < wanted) == (first < wanted):
            low, first = value, reading
        else:
            high, last = value, reading
    return None


def _reading(shown: str) -> tuple[float | None, str]:
    """The number and base unit of a label that has nothing else."""
    quantity = _QUANTITY.fullmatch(shown.strip().lower().rstrip("%° ").replace(",", "."))
    if quantity is None:
        return None, ""
    unit = quantity.group(2)
    return float(quantity.group(1)) * _SCALES.get(unit, 1.0), _BASE_UNITS.get(unit, unit)


def _word_at_whole_number(
    parameter: Any, text: str
) -> Generator[bool, None, tuple[float, str] | None]:
    """Words cannot be bisected, and the scan skips some of a long list, such as note names."""
    for value in range(int(parameter.min), int(parameter.max) + 1):
        if value >= parameter.min:
            shown = label(parameter, value)
            if squeeze(shown) == squeeze(text):
                return float(value), shown
        yield False
    return None


def _nearest(
    parameter: Any, scan: list[tuple[float, str]], wanted: float
) -> Generator[bool, None, tuple[float, str] | None]:
    def side(shown: str) -> int | None:
        reading = number(shown)
        return None if reading is None else (reading > wanted) - (reading < wanted)

    candidates = [each for each in scan if side(each[1]) is not None]
    for (left, left_label), (right, right_label) in zip(scan, scan[1:]):
        start = side(left_label)
        if start != side(right_label):
            edge = yield from _bisect(parameter, left, right, lambda s, was=start: side(s) == was)
            candidates += [(value, label(parameter, value)) for value in edge]

    def distance(candidate: tuple[float, str]) -> float:
        reading = number(candidate[1])
        if reading is None:
            return float("inf")
        return 0.0 if reading == wanted else abs(reading - wanted)

    return min(candidates, key=distance, default=None)


def _middle_of_label(parameter: Any, value: float, shown: str) -> Generator[bool, None, float]:
    """The middle of the stretch that shows this label, which survives rounding to 32 bits."""
    edges = []
    for end in (parameter.min, parameter.max):
        if label(parameter, end) == shown:
            return float(end)
        inside, _ = yield from _bisect(parameter, value, end, lambda other: other == shown)
        edges.append(inside)
    middle = sum(edges) / 2
    # Stepped parameters that list no items take whole numbers.
    choices = [float(round(middle)), middle] if abs(edges[1] - edges[0]) > 0.99 else [middle]
    return next((each for each in choices if label(parameter, each) == shown), value)


def _bisect(
    parameter: Any, inside: float, outside: float, holds: Callable[..., bool]
) -> Generator[bool, None, tuple[float, float]]:
    for _ in range(BISECTIONS):
        middle = (inside + outside) / 2
        if holds(label(parameter, middle)):
            inside = middle
        else:
            outside = middle
        yield False
    return inside, outside


def squeeze(text: str) -> str:
    return "".join(text.lower().split())


def number(shown: str) -> float | None:
    text = shown.strip().lower().replace(",", ".")
    if text == "c":
        return 0.0
    quotient = _QUOTIENT.match(text)
    if quotient:
        divisor = float(quotient.group(2))
        return float(quotient.group(1)) / divisor if divisor else None
    quantity = _QUANTITY.match(text)
    return float(quantity.group(1)) * _SCALES.get(quantity.group(2), 1.0) if quantity else None
