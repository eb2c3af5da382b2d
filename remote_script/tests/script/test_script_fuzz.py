"""Whatever a frame holds, it gets one well-formed answer and the script serves on."""

import json
import runpy
import struct

from script_fuzzer import cases, damaged
from script_rig import ID, SCRIPT, call, check, field, frame, put

# Its package cannot be imported outside Live.
Connection = runpy.run_path(str(SCRIPT / "connection.py"))["Connection"]
VOLUME = ["tracks", 0, "mixer_device", "volume"]
NOTE = [60, 0.0, 1.0, 100, 1.0, 0, 64, False]
PIECES = [b"NaN", b"-Infinity", b"1e999", b"9" * 5000, b"[" * 2000, b"\xff", b"\\ud800", b'"', b"0"]


def strict(text):
    """As the engine reads it."""
    message = json.loads(text)
    json.dumps(message, allow_nan=False)
    return message


class Wire:
    """A socket that brings its bytes in pieces, one a tick."""

    def __init__(self, pieces):
        self.pieces, self.sent, self.is_due = pieces, b"", False

    def recv(self, _):
        self.is_due = not self.is_due
        if self.is_due and self.pieces:
            return self.pieces.pop(0)
        raise BlockingIOError

    def send(self, data):
        self.sent += data
        return len(data)

    def close(self, *_):
        pass

    setblocking = setsockopt = close


def test_a_damaged_stream_gives_its_whole_frames_up_to_the_first_bad_one():
    good = {"op": "batch", "id": 7, "steps": [put(["tempo"], 99.5), check(["loop"], [1])]}
    refused = 0
    for number, dice in cases():
        body = bytearray(json.dumps(damaged(dice, good)).encode())
        for _ in range(dice.randrange(3)):
            at = dice.choice([dice.randrange(len(body)), body.find(b"99.5")])
            body[at : at + dice.choice([0, 1, 4])] = dice.choice(PIECES)
        length = dice.choice([len(body)] * 8 + [0, len(body) - 1, 2**24 + 1, 2**32 - 1])
        stream = frame(good) + struct.pack(">I", length) + body + frame(good)
        cuts = sorted({0, len(stream), *(dice.randrange(len(stream)) for _ in range(3))})
        wire = Wire([stream[start:end] for start, end in zip(cuts, cuts[1:])])
        connection, messages = Connection(wire), []
        connection.is_trusted = True
        for _ in cuts:
            connection.receive()
            messages += iter(connection.next_message, None)
        if connection.is_open:
            assert messages == [good, strict(body), good], number
        else:
            refused += 1
            assert messages == [good] and len(wire.sent) < 400, number
            assert strict(wire.sent[4:])["error"].startswith("the frame was refused: "), number
    assert 0 < refused < len(cases())


def requests(engine, clip):
    volume = {"id": "song", "path": VOLUME}
    shapes = {
        "song": [field("tempo"), field("tracks", shape="track")],
        "track": [ID, field("name", when="some"), field("clip_slots", each=["has_clip"])],
    }
    read = {"shapes": shapes, "picks": {"some": {"positions": [1], "names": ["midi"]}}}
    tempo = {"do": "set", "path": ["tempo"], "value": 0.5, "how": "unit", "ends": [60, 180]}
    return [
        {"op": "read", **read, "members": [{"on": "song", "path": ["tempo"]}]},
        engine.batch_request(
            check(["is_playing"], False), put([*VOLUME, "value"], 0.5), read=read, tidy=[]
        ),
        engine.batch_request(
            {"do": "notes", "on": clip, "add": [NOTE]}, tidy=[put(["loop"], True)]
        ),
        {"op": "result", "batch": "never sent"},
        {"op": "search", "searches": [{"parameter": volume, "at": [0.5], "text": "0 dB"}]},
        {"op": "browse", "folders": [{"path": ["midi_effects"], "positions": [], "stamp": 1}]},
        {"op": "inspect", "on": "song", "path": [*VOLUME, "str_for_value"], "args": [0.5]},
        {"op": "surface", "steps": [{**tempo, "is_kept": True}], "watch": [{"path": ["tempo"]}]},
        {"op": "ledger", "run": engine.identity["run"], "known": 0},
    ]


def test_a_damaged_request_gets_one_answer_and_leaves_nothing_running(rig, engine):
    slot = ["tracks", 0, "clip_slots", 0]
    engine.batch(call([*slot, "create_clip"], 4.0))
    engine.batch({"do": "get", "on": "song", "path": [*slot, "clip"], "bind": "clip"})
    assert all("error" not in json.dumps(engine.ask(**each)) for each in requests(engine, "clip"))
    failed = 0
    for number, dice in cases(cost=2):
        request = damaged(dice, dice.choice(requests(engine, "clip")))
        engine.send(**request, id=number)
        reply = strict(json.dumps(engine.reply()))
        assert set(reply) in ({"id", "ok"}, {"id", "error"}) and reply["id"] == number, request
        assert len(reply.get("error", "")) <= 1000, request
        failed += "error" in reply
        if isinstance(request.get("batch"), str):
            assert engine.result(request["batch"])["status"] != "running", request
    assert 0 < failed < len(cases(cost=2))
    assert not rig.host.surface._server._jobs
