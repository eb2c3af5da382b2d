"""Holds what Setwright said against what the witness saw. Each check yields its breaches."""

import collections
import json
import re
from dataclasses import dataclass


@dataclass
class Record:
    """Of one round."""

    calls: list
    deeds: list
    #: The marks of the producer and of the surface.
    theirs: set
    #: By id; nothing if the journal was lost.
    journal: dict | None

    def __post_init__(self):
        self.by_change = collections.defaultdict(list)
        for deed in self.deeds:
            batch = re.fullmatch(r"[a-z]+-(\d+)(-\d+-restore)?", deed["hand"])
            deed["change"], deed["restores"] = (f"c{batch[1]}", batch[2]) if batch else (None, None)
            self.by_change[deed["change"]].append(deed)
        self.call_of = {call.change: call for call in self.calls if call.change}
        self.owner = {mark: call for call in self.calls for mark in call.marks}

    def deeds_of(self, call):
        return self.by_change[call.change] if call.change else []

    def ending(self, call):
        """The last word on a call: its kind, and all that was said with it."""
        entry = (self.journal or {}).get(call.change)
        if entry:
            return entry["outcome"]["kind"], json.dumps(entry)
        answer = next((it for it in reversed(call.answers) if it.change), call.answers[-1])
        # That turns down the repeat of a key, and says nothing of how its change ended.
        if "was used by" in answer.text:
            told = [it for it in call.answers if it.change and "was used by" not in it.text]
            return (told[-1].kind, told[-1].text) if told else ("indeterminate", answer.text)
        return answer.kind, answer.text

    def is_present_after(self, deed, mark):
        balance = 0
        for each in self.deeds:
            balance += each["came"].count(mark) - (mark in each["gone"])
            if each is deed:
                return balance > 0


def applied_twice(record):
    """A mark comes once from its own change; after that only a revert or a restore brings it."""
    reverts = {call.change for call in record.calls if call.reverts}
    seen = set()
    for deed in record.deeds:
        if deed["restores"] or deed["change"] in reverts - {None}:
            continue
        # A move that fails has made its copy, and not deleted the original.
        call = record.call_of.get(deed["change"])
        if call and not call.marks and record.ending(call)[0] == "failed":
            continue
        is_accounted_for = record.journal is not None or deed["change"] in record.call_of
        for mark in filter(record.owner.get, deed["came"]):
            if mark in seen and is_accounted_for:
                yield f"{mark} came a second time, by {deed['hand']}"
            seen.add(mark)
    for call in record.calls:
        changes = {answer.change for answer in call.answers} - {None}
        if len(changes) > 1:
            yield f"the key {call.arguments['key']} made {sorted(changes)}"


def producers_edit_lost(record):
    """Their mark may go in two ways: a value set over it and named, or a confirmed deletion."""
    came = {}
    for deed in record.deeds:
        came.update(dict.fromkeys(set(deed["came"]) - set(came), deed["time"]))
        call = record.call_of.get(deed["change"])
        if deed["change"] is None or (call is None and record.journal is None):
            continue
        for mark in record.theirs.intersection(deed["gone"]):
            if call is None or not _may_remove(record, call, deed, mark, came[mark]):
                yield f"{mark} was removed by {deed['hand']}"


def _may_remove(record, call, deed, mark, came):
    kind, said = record.ending(call)
    if call.reverts or deed["restores"]:
        # A restore takes away what its change had brought: a copy, or what a revert had put back.
        own = [it for it in record.deeds_of(call) if not it["restores"]]
        is_spare = call.reverts or record.is_present_after(deed, mark)
        return bool(deed["restores"] and is_spare) and any(mark in it["came"] for it in own)
    if deed["gone"][mark] in call.marks:
        return kind != "applied" or not mark.endswith("x") or mark in said
    return call.confirms is not None and came < call.confirms


def untrue_outcome(record):
    for call in record.calls:
        kind, said = record.ending(call)
        deeds, key = record.deeds_of(call), call.arguments["key"]
        came = [mark for deed in deeds if not deed["restores"] for mark in deed["came"]]
        told = {it.kind for it in call.answers if it.change and "was used by" not in it.text}
        if told - {kind, "indeterminate"}:
            yield f"{key} was told {told}, and ended {kind}"
        if kind == "applied" and not set(call.marks) <= set(came):
            yield f"{key} is applied, but only {came} of {call.marks} came"
        if kind == "applied" and call.reverts and deeds and not _tells_of_remains(record, call):
            for mark in call.reverts.marks:
                if record.is_present_after(deeds[-1], mark):
                    yield f"{key} reverted {call.reverts.change}, and left {mark}"
        if kind == "refused" and deeds:
            yield f"{key} is refused, but {deeds[0]['hand']} wrote"
        if kind == "failed" and "not restored" not in said:
            for mark in call.marks:
                if deeds and record.is_present_after(deeds[-1], mark):
                    if not any(mark in it["gone"] for it in record.by_change[None]):
                        yield f"{key} failed and is restored, but left {mark}"
    if record.journal is None:
        return
    for change, deeds in record.by_change.items():
        if change and deeds and change not in record.call_of:
            yield f"{deeds[0]['hand']} wrote, and no call's key leads to it"
    witnessed = {mark for it in record.deeds if it["hand"] == "surface" for mark in it["came"]}
    for entry in record.journal.values():
        for edit in entry["edits"] if entry["tool"] == "surface" else ():
            for mark in re.findall(r"(?:surface|producer|agent)\d+\w+", edit["after"]):
                if mark not in witnessed:
                    yield f"{entry['id']} has a surface write {mark}, which never came"


def _tells_of_remains(record, call):
    said = " ".join([record.ending(call)[1], *(answer.text for answer in call.answers)])
    signs = "conflict, left as it is", '"conflicts": [{', "if it was moved, it stays"
    return any(sign in said for sign in signs)


def left_unsettled(record):
    """Only a batch that the closing of its set cut off, or whose journal was lost, may stay so."""
    for entry in (record.journal or {}).values():
        if entry["outcome"]["kind"] == "indeterminate" and "closed the set" not in entry["message"]:
            yield f"{entry['id']} is still indeterminate"


CHECKS = (applied_twice, producers_edit_lost, untrue_outcome, left_unsettled)
