"""A campaign is rounds of play in one home, each on a fresh set and judged by itself."""

import collections
import itertools
import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from event_log import export

from .mishaps import Mishaps
from .players import Agent, Hands
from .verdict import CHECKS, Record

#: Steps of work between two panics, at the least.
PANIC_EVERY = 400
PRODUCERS_CHANCE_IN_A_TICK = 0.12
SETTLING_S = 60


class Campaign:
    def __init__(self, studio, seed, version=None, script=None):
        self.studio, self.random = studio, random.Random(seed)
        self.live = studio.start_live(version=version, script=script)
        self.live.run(Path(__file__).with_name("on_console.py").read_text(encoding="utf-8"))
        self.mishaps = Mishaps(studio, self.live, self._branch())
        self.tally = collections.Counter()
        self.record = None
        self._rounds, self._judged = itertools.count(), 0

    def round(self, calls, loses_the_journal=False):
        """Plays `calls` of each agent, and returns the breaches by check."""
        self.live(f"producer.begin({self.random.random()}, {PRODUCERS_CHANCE_IN_A_TICK})")
        self.studio.env["SETWRIGHT_PANIC_EVERY"] = str(
            PANIC_EVERY + self.random.randrange(PANIC_EVERY)
        )
        number, serials = next(self._rounds), itertools.count()
        agents = [Agent(self.studio.env, self._branch(), f"{it}{number}", serials) for it in "ab"]
        hands = Hands(self.studio, self._branch())
        with hands.front:
            self._play(agents, hands, calls, loses_the_journal)
            theirs = {*self.live("producer.end()"), *hands.marks}
            self.live("standin.clear_faults()")
            for agent in [] if loses_the_journal else agents:
                self._follow_up(agent)
        for agent in agents:
            agent.client.close()
        self.studio.cli("stop")
        del self.studio.env["SETWRIGHT_PANIC_EVERY"]
        journal = self._new_journal() if loses_the_journal else self._latest_changes()
        calls = [call for agent in agents for call in agent.calls]
        self.record = Record(calls, self.live("witness.take()"), theirs, journal)
        breaches = {check.__name__: list(check(self.record)) for check in CHECKS}
        breaches.update(stores=list(self._unusable_stores()), engine=self._panics())
        breaches.update(replay=self._divergences())
        self._count()
        return {check: found for check, found in breaches.items() if found}

    def _branch(self):
        return random.Random(self.random.random())

    def _play(self, agents, hands, calls, loses_the_journal):
        is_over, is_calm = threading.Event(), threading.Event()
        clients = [agent.client.process.pid for agent in agents]
        with ThreadPoolExecutor(4) as pool:
            playing = [pool.submit(agent.play, calls, is_over) for agent in agents]
            riding = pool.submit(hands.play, is_over)
            striking = pool.submit(self.mishaps.play, hands, clients, is_calm)
            try:
                if loses_the_journal:
                    while len(agents[0].calls) < calls * 0.8 and not playing[0].done():
                        time.sleep(0.01)
                    is_calm.set()
                    striking.result()
                    self.mishaps.strike("journal_lost")
                for each in playing:
                    each.result()
            finally:
                is_over.set()
                is_calm.set()
        riding.result()
        striking.result()

    def _follow_up(self, agent):
        """Repeats the key of each write whose end the agent has not been told."""
        give_up = time.monotonic() + SETTLING_S
        for call in agent.calls:
            while _is_in_doubt(call.answers[-1]) and time.monotonic() < give_up:
                if _is_in_doubt(call.send(agent.client)):
                    time.sleep(0.05)

    def _latest_changes(self):
        total = self.studio.call("list_changes", limit=1)["total"]
        changes = self.studio.call("list_changes", limit=total - self._judged)["changes"]
        self._judged = total
        return {entry["id"]: entry for entry in changes}

    def _new_journal(self):
        assert self.studio.cli("journal", "reset").returncode == 0
        self._judged = 0

    def _unusable_stores(self):
        status = self.studio.call("get_status")
        if status["verdict"] != "OK" or status["unsettled"]:
            yield f"the status is {status}"
        questions = {"recall_memory": {}, "find_sounds": {"query": "reverb"}}
        for tool, arguments in dict(questions, ask_archive={"topic": "palette"}).items():
            answer = self.studio.call(tool, **arguments)
            if answer.get("outcome", {}).get("code") not in (None, "NO_EVIDENCE"):
                yield f"{tool} answers {answer}"
        self.studio.cli("stop")

    def _panics(self):
        """Those that were not asked for. redb's, at a damaged file, are caught and answered."""
        log = self.studio.home / "engine.log"
        lines = log.read_text(errors="replace").splitlines()
        log.unlink()
        self.mishaps.counts["actor_panics"] += sum("restarting" in line for line in lines)
        return [line for line in lines if "panicked at" in line and "/redb-" not in line]

    def _divergences(self):
        summary = json.loads(self.studio.cli("--json", "replay", export(self.studio)).stdout)
        for segment in self.studio.home.glob("events*.jsonl"):
            segment.unlink()
        self.tally["calls replayed whole"] += summary["calls"] - summary["replayed_in_part"]
        self.tally["calls replayed in part"] += summary["replayed_in_part"]
        return [summary["divergence"]] if summary["divergence"] else []

    def _count(self):
        record, tally = self.record, self.tally
        for call in record.calls:
            kind = record.ending(call)[0]
            tally["changes"] += bool(call.change)
            tally[f"changes {kind}" if call.change else "calls that began no change"] += 1
            tally["reverts applied"] += bool(call.reverts and kind == "applied")
            tally["keys repeated"] += len(call.answers) > 1
            if any(answer.kind == "indeterminate" for answer in call.answers):
                end = "settled" if kind != "indeterminate" else "unknowable"
                tally[f"indeterminate, then {end}" + " (journal lost)" * (not record.journal)] += 1
        for hand in ("producer", "surface"):
            tally[f"edits by the {hand}"] += sum(it["hand"] == hand for it in record.deeds)


def _is_in_doubt(answer):
    """A fault may also have turned away the repeat of a key, or come after the intent."""
    is_open = answer.kind == "indeterminate" and "closed the set" not in answer.text
    faults = ("JOURNAL_UNAVAILABLE", "INTERNAL", "STALE_STATE", "NO_STATE", "BUSY")
    return is_open or (not answer.change and any(f"code={it}" in answer.text for it in faults))
