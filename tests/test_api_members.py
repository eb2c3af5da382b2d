"""Every member of Live's that can be sent is in the survey of its API, and every operation is
one that the script knows."""

import ast
import collections
import hashlib
import importlib.machinery
import io
import json
import os
import re
import socket
import struct
import time
import traceback
import zlib

import pytest
from api_survey import APP, SONG, Inspector, NotInLive, Survey, numbers, shapes_sent
from event_log import events, export
from harness import ROOT, write_wav
from live_wire import announcement_file, connect, receive, send

BROWSER = "Browser.Browser"
OLDEST, TAKE_LANES = (11, 1, 0), (12, 2, 7)
TRACK, CLIP, DEVICE = "Track.Track", "Clip.Clip", "Device.Device"
PARAMETER = "DeviceParameter.DeviceParameter"
# The beliefs also name members that must not exist; `selftest` runs them all.
SCRIPT = [
    ast.parse(path.read_text(encoding="utf-8"))
    for path in (ROOT / "remote_script" / "Setwright").rglob("*.py")
    if path.name != "beliefs.py"
]
BRIDGE = {
    path.stem: re.sub(r"(?m)^\s*//.*", "", path.read_text(encoding="utf-8")).split("#[cfg(test)]")[
        0
    ]
    for path in (ROOT / "actors" / "src" / "live_bridge").glob("*.rs")
}


@pytest.fixture
def survey(shared):
    return Survey(shared / "live" / "api.json")


def nodes(trees):
    return [node for tree in trees for node in ast.walk(tree)]


def exists(survey, owners, path):
    for owner in owners:
        try:
            survey.member(survey.follow(owner, path[:-1]), path[-1])
            return True
        except NotInLive:
            continue
    return False


# What the script calls its Live objects, and the classes that each may be.
RECEIVERS = {
    "app": [APP],
    "song": [SONG],
    "_timer": ["Base.Timer"],
    "parameter": ["DeviceParameter.DeviceParameter"],
    "clip": [CLIP],
    "note": ["Clip.MidiNote"],
    "canonical_parent": [DEVICE, "ClipSlot.ClipSlot"],
    "holder": [TRACK, "Chain.Chain", PARAMETER],
    "track": [TRACK],
    "master_track": [TRACK],
    "selected_track": [TRACK],
    "slot": ["ClipSlot.ClipSlot"],
    "view": ["Song.Song.View"],
    "mixer": ["MixerDevice.MixerDevice", "ChainMixerDevice.ChainMixerDevice"],
    "device": [DEVICE],
    "envelope": ["Envelope.Envelope"],
    "event": ["Envelope.EnvelopeEvent"],
    "shape": ["Envelope.EnvelopeEventControlCoefficients"],
    "thing": [TRACK, DEVICE, CLIP, "DeviceParameter.DeviceParameter"],
    "sample": ["Sample.Sample"],
    "marker": ["Clip.WarpMarker"],
    "like": [CLIP],
    "item": ["Browser.BrowserItem"],
    "entry": ["Track.RoutingType"],
    "send": ["DeviceParameter.DeviceParameter"],
}
PYTHON = [os, os.path, json, re, socket, socket.socket, struct, time, traceback, zlib, hashlib]
PYTHON += [collections, collections.deque, collections.OrderedDict, hashlib.sha256(), io.StringIO]
PYTHON += [re.match("", ""), re.compile(""), str, bytes, list, set, StopIteration]
PYTHON += [importlib.machinery.ModuleSpec("", None), importlib.machinery.SourceFileLoader]
# A script's host object is not part of the `Live` package.
NOT_SURVEYED = {"log_message", "show_message"}


