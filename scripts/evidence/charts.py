"""Which chord follows which in each kind of section, and how sections follow each other."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple

CREDIT = "McGill Billboard Project (Burgoyne, Wild and Fujinaga; CC0)"
SECTIONS = ("intro", "verse", "pre-chorus", "chorus", "bridge", "interlude", "outro")
ALIASES = {
    "prechorus": "pre-chorus",
    "solo": "interlude",
    "instrumental": "interlude",
    "coda": "outro",
    "fadeout": "outro",
}
#: Each degree's root, and the kinds of triad that count as it.
DEGREES = {
    "major": {0: "M", 2: "m", 4: "m", 5: "M", 7: "M", 9: "m", 11: "d"},
    "minor": {0: "m", 2: "d", 3: "M", 5: "m", 7: "mM", 8: "M", 10: "M"},
}
FORMS_KEPT = 16


class Section(NamedTuple):
    name: str
    #: Each chord's root above the tonic, and its kind of triad.
    bars: list[list[tuple[int, str]]]


def table(path: Path) -> dict[str, Any]:
    songs = [_sections(json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines()]
    changes: dict[str, dict[str, Any]] = {mode: defaultdict(_no_changes) for mode in DEGREES}
    for sections in songs:
        tonics = Counter(
            kind for each in sections for bar in each.bars for root, kind in bar if root == 0
        )
        mode = "minor" if tonics["m"] > tonics["M"] else "major"
        for name in ("any", *SECTIONS):
            _count(
                changes[mode][name],
                [each for each in sections if name in ("any", each.name)],
                DEGREES[mode],
            )
    return {"credit": CREDIT, "songs": len(songs), "changes": changes, **_forms(songs)}


def _sections(song: dict[str, Any]) -> list[Section]:
    tonic = _pitch_class(song["tonic"])
    sections = [Section("", [])]
    for line in song["lines"]:
        if line.startswith("# tonic:"):
            tonic = _pitch_class(line.split()[-1])
        named = re.match(r"(?:[A-Z]'*, )?([a-z-]+)[a-z ]*,", line)
        if named:
            sections.append(Section(ALIASES.get(named[1], named[1]), []))
        chords = [re.findall(r"([A-G][b#]?):(\w*)", bar) for bar in line.split("|")[1:-1]]
        bars = [
            [((_pitch_class(root) - tonic) % 12, _triad(kind)) for root, kind in bar]
            for bar in chords
        ]
        repeats = re.search(r"\| x(\d+)", line)
        sections[-1].bars.extend(bars * (int(repeats[1]) if repeats else 1))
    return [section for section in sections if section.bars]


def _pitch_class(name: str) -> int:
    return ("C D EF G A B".index(name[0]) + name.count("#") - name[1:].count("b")) % 12


def _triad(quality: str) -> str:
    return "d" if "dim" in quality else "m" if quality.startswith("min") else "M"


def _no_changes() -> dict[str, Any]:
    return {"examples": 0, "first": [0] * 7, "next": [[0] * 7 for _ in range(7)]}


def _count(changes: dict[str, Any], sections: list[Section], degrees: dict[int, str]) -> None:
    """A song counts once for each change that it has, however often it repeats it."""
    firsts = set()
    pairs: set[tuple[int | None, int | None]] = set()
    for section in sections:
        chords = [chord for bar in section.bars for chord in bar]
        steps = [
            list(degrees).index(root) if kind in degrees.get(root, "") else None
            for root, kind in chords
        ]
        firsts.update(steps[:1])
        pairs.update(zip(steps, steps[1:]))
    changes["examples"] += bool(sections)
    for first in firsts:
        if first is not None:
            changes["first"][first] += 1
    for one, other in pairs:
        if one is not None and other is not None and one != other:
            changes["next"][one][other] += 1


def _forms(songs: list[list[Section]]) -> dict[str, Any]:
    lengths = {
        name: [len(each.bars) for song in songs for each in song if each.name == name]
        for name in SECTIONS
    }
    orders: Counter[tuple[str, ...]] = Counter()
    for song in songs:
        names = [each.name for each in song if each.name in SECTIONS]
        order = tuple(name for name, last in zip(names, ["", *names]) if name != last)
        if order[:1] == ("intro",) and order.count("chorus") > 1 and "verse" in order:
            orders[order] += 1
    return {
        "bars": {name: median_low(found) for name, found in lengths.items()},
        "forms": [
            {"sections": order, "songs": count} for order, count in orders.most_common(FORMS_KEPT)
        ],
    }
