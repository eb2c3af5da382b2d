"""The fault campaign: short by default, and as long as is asked for.

SETWRIGHT_CAMPAIGN=10000 SETWRIGHT_SEED=1 pytest -s tests/test_campaign.py -k promises
"""

import json
import os
import shutil
import sys

import pytest
from harness import ROOT

if sys.platform != "linux":
    pytest.skip("only Linux can limit the files of another process", allow_module_level=True)

from campaign.rounds import Campaign

CHANGES = int(os.environ.get("SETWRIGHT_CAMPAIGN", "60"))
SEED = int(os.environ.get("SETWRIGHT_SEED", "0"))
VERSIONS = ["12.4", "11.3", "12.1"]
CALLS_IN_A_ROUND = min(CHANGES, 120)


def test_the_promises_hold_whatever_breaks(studio, tmp_path):
    campaign, rounds = Campaign(studio, SEED, VERSIONS[SEED % len(VERSIONS)]), 0
    mishaps = {*campaign.mishaps.KINDS, "journal_lost", "actor_panics"}
    while campaign.tally["changes"] < CHANGES or mishaps - set(+campaign.mishaps.counts):
        rounds += 1
        breaches = campaign.round(CALLS_IN_A_ROUND, loses_the_journal=rounds % 8 == 2)
        print(rounds, json.dumps({**campaign.tally, **campaign.mishaps.counts}, sort_keys=True))
        if breaches:
            story = tmp_path / "round.json"
            story.write_text(json.dumps(campaign.record, indent=1, default=_plain))
            pytest.fail(f"{json.dumps(breaches, indent=1)}\n{story} has the whole round")
    assert campaign.tally["changes applied"] > CHANGES / 2
    assert campaign.tally["calls replayed whole"] > CHANGES / 2
    assert campaign.tally["edits by the producer"] and campaign.tally["edits by the surface"]


def _plain(thing):
    if isinstance(thing, set):
        return sorted(map(str, thing))
    return {
        key: it for key, it in vars(thing).items() if key not in ("by_change", "call_of", "owner")
    }


# Each is a line of the script, and what a careless hand might make of it.
PLANTED = {
    "applied_twice": (
        "    read_back = None\n",
        "    read_back = None\n"
        "    again = [dict(it, optional=True) for it in request['steps']]\n"
        "    yield from _Batch(run, overwrites).run_steps(dict(request, steps=again))\n",
    ),
    "producers_edit_lost": (
        "            notes.edit(target, step)",
        "            target.remove_notes_extended(0, 128, 0.0, 64.0)\n"
        "            target.name = ''\n"
        "            notes.edit(target, step)",
    ),
    "untrue_outcome": (
        "    read_back = None\n",
        "    read_back = None\n    if batch[-1] in '369': verdict = {'status': 'stale'}\n",
    ),
}


@pytest.mark.parametrize("check", PLANTED)
def test_a_planted_fault_is_caught(studio, tmp_path, check):
    script = shutil.copytree(ROOT / "remote_script" / "Setwright", tmp_path / "Setwright")
    batches, (sound, faulty) = script / "handlers" / "batches.py", PLANTED[check]
    source = batches.read_text(encoding="utf-8")
    assert source.count(sound) == 1
    batches.write_text(source.replace(sound, faulty), encoding="utf-8")
    campaign = Campaign(studio, SEED, script=script)
    campaign.mishaps.KINDS = ("connection_cut",)
    assert any(check in campaign.round(12) for _ in range(12))