def invented_in_script(survey, trees):
    """The attributes that belong neither to Live, nor to Python, nor to the script itself."""
    known = NOT_SURVEYED | {name for each in PYTHON for name in dir(each)}
    uses = []
    for node in nodes(trees):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            known.add(node.name)
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            known.add(getattr(node, "attr", None) or getattr(node, "id", ""))
        if isinstance(node, ast.Attribute):
            uses.append((ast.unparse(node.value), node.attr))
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("getattr", "hasattr"):
            if isinstance(node.args[1], ast.Constant) and ast.unparse(node.args[0]) != "socket":
                uses.append((ast.unparse(node.args[0]), node.args[1].value))

    def is_real(receiver, name):
        path, last = f"{receiver}.{name}"[len("Live.") :], receiver.rpartition(".")[2]
        if receiver.split(".")[0] == "Live":
            return any(
                f"{key}.".startswith(f"{path}.") for key in [*survey.classes, *survey.functions]
            )
        # On its own, `browser` is the script's module.
        if receiver.endswith(".browser"):
            return exists(survey, [BROWSER], [name])
        if receiver == "beliefs" or (receiver == "entry" and name in dir(dict)):
            return True
        if receiver.endswith(".get_current_beats_song_time()"):
            return exists(survey, ["Song.BeatTime"], [name])
        if receiver == "value" and name not in {*known, "_live_ptr"}:
            return exists(survey, RECEIVERS["entry"], [name])
        if last in RECEIVERS or receiver.startswith("present["):
            return exists(survey, RECEIVERS.get(last, RECEIVERS["note"]), [name])
        return name in known or name == "_live_ptr"

    return [f"{receiver}.{name}" for receiver, name in uses if not is_real(receiver, name)]


def constant(name):
    (value,) = [
        node.value
        for node in nodes(SCRIPT)
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name
    ]
    return eval(ast.unparse(value))


def test_the_script_names_only_real_members(survey):
    assert invented_in_script(survey, SCRIPT) == []
    (specification,) = survey.classes["Clip.MidiNoteSpecification"]["constructor"]
    assert set(constant("COLUMNS")) == {argument["name"] for argument in specification["args"]}
    for column in constant("COLUMNS"):
        survey.check_settable("Clip.MidiNote", [column], OLDEST)
    for name in constant("MIXER_PARAMETERS"):
        assert exists(survey, RECEIVERS["mixer"], [name]), name
    for step in constant("END_UNDO_STEP"):
        survey.member(SONG, *step["path"])


@pytest.mark.parametrize(
    "source",
    ["song.save()", "clip.notes", "Live.Base.Clock", "x.freeze()", "getattr(thing, 'index')"],
)
def test_an_invented_member_in_the_script_is_noticed(survey, source):
    assert len(invented_in_script(survey, [ast.parse(source)])) == 1


OWNERS = dict.fromkeys(["Track", "Group", "Return", "Main"], TRACK)
OWNERS.update(Song=SONG, Scene="Scene.Scene", Locator="Song.CuePoint", Clip=CLIP, Device=DEVICE)
OWNERS.update(Chain="Chain.Chain", Take="TakeLane.TakeLane", Groove="Groove.Groove")
PROPERTIES = (ROOT / "domain/set/src/property/table.rs").read_text(encoding="utf-8")
# The API's class for each class of device that a row names.
DEVICES = {
    "OriginalSimpler": "Simpler",
    "InstrumentVector": "Wavetable",
    "Compressor2": "Compressor",
    "Hybrid": "HybridReverb",
    "InstrumentMeld": "Meld",
    "Transmute": "SpectralResonator",
}


def as_path(text):
    return [int(part) if part.isdigit() else part for part in text.split(".")]


