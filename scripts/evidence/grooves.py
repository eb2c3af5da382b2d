"""Where drummers hit, how hard and how early or late, by style, from the training split alone.

An average over a whole style is a beat that nobody plays, so its performances are first grouped
by likeness, and each group gives one groove.
"""

from __future__ import annotations

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import smf
from scipy.cluster.hierarchy import fcluster, linkage

CREDIT = "Groove MIDI Dataset (Gillick, Roberts, Engel, Eck and Bamman; Google Magenta; CC BY 4.0)"
#: In the order of `Voice` in domain/theory.
VOICES = (
    (36,), (38, 40), (37,), (42, 22), (44,), (46, 26),
    (43, 58), (45, 47), (48, 50), (49, 52, 55, 57), (51, 53, 59),
)  # fmt: skip
VOICE_OF = {pitch: voice for voice, pitches in enumerate(VOICES) for pitch in pitches}
STEPS = 16
FEWEST_PERFORMANCES = 3
FEWEST_FILLS = 10
MOST_GROOVES = 24
#: A place that is hit more rarely is a slip or part of a fill.
RAREST = 0.08


def table(folder: Path) -> dict[str, Any]:
    played: dict[tuple[str, str], list[Any]] = defaultdict(list)
    with (folder / "info.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["split"] == "train" and row["time_signature"] == "4-4":
                bars = _bars(folder / row["midi_filename"])
                # A fill's last bar may hold only the crash that it lands on.
                bars = (
                    bars if row["beat_type"] == "beat" else bars[[bars[:, 0].sum((1, 2)).argmax()]]
                )
                played[row["style"].split("/")[0], row["beat_type"]].append(bars)
    styles = {}
    for (style, kind), beats in sorted(played.items()):
        if kind == "beat" and len(beats) >= FEWEST_PERFORMANCES:
            fills = played.get((style, "fill"), [])
            fill = _groove(fills, 0.02) if len(fills) >= FEWEST_FILLS else None
            styles[style] = {
                "grooves": [_groove(group, RAREST) for group in _groups(beats)],
                "fill": fill,
            }
    every_fill = [
        each for (_, kind), fills in sorted(played.items()) if kind == "fill" for each in fills
    ]
    return {"credit": CREDIT, "styles": styles, "fill": _groove(every_fill, 0.02)}


def _bars(path: Path) -> Any:
    """For each bar that has hits: whether, how hard and how late, by voice and step."""
    notes = [note for note in smf.notes(path) if note.pitch in VOICE_OF]
    bars = np.zeros((round(notes[-1].start * 4) // STEPS + 1, 3, len(VOICES), STEPS))
    for note in sorted(notes, key=lambda note: note.velocity):
        step = round(note.start * 4)
        bars[step // STEPS, :, VOICE_OF[note.pitch], step % STEPS] = (
            1,
            note.velocity,
            note.start * 4 - step,
        )
    return bars[bars[:, 0].any((1, 2))]


def _groups(performances: list[Any]) -> list[list[Any]]:
    chances = np.array([bars[:, 0].mean(0).ravel() for bars in performances])
    count = min(MOST_GROOVES, max(2, len(performances) // 2))
    labels = fcluster(linkage(chances, "ward"), count, "maxclust")
    return [
        [each for each, own in zip(performances, labels) if own == label]
        for label in sorted(set(labels))
    ]


def _groove(performances: list[Any], rarest: float) -> dict[str, Any]:
    """Each performance counts once, however long it is."""
    chance, velocity, lateness = np.mean([bars.mean(0) for bars in performances], 0)
    hits = [
        [
            int(voice),
            int(step),
            round(100 * share),
            round(velocity[voice, step] / share),
            round(100 * lateness[voice, step] / share),
        ]
        for (voice, step), share in np.ndenumerate(chance)
        if share >= rarest
    ]
    return {"examples": len(performances), "bars": sum(map(len, performances)), "hits": hits}
