"""Those who write through Setwright: agents over MCP, and a surface over OSC."""

import contextlib
import itertools
import re
import threading
import time
from dataclasses import dataclass, field

from harness import change, step
from mcp_wire import Mcp
from surfaces import Front

#: So that names, levels and notes stay unique within a round.
MOST_CALLS = 140


@dataclass
class Call:
    """One write, with every answer that its key has had."""

    tool: str
    arguments: dict
    marks: list = field(default_factory=list)
    reverts: "Call | None" = None
    #: When the refusal that this call confirms had been read.
    confirms: float | None = None
    answers: list = field(default_factory=list)

    def send(self, client):
        began = time.monotonic()
        text = client.text(self.tool, **self.arguments)
        self.answers.append(Answer(text, began, time.monotonic()))
        return self.answers[-1]

    @property
    def change(self):
        return next(filter(None, (answer.change for answer in self.answers)), None)


@dataclass
class Answer:
    text: str
    began: float
    ended: float

    @property
    def kind(self):
        return re.match(r"outcome=(\w+)", self.text)[1]

    @property
    def change(self):
        named = re.match(r".* change=(c\d+)|.*\n.* key .* was used by (c\d+)", self.text)
        return named and (named[1] or named[2])


class Agent:
    def __init__(self, env, random, name, serials):
        self.client, self.random, self.name = Mcp(env), random, name
        self.client.initialize()
        self.calls, self._serials, self._keys = [], serials, itertools.count()

    def play(self, calls, is_over):
        for _ in range(min(calls, MOST_CALLS)):
            if is_over.is_set():
                return
            if self.random.random() < 0.05:
                self._consult_a_store()
            call = self._next_call()
            answer = self._make(call)
            if "NEEDS_CONFIRMATION" in answer.text and self.random.random() < 0.5:
                plan = re.search(r"plan=(p\d+)", answer.text)[1]
                self.calls.remove(call)
                confirming = Call("apply_plan", {"plan": plan}, call.marks, confirms=answer.ended)
                answer = self._make(confirming)
            elif answer.kind == "refused" and not answer.change:
                # Otherwise a broken engine would use up the round's calls in no time.
                time.sleep(0.02 if "code=NOT_FOUND" in answer.text else 0.1)

    def _make(self, call):
        """Some calls are sent again with their key, as by a client that timed out."""
        call.arguments.update(apply=True, key=f"{self.name}-{next(self._keys)}")
        self.calls.append(call)
        answer = call.send(self.client)
        if self.random.random() < (0.5 if answer.kind == "indeterminate" else 0.05):
            answer = call.send(self.client)
        return answer

    def _consult_a_store(self):
        tool, arguments = self.random.choice(
            [
                ("remember", {"text": f"never more than {self.random.randrange(9)} reverbs"}),
                ("find_sounds", {"query": "reverb"}),
                ("ask_archive", {"topic": "palette"}),
            ]
        )
        self.client.call(tool, **arguments)

    def _next_call(self):
        choose, between, roll = self.random.choice, self.random.randint, self.random.random()
        reverted = [call.reverts for call in self.calls if call.reverts]
        standing = [
            call
            for call in self.calls[-12:]
            if call.answers[-1].kind == "applied" and not call.reverts and call not in reverted
        ]
        if roll < 0.25 and standing:
            target = choose(standing)
            return Call("revert_change", {"change": target.change}, reverts=target)
        if roll < 0.35:
            doomed = choose([self._clip(), self._clip(), "track 5", "track 6", "scene 5"])
            return Call("delete_objects", {"targets": [doomed]})
        if roll < 0.39:
            move = {"from": self._clip(), "to": self._clip(), "move": True}
            return Call("copy_objects", {"items": [move]})
        number = next(self._serials)
        steps = self.random.sample(self._steps(number), choose([1, 1, 2, between(2, 4)]))
        # Last, so that no other step can name what it makes.
        steps.sort(key=lambda pair: pair[0]["tool"] == "create_objects")
        if len(steps) == 1:
            ((only, mark),) = steps
            return Call(only["tool"], only["arguments"], [mark])
        return Call("apply_plan", {"steps": [it for it, _ in steps]}, [it for _, it in steps])

    def _steps(self, number):
        """Each with its mark. No step overwrites another's."""

        def value(target, name, mark):
            return step("set_values", changes=[change(target, name, mark)]), mark

        def create(kind):
            mark = f"agent{number}{kind}"
            return step("create_objects", items=[{"kind": kind, "name": mark}]), mark

        pitch, start = 36 + number // 16, number % 16 / 4
        note = step("write_notes", target=self._clip(), notes=f"1|{start + 1:g} {pitch} 1/16")
        named = self.random.choice([self._track(), self._clip(), "scene 2"])
        return [
            value(self._track(), "volume", f"{-1.1 - number / 10:.1f} dB"),
            value(named, "name", f"agent{number}name"),
            value("main/EQ Eight", "1 Frequency A", f"{300 + number} Hz"),
            create(self.random.choice(["midi_track", "scene"])),
            (note, f"note {pitch} {start:g}"),
        ]

    def _track(self):
        return f"track {self.random.choice([1, 2, 3, 4, 1, 2, 3, 4, 5, 6])}"

    def _clip(self):
        return f"{self._track()}/{self.random.choice(['scene 1', 'scene 1', 'scene 2', 'bar 1'])}"


class Hands:
    """A surface that rides faders and renames tracks, on whichever engine is serving."""

    def __init__(self, studio, random):
        self.front, self.random, self.marks = Front(studio), random, []
        self.surface = self.front.surface()
        threading.Thread(target=self._follow_the_engine, daemon=True).start()

    def _follow_the_engine(self):
        with contextlib.suppress(AssertionError, ValueError):
            while True:
                self.front.wait_until_open()
                self.surface.to = ("127.0.0.1", self.front.port)

    def lose_the_engine(self):
        """Its port is no longer ours."""
        self.surface.to = None

    def play(self, is_over):
        while not is_over.wait(self.random.uniform(0.05, 0.5)) and len(self.marks) < 900:
            track, is_ride = self.random.randrange(5), self.random.random() < 0.6
            for _ in range(3 if is_ride else 1):
                number = len(self.marks)
                value = 0.9375 + number / 16384 if is_ride else f"surface{number}x"
                self.marks.append(str(value))
                with contextlib.suppress(TypeError):
                    address = "/live/track/set/" + ("volume" if is_ride else "name")
                    self.surface.send(address, track, value)
                time.sleep(0.015)