def check_properties(survey, source):
    """Returns the number of rows."""

    def version(option, row):
        given = re.search(rf"\.{option}\(Version\((\d+), (\d+), (\d+)\)", row)
        return given and tuple(map(int, given.groups()))

    def owner_class(owner, row):
        classes = re.search(r"\.on\((&\[.*?\]|\w+)\)", row)
        if not classes:
            return OWNERS[owner]
        name = re.search(r"\w+", groups.get(classes[1], classes[1]))[0]
        name = "Rack" if name.endswith("GroupDevice") else DEVICES.get(name, name)
        return f"{name}Device.{name}Device"

    groups = dict(re.findall(r"(?s)const (\w+): &\[[&\w]+\] = (&\[.*?\]);", source))
    rows = re.findall(r'(?m)^ +[A-Z_\d]+ = \("\w+", (&\[.*?\]|\w+), "([\w.]+)",(.*);$', source)
    for owners, member, rest in rows:
        writable_since = version("writable_since", rest) or version("since", rest) or OLDEST
        for owner in re.findall(r"\w+", groups.get(owners, owners)):
            # A take lane is there only from the version that lists them.
            since = TAKE_LANES if owner == "Take" else version("since", rest) or OLDEST
            settable = [member, *re.findall(r'\.switch\("(\w+)"', rest)]
            for path in map(as_path, settable + re.findall(r'\.(?:menu|only_if)\("(\w+)"', rest)):
                for live in since, (12, 4, 6):
                    survey.follow(owner_class(owner, rest), path, live)
            if not re.search(r"\.(read_only|watched|via)\(", rest):
                for path in map(as_path, settable):
                    survey.check_settable(
                        owner_class(owner, rest), path, max(since, writable_since)
                    )

    return len(rows)


def test_every_property_exists_and_can_be_set_from_the_version_that_the_table_gives(survey):
    assert check_properties(survey, PROPERTIES) == len(
        re.findall(r"(?m)^ +[A-Z_\d]+ = ", PROPERTIES)
    )


@pytest.mark.parametrize(
    "right, wrong",
    [
        ('"mixer_device.panning.value"', '"panning"'),
        (".since(Version(12, 0, 5))", ""),
        (".writable_since(Version(12, 1, 0))", ""),
        ('"song_length", Time).read_only()', '"song_length", Time)'),
    ],
)
def test_a_wrong_row_in_the_table_is_noticed(survey, right, wrong):
    with pytest.raises(NotInLive):
        check_properties(survey, PROPERTIES.replace(right, wrong))


REACHED = {*OWNERS.values(), "ClipSlot.ClipSlot", "DeviceParameter.DeviceParameter"}
REACHED |= {"Track.RoutingType", "DrumPad.DrumPad", APP, BROWSER}
WIRE_WORDS = {node.value for node in nodes(SCRIPT) if isinstance(node, ast.Constant)}
# These read replies or carry frames, and send no path.
WITHOUT_PATHS = {"mod", "link", "decode"}


def invented_in_bridge(survey, source):
    """The words in quotes that are no member, no word of the script's, and no name of our own."""
    # A path that is put together piece by piece is followed in the broad run below.
    source = re.sub(r'"[^"]*\{way\}"', "", source)
    source = re.sub(r"\{\w*\}", "0", source)
    ours = set(
        re.findall(r'(?:field|\.shape|\.when|\.with|\.starts_with|\.contains)\(\s*"(\w+)"', source)
    )
    ours |= {"what", "probe", "entries", "has_more", "snake_case"}
    on_song = re.findall(r'(?:Member::song|by_position)\(\s*"([^"]+)"', source)
    words = set(re.findall(r'"([a-z_]+(?:\.\w+)*)"', source)) - WIRE_WORDS - ours

    def is_real(owners, word):
        path = as_path(word.removeprefix("app."))
        return exists(survey, owners, path[:-1] if isinstance(path[-1], int) else path)

    return sorted(
        {word for word in words if not is_real(REACHED, word)}
        | {word for word in on_song if not is_real([APP if "app." in word else SONG], word)}
    )


def test_the_bridge_names_only_real_members(survey):
    sources = {name: text for name, text in BRIDGE.items() if name not in WITHOUT_PATHS}
    assert {"lower", "shapes", "playback"} <= set(sources)
    invented = {name: invented_in_bridge(survey, text) for name, text in sources.items()}
    assert {name: words for name, words in invented.items() if words} == {}


@pytest.mark.parametrize(
    "source",
    ['Member::song("fire")', 'slot.then("consolidate")', 'field("a", "mixer_device.gain")'],
)
def test_an_invented_member_in_the_bridge_is_noticed(survey, source):
    assert len(invented_in_bridge(survey, source)) == 1


def values(target, **named):
    return [{"target": target, "name": name, "value": value} for name, value in named.items()]


