"""Weights that tell a key from how long each pitch class sounds.

A key's score is linear in the shares of the pitch classes above its tonic, and in their square
roots. The two modes' weights are fitted together, by multinomial logistic regression.
"""

from __future__ import annotations

import csv
from pathlib import Path
from typing import Any

import numpy as np
import smf
from scipy.optimize import minimize

CREDIT = "POP909-CL (Yao et al., MIT) and the Mutopia Project (public domain and CC BY)"
FOLDS = 10
RIDGE = 0.02
#: These only bring the two kinds of feature to one size, for the ridge's sake.
SCALES = np.repeat([6.0, 3.0, 1.0], [12, 12, 1])


def table(folder: Path) -> dict[str, Any]:
    pop = _rows(folder / "pop_pitch_class.csv")
    scores = [row for row in _rows(folder / "labels.csv") if row["final_bass_is_tonic"] == "True"]
    totals = [[float(row[f"pc{each}"]) for each in range(12)] for row in pop]
    totals += [_totals(folder / row["file"]) for row in scores]
    features = _features(np.array(totals))
    keys = np.array([int(row["tonic_pc"]) + 12 * (row["mode"] == "minor") for row in pop + scores])
    is_right = np.zeros(len(keys), bool)
    for fold in range(FOLDS):
        held = np.arange(len(keys)) % FOLDS == fold
        weights = _fit(features[~held], keys[~held])
        is_right[held] = _scores(weights, features[held]).argmax(1) == keys[held]
    return {
        "credit": CREDIT,
        "pieces": len(keys),
        "cross_validated": {
            "pop": [int(is_right[: len(pop)].sum()), len(pop)],
            "mutopia": [int(is_right[len(pop) :].sum()), len(scores)],
        },
        "weights": (_fit(features, keys) * SCALES).round(2).tolist(),
    }


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _totals(path: Path) -> list[float]:
    notes = smf.notes(path)
    return [sum(note.length for note in notes if note.pitch % 12 == each) for each in range(12)]


def _features(totals: Any) -> Any:
    shares = totals / totals.sum(1, keepdims=True)
    above = np.stack([np.roll(shares, -tonic, 1) for tonic in range(12)], 1)
    return np.concatenate([above, np.sqrt(above), np.ones((len(totals), 12, 1))], 2) * SCALES


def _scores(weights: Any, features: Any) -> Any:
    return np.concatenate([features @ mode for mode in weights], 1)


def _fit(features: Any, keys: Any) -> Any:
    pieces = np.arange(len(keys))

    def loss(flat: Any) -> tuple[float, Any]:
        scores = _scores(flat.reshape(2, -1), features)
        chances = np.exp(scores - scores.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        cost = -np.log(chances[pieces, keys]).sum() + RIDGE * flat @ flat
        chances[pieces, keys] -= 1
        slopes = [np.einsum("nk,nkf->f", mode, features) for mode in np.split(chances, 2, 1)]
        return cost, np.concatenate(slopes) + 2 * RIDGE * flat

    start = np.zeros(2 * features.shape[2])
    return minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(2, -1)
