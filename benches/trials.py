"""The offline search and the critics, on mixes that the tests' helpers make of the shared loops."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Iterator

from figures import Figure, skipped
from rig import ROOT, SHARED

BARS, TRACKS, PLAYBACK_S = 8, 8, 16.0
FEWEST_CANDIDATES = 200
BAND_EDGES_HZ = [17.8, 56.2, 141, 355, 891, 2239, 5623, 11220, 22050]
MOVES = [
    *("tighten_low_end", "widen_stereo", "make_punchier", "darken_without_losing_width"),
    *("make_kick_bass_lock", "reduce_foreground_competition", "increase_forward_motion"),
    *("open_chorus", "add_warmth", "shape_transients", "add_space", "recover_energy"),
]
#: None of these was used to set a limit.
SEEDS = range(100, 108)
CLEAN_SEEDS = range(100, 140)


@contextlib.contextmanager
def desk(binary: Path) -> Iterator[Any]:
    os.environ["SETWRIGHT_BINARY"] = str(binary)
    sys.path.insert(0, str(ROOT / "tests"))
    import harness
    import mixes

    with tempfile.TemporaryDirectory(prefix="setwright-bench-") as folder:
        with contextlib.closing(harness.Studio(Path(folder, "home"))) as studio:
            yield mixes.Desk(studio)


def measure_search(binary: Path) -> Iterator[Figure]:
    if not (SHARED / "audio").is_dir():
        yield skipped("The offline search", "needs the loops in $SETWRIGHT_SHARED")
        return
    with desk(binary) as at:
        import mixes

        halves = [mixes.clean(seed, BARS) for seed in (4, 6)]
        at.lay(
            {f"{role} {n}": mixes.gain(it, -3) for n in (0, 1) for role, it in halves[n].items()}
        )
        before = at.hear(f"bars 1-{BARS}")["main"]
        began = time.perf_counter()
        first = at.studio.call("apply_plan", move=MOVES[0], amount="3 dB")["trial"]["candidates"]
        seconds = time.perf_counter() - began
        yield Figure(
            f"A search of {TRACKS} tracks by {BARS} bars, with reading the takes",
            f"{first} candidates in {seconds / PLAYBACK_S:.2f} of one playback ({seconds:.2f} s)",
            f"{FEWEST_CANDIDATES} in under 1",
            first >= FEWEST_CANDIDATES and seconds < PLAYBACK_S,
        )
        errors = {}
        for move in MOVES:
            done = at.studio.call("apply_plan", move=move, apply=True)
            after = at.heard()["main"]
            bands = zip(BAND_EDGES_HZ, BAND_EDGES_HZ[1:], done["trial"]["predicted_bands_db"])
            errors[move] = max(
                abs(mixes.level(after, low, high) - mixes.level(before, low, high) - predicted)
                for low, high, predicted in bands
            )
            if done["outcome"]["kind"] == "applied":
                at.studio.revert(done)
        worst = max(errors, key=errors.__getitem__)
        yield Figure(
            f"The worst band's error of prediction, over {len(MOVES)} moves",
            f"{errors[worst]:.2f} dB, for {worst}",
            "within 1 dB",
            bool(errors[worst] <= 1),
        )


def measure_faults(binary: Path) -> Iterator[Figure]:
    if not (SHARED / "audio").is_dir():
        yield skipped("Planted faults", "needs the loops in $SETWRIGHT_SHARED")
        return
    with desk(binary) as at:
        import faults

        scores = [(fault, faults.score(at, fault, n)) for fault in faults.FAULTS for n in SEEDS]
        false = [each for seed in CLEAN_SEEDS for each in faults.false_findings(at, seed)]
    found = [(fault.__name__, score.is_found) for fault, score in scores]
    halved = [(it.__name__, score.is_halved) for it, score in scores if it in faults.MIX_FAULTS]
    yield share("Planted faults found and located", found, 0.9)
    yield share("Mix faults at least halved by the plan", halved, 0.8)
    kinds = ", ".join(sorted({each["kind"] for each in false}))
    yield Figure(
        "Findings in clean mixes",
        f"{len(false)} in {len(CLEAN_SEEDS)} {kinds}".strip(),
        "at most 1 in 10",
        10 * len(false) <= len(CLEAN_SEEDS),
    )


def share(name: str, results: list[tuple[str, bool]], least: float) -> Figure:
    missed = [fault for fault, is_good in results if not is_good]
    good = len(results) - len(missed)
    which = "".join(f"; {missed.count(it)} {it} missed" for it in sorted(set(missed)))
    return Figure(
        name, f"{good} of {len(results)}{which}", f"{least:.0%}", good >= least * len(results)
    )