def load_and_draw(studio, live):
    sample = write_wav(studio.home / "samples" / "Kick.wav")
    live(f"standin.add_place({str(studio.home / 'samples')!r})")
    calls = [
        ("load_sound", {"target": "track 2", "sound": str(studio.home / "samples")}),
        ("load_sound", {"target": "track 1", "sound": "Operator"}),
        ("copy_objects", {"items": [{"from": "track 1/Utility", "to": "track 4"}]}),
        ("copy_objects", {"items": [{"from": "track 1/Auto Filter", "to": "track 3"}]}),
        ("write_automation", {"target": "track 2/scene 2", "recipe": "fade_in"}),
        ("delete_objects", {"targets": ["track 1/Auto Filter", "track 2/device 1/C1"]}),
    ]
    done = [studio.apply(tool, confirm=True, **arguments) for tool, arguments in calls]
    for result in reversed(done):
        studio.revert(result)
    # An older Live refuses these.
    for at in "track 3/scene 1", "track 3/bar 1":
        studio.call("load_sound", target=at, sound=sample, apply=True)
    lane = studio.call("write_automation", target="track 3", recipe="fade_out", range="bars 1-2")
    studio.call("apply_plan", plan=lane.get("plan"))


def do_a_bit_of_everything(studio, live):
    live("standin.add_device(song.tracks[0], 'Auto Filter') and None")
    live("rack = standin.add_device(song.tracks[0], 'Audio Effect Rack')")
    live("standin.add_device(standin.add_chain(rack), 'Utility') and None")
    live("slot, mixer = song.tracks[1].clip_slots[1], song.tracks[1].mixer_device")
    live("slot.create_clip(4.0) and None")
    live("slot.clip.create_automation_envelope(mixer.sends[0]).insert_step(1.0, 1.0, 0.5)")
    load_and_draw(studio, live)
    kinds = "midi_track", "audio_track", "return_track", "scene"
    items = [{"kind": kind, "name": f"New {kind}"} for kind in kinds]
    items += [{"kind": "midi_clip", "at": f"track 1/{at}"} for at in ("scene 1", "bar 1")]
    items += [{"kind": "locator", "at": "bar 3"}, {"kind": "locator", "at": "bar 90"}]
    changes = values("song", tempo="99", meter="2/2", scale="D Dorian", swing="10%", metronome="on")
    changes += values("track 1", name="Bass", color="red", volume="-6 dB", pan="9L", mute="on")
    changes += values("track 2", solo="on", arm="on", monitoring="off", **{"send A": "-9 dB"})
    changes += values("main", volume="-1 dB") + values("scene 2", name="Verse", tempo="90")
    changes += values("track 1/scene 1", name="A", mute="on", length="2 bars", launch_mode="gate")
    changes += values("track 1/Auto Filter", Frequency="250 Hz", on="off")
    copies = [
        {"from": "Bass/scene 1", "to": "Bass/scene 3"},
        {"from": "Bass/scene 1", "to": "Bass/bar 9", "length": "8 bars"},
        {"from": "Bass/bar 1", "to": "Bass/bar 5", "move": True},
        {"from": "scene 1", "to": "scene 4"},
        {"from": "Bass"},
    ]
    doomed = ["track 1/scene 1", "track 1/bar 9", "New audio_track", "return C", "scene 2"]
    calls = [
        ("create_objects", {"items": items}),
        ("set_values", {"changes": changes}),
        ("write_notes", {"target": "Bass/scene 1", "notes": "1|1 C3 1/4"}),
        ("copy_objects", {"items": copies}),
        ("delete_objects", {"targets": [*doomed, "locator 1"]}),
    ]
    done = [studio.apply(tool, confirm=True, **arguments) for tool, arguments in calls]
    for result in reversed(done):
        studio.revert(result)
    studio.apply("write_notes", target="track 2/scene 1", notes="1|1 C3 1/4")
    studio.call("critique_set")
    actions = [
        ("select", "track 2/scene 1"),
        ("locate", "bar 2"),
        ("play", "bar 3"),
        ("stop", None),
    ]
    actions += [("continue", None), ("launch", "track 2/scene 1"), ("launch", "scene 1")]
    actions += [("stop_clips", "track 2"), ("stop_clips", None), ("back_to_arrangement", None)]
    actions += [("show", "session"), ("stop_recording", None), ("re_enable_automation", None)]
    for action, target in [*actions, ("loop_off", None)]:
        studio.call("control_playback", action=action, target=target)
    studio.call("control_playback", action="loop", range="bars 1-2")


WRITTEN_IN_EVERY_VERSION = set(
    "create_midi_track create_audio_track create_return_track create_scene create_clip "
    "duplicate_track duplicate_clip_to duplicate_clip_to_arrangement set_or_delete_cue jump "
    "delete_clip delete_track delete_return_track delete_scene start_playing stop_playing "
    "continue_playing fire stop_all_clips value tempo_enabled loop_end detail_clip "
    "move_device delete_device delete_all_chains choke_group show_view".split()
)


@pytest.mark.parametrize("version", ["11.1.0", "11.3", "12.1", "12.4"])
def test_every_path_of_a_broad_run_resolves_by_type_in_that_version(studio, survey, version):
    live = studio.start_live(version=version)
    do_a_bit_of_everything(studio, live)
    version = numbers(studio.call("get_status")["live_version"])
    inspector = Inspector(survey, version, shapes_sent(live))
    for event in events(export(studio)):
        if event["kind"] == "live":
            inspector.exchange(event["request"], event["reply"]["Ok"]["body"])
    assert WRITTEN_IN_EVERY_VERSION - inspector.written == set()


@pytest.mark.parametrize(
    "step",
    [
        {"do": "call", "path": ["tracks", 0, "create_midi_clip"], "args": [0, 4]},
        {"do": "call", "path": ["create_scene"], "args": []},
        {"do": "call", "path": ["scenes", 0, "delete_clip"], "args": []},
        {"do": "call", "path": ["duplicate_track"], "args": [0], "bind": "copy"},
        {"do": "set", "path": ["cue_points", 0, "name"], "value": "Verse"},
        {"do": "set", "path": ["song_length"], "value": 1},
        {"do": "check", "path": ["master_track", 0]},
        {"do": "check", "path": ["tracks"], "each": ["volume"]},
    ],
    ids=lambda step: str(step["path"][-1]),
)
def test_a_step_that_live_11_cannot_take_is_noticed(survey, step):
    with pytest.raises(NotInLive):
        Inspector(survey, (11, 3, 43), {}).step({"on": "song", **step})


def test_the_script_knows_every_operation_and_step_that_the_engine_can_send(studio, live):
    source = "".join(BRIDGE.values())
    for_surfaces = "".join(path.read_text() for path in (ROOT / "src" / "osc").glob("*.rs"))
    surface_steps = set(re.findall(r'\.step\("(\w+)"', for_surfaces))
    operations = set(re.findall(r'"op": "(\w+)"', source))
    steps = set(re.findall(r'(?:\.step\(|"do": )"(\w+)"', source))
    assert {"hello", "read", "batch"} < operations and {"set", "call", "check"} < steps
    announced = json.loads(announcement_file(studio).read_text())
    with connect(announced["port"]) as script:

        def is_known(**request):
            send(script, dict(request, token=announced["token"]))
            reply = receive(script)
            while "working" in reply:
                reply = receive(script)
            return "unknown" not in json.dumps(reply)

        def is_known_step(name):
            steps = [{"do": name, "on": "song"}]
            deadline = time.time() + 3600
            return is_known(
                op="batch", batch=name, run=announced["run"], deadline=deadline, steps=steps
            )

        assert is_known(op="hello")
        for name in [*surface_steps, "invented"]:
            known = is_known(op="surface", steps=[{"do": name}], watch=[])
            assert known == (name != "invented"), name
        assert [name for name in [*operations, "invented"] if not is_known(op=name)] == ["invented"]
        assert [name for name in [*steps, "invented"] if not is_known_step(name)] == ["invented"]
