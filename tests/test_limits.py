"""Every figure of docs/limits.md, against the binary under caps or else against the source."""

import gzip
import json
import re
import socket
import subprocess
import wave

import pytest
from harness import BINARY, ROOT, Studio, change, write_wav
from surfaces import Front, bundle, packet

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's caps")

MIB = 1 << 20
UNITS = {"": 1, "s": 1, "MiB": MIB, "GiB": 1 << 30, "MB": 10**6}
PAGE = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
ROWS = [line.split(" | ")[:2] for line in re.findall(r"^\| (?!Of \|)(.*)", PAGE, re.MULTILINE)]
FIGURES = {name.rstrip(" •"): figure.replace(",", "") for name, figure in ROWS}
CAP_MIB, CAP_S = map(int, re.search(r"capped at (\d+) MiB of data and (\d+) s", PAGE).groups())
CLIP = "track 1/scene 1"


def limit(name):
    number, _, unit = FIGURES[name].partition(" ")
    return int(number) * UNITS[unit]


def cap(pid=0, mib=CAP_MIB):
    resource.prlimit(pid, resource.RLIMIT_DATA, (mib * MIB, mib * MIB))
    resource.prlimit(pid, resource.RLIMIT_CPU, (CAP_S, CAP_S))


class Capped(Studio):
    """The engine has the caps of the command that starts it."""

    def run(self, *arguments, stdin="", mib=CAP_MIB):
        """Whether it was done, and what was said."""
        done = subprocess.run(
            [BINARY, *map(str, arguments)],
            env=self.env,
            input=stdin.encode(),
            capture_output=True,
            preexec_fn=lambda: cap(mib=mib),
            timeout=120,
        )
        said = (done.stdout + done.stderr).decode()
        assert done.returncode in (0, 1, 2) and "INTERNAL" not in said, (done.returncode, said)
        return done.returncode == 0, said

    def tool(self, tool, **arguments):
        return self.run("call", tool, "-", stdin=json.dumps(arguments, separators=(",", ":")))

    def file(self, content, size=None):
        """Zeros that take no room fill it up to `size`."""
        path = self.home.parent / "input"
        with open(path, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.truncate(size)
        return path

    def folder(self, count):
        folder = self.home.parent / f"{count} files"
        folder.mkdir(exist_ok=True)
        for number in range(count):
            (folder / f"{number}.wav").touch()
        return str(folder)

    def wav(self, channels=1, rate=8000):
        with wave.open(str(self.file(b"")), "wb") as file:
            file.setparams((channels, 2, rate, 0, "NONE", ""))
            file.writeframes(b"\0\x10\0\xf0" * 400 * channels)
        return self.home.parent / "input"

    def notes(self, text):
        return self.tool("write_notes", target="track 1/scene 2", notes=text)

    def pan(self, **arguments):
        return self.tool("write_automation", target=CLIP, parameter="pan", **arguments)

    def part(self, **arguments):
        return self.tool("compose_part", target="track 2/scene 1", role="bass", **arguments)

    def read(self, xml):
        """With its warnings. `inspect` would leave the parameters out."""
        return self.tool("read_set", set_file=str(self.file(xml)))

    def mapping(self, text):
        """One that is read goes on to the next, which is absent, and so never serves."""
        files = ["--mapping", self.file(text), "--mapping", self.home / "absent"]
        _, said = self.run("osc", "--port", 0, *files)
        return "absent cannot be read" in said, said

    def script(self, *frames):
        """Whether the script answers the last. `TOKEN` stands for its token."""
        (announced,) = (json.loads(path.read_text()) for path in self.home.glob("live/*"))
        with socket.create_connection(("127.0.0.1", announced["port"]), 60) as peer:
            with peer.makefile("rb") as replies:
                for text, size in frames:
                    body = text.replace("TOKEN", announced["token"]).encode().ljust(size)
                    try:
                        peer.sendall(len(body).to_bytes(4, "big") + body)
                    except ConnectionError:
                        pass  # It need not read it all to refuse it.
                    try:
                        said = replies.read(int.from_bytes(replies.read(4), "big")).decode()
                    except ConnectionError:
                        said = ""
        return '"ok"' in said, said


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    studio = Capped(tmp_path_factory.mktemp("limits") / "home")
    try:
        live = studio.start_live()
        cap(live.process.pid)
        live("song.tracks[1].insert_device('Wavetable') and None")
        assert studio.tool("write_notes", target=CLIP, notes="1|1 C3 1bar", apply=True)[0]
        yield studio
        assert live("[standin.fatal, standin.errors]") == [[], []]
        log = (studio.home / "engine.log").read_text()
        assert "panicked" not in log and "memory allocation" not in log, log
    finally:
        studio.close()


def nest(path, content):
    for tag in reversed(path.split("/")):
        content = f"<{tag}>{content}</{tag}>"
    return content


def live_set(tracks):
    return nest("Ableton/LiveSet/Tracks", tracks)


def track_with(parameters, own=""):
    return nest("MidiTrack", own + nest("DeviceChain/DeviceChain/Devices/Thing", parameters))


def racks(levels):
    """A preset of racks within racks, whose XML has this many levels."""
    path = "AudioEffectGroupDevice/Branches/Branch/DeviceChain/Devices".split("/") * levels
    return nest("/".join(["Ableton", *path][:levels]), "")


def groups(levels):
    group = '<GroupTrack Id="{}"><TrackGroupId Value="{}"/></GroupTrack>'
    return "".join(group.format(level, level - 1) for level in range(levels + 1))


def choices(count):
    """Parameters of 100 choices, then one more to find the limit passed or not."""
    ends = nest("MidiControllerRange", '<Min Value="1"/><Max Value="100"/>')
    return track_with(nest("P", '<Manual Value="1"/>' + ends) * (-(-count // 100) + 1))


def inflating_to(size):
    """Its last member claims to be small."""
    blocks, rest = divmod(size, 10**7)
    return gzip.compress(b" " * 10**7) * blocks + gzip.compress(b" " * rest)


def midi(events):
    return b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk" + len(events).to_bytes(4, "big") + events


def warned(result, words):
    """A file that is read with such a warning has met its limit."""
    is_done, said = result
    assert is_done, said
    return words not in said, said


def section(bars):
    return {"name": "Verse", "bars": bars}


HELLO = ('{"op":"hello","token":"TOKEN"}', 0)
CONTROL = '[[control]]\nrevert = true\naddress = "/a"\n'
HEADER = '{"setwright_events":1}\n'

# Each gives input of size `n`. These are also tried at the limit, where they must be accepted.
BOTH_SIDES = {
    "Bytes of a key": lambda s, n: s.tool(
        "set_values", changes=[change("song", "tempo", "99")], key="k" * n
    ),
    "Bytes of an address": lambda s, n: s.tool("read_set", target="main".rjust(n, " ")),
    "Characters of a name": lambda s, n: s.tool(
        "set_values", changes=[change("track 1", "name", "é" * n)]
    ),
    "`expected_bars`": lambda s, n: s.run("audit", s.file(live_set("")), "--expected-bars", n),
    "Repeats in one text": lambda s, n: s.notes(
        "".join(f"{i}|1 C3 1/4; repeat bar {i} through {i + 1};" for i in range(1, 2 * n, 2))
    ),
    "Beats of the timeline": lambda s, n: s.notes(f"1|1 C3 {n}beats"),
    "Bytes of a choice of pitches": lambda s, n: s.tool(
        "reshape_notes", target=CLIP, transpose="1", pitch="C3".ljust(n, ",")
    ),
    "Slots of a Euclidean curve": lambda s, n: s.pan(curve=f"euclidean 5/{n}", to="9L"),
    "Bars of `chords`": lambda s, n: s.part(chords="|".join(["Cm"] * n), bars=1),
    "Variants of a part": lambda s, n: s.part(variants=n, bars=2),
    "Levels of XML": lambda s, n: s.run("inspect", s.file(racks(n))),
    "A MIDI file": lambda s, n: s.run("inspect", s.file(midi(b""), n)),
    "Groups around a track": lambda s, n: warned(
        s.run("inspect", s.file(live_set(groups(n)))), "read as ungrouped"
    ),
    "Channels": lambda s, n: s.run("measure", s.wav(channels=n)),
    "Sample rate in Hz": lambda s, n: s.run("measure", s.wav(rate=n)),
    "A frame": lambda s, n: s.script(HELLO, ('{"op":"hello"}', n)),
    "Digits of a whole number": lambda s, n: s.script(
        HELLO, (f'{{"op":"hello","id":{"9" * n}}}', 0)
    ),
    "A mapping or settings file": lambda s, n: s.mapping("#" * n),
    "Controls of a mapping": lambda s, n: s.mapping("\n" * 100_000 + CONTROL * n),
    "Its messages of `start`, or of `keep_alive`": lambda s, n: s.mapping(
        f"device = '127.0.0.1:0'\nkeep_alive = {[['/a']] * n}"
    ),
    "Bytes of an OSC address": lambda s, n: s.mapping(CONTROL.replace("/a", "/" * n)),
    "Characters of an entry": lambda s, n: s.tool("remember", text="x" * n),
}
# At the limit these cost too much, or need more of a set.
FAR_SIDE = {
    "A call's arguments": lambda s, n: s.tool("read_set", target="x" * (n - 13)),
    "Standard input of `call`": lambda s, n: s.run("call", "read_set", "-", stdin="{}".ljust(n)),
    "Items of a list, or of all steps": lambda s, n: s.tool("delete_objects", targets=["a"] * n),
    "Warp markers, slices or rows of a matrix": lambda s, n: s.tool(
        "set_values", changes=[change("track 2/Wavetable", "modulation", "LFO 1 > Amp = 1;" * n)]
    ),
    "Changes in one revert": lambda s, n: s.tool(
        "revert_change", change=",".join(f"c{i + 1}" for i in range(n))
    ),
    "Arguments of `call_api`": lambda s, n: s.tool(
        "call_api", action="call", member="get_current_beats_song_time", arguments=[0] * n
    ),
    "Branches of an experiment": lambda s, n: s.tool(
        "run_experiment", action="create", branches=[{"hypothesis": "x"}] * n
    ),
    "A text of notation": lambda s, n: s.notes("x" * n),
    "Notes of one text or clip": lambda s, n: s.notes("hat 1/16: " + "x" * n),
    "Points of a lane in one call": lambda s, n: s.pan(points="1|1 C;" * n),
    "Cycles of a curve": lambda s, n: s.pan(curve="sine", to="9L", rate=f"1/{n}"),
    "Bars of a composed part": lambda s, n: s.part(bars=n),
    "Sections of a form": lambda s, n: s.tool("arrange_song", sections=[section(1)] * n),
    "Bars of a form": lambda s, n: s.tool("arrange_song", sections=[section(n - 1), section(1)]),
    "Minutes of a proposed form": lambda s, n: s.tool("arrange_song", style="house", minutes=n),
    "Bytes of a brief": lambda s, n: s.tool("arrange_song", brief="house".ljust(n, ",")),
    "A Live file": lambda s, n: s.run("inspect", s.file(b"<", n)),
    "The XML that it inflates to": lambda s, n: s.run("inspect", s.file(inflating_to(n)), mib=96),
    "XML elements": lambda s, n: s.run(
        "inspect", s.file(b"<Ableton>" + b"<a/>" * (n - 1)), mib=1024
    ),
    "Tracks, scenes, locators, clips, devices and chains together": lambda s, n: s.run(
        "inspect", s.file(live_set("<a/>" * n))
    ),
    "Choices of all parameters together": lambda s, n: warned(
        s.read(live_set(choices(n))), "list none"
    ),
    "Slices": lambda s, n: s.tool(
        "export_files", file=write_wav(s.home.parent / "tone.wav"), slice=f"{n} parts"
    ),
    "Records of a profile": lambda s, n: s.tool(
        "manage_engine", action="profile", folder=s.folder(n)
    ),
    "Stems": lambda s, n: s.tool("measure_audio", folder=s.folder(n)),
    "Files for a kit": lambda s, n: s.tool("load_sound", target="track 1", sound=s.folder(n)),
    # A beat lasts half a second.
    "A listen": lambda s, n: s.tool("listen", range=f"1|1-{n // 2 + 1}|{n % 2 * 2 + 1}"),
    "A line of a log to replay": lambda s, n: s.run("replay", s.file(HEADER, len(HEADER) + n)),
    "A log to replay": lambda s, n: s.run("replay", s.file(HEADER, n)),
}
# These cannot name their figure.
UNSPOKEN = {"Levels of JSON", "Bytes of a greeting", "Levels of bundles", "Arrays in a message"}


@pytest.mark.parametrize("name", [*BOTH_SIDES, *FAR_SIDE])
def test_one_past_a_limit_is_refused_with_the_figure(capped, name):
    attempt = BOTH_SIDES.get(name) or FAR_SIDE[name]
    is_done, said = attempt(capped, limit(name) + 1)
    assert not is_done and re.search(rf"\b({FIGURES[name]}|{limit(name)})\b", said), said
    if name in BOTH_SIDES:
        is_done, said = attempt(capped, limit(name))
        assert is_done, said


def test_json_nests_up_to_its_limit(capped):
    for more, words in [(0, "must be a JSON object"), (1, "recursion limit"), (10**6, "recursion")]:
        levels = limit("Levels of JSON") + more
        assert words in capped.run("call", "read_set", "-", stdin="[" * levels + "]" * levels)[1]


def test_a_long_greeting_gets_no_word(capped):
    assert capped.script((HELLO[0], limit("Bytes of a greeting")))[0]
    assert capped.script((HELLO[0], limit("Bytes of a greeting") + 1)) == (False, "")


def bundled(levels):
    datagram = packet("/live/test")
    for _ in range(levels):
        datagram = bundle(datagram)
    return datagram


def test_a_packet_past_a_limit_is_dropped_and_counted(capped):
    def arrays(count):
        tags = b"," + b"[" * count + b"]" * count
        return b"/live/test\0\0" + tags + bytes(4 - len(tags) % 4)

    trials = [
        (bundled, limit("Levels of bundles"), "/live/test"),
        (arrays, limit("Arrays in a message"), "/live/test"),
        (lambda n: packet("/" * n), limit("Bytes of an OSC address"), "/live/error"),
    ]
    with Front(capped) as front:
        pad = front.surface()
        for make, most, reply in trials:
            for size in most + 1, most + 3000, most:
                pad.raw(make(size))
            pad.expect(reply)
        pad.raw(packet("/live/test", "x" * (limit("Bytes of a packet") - 23)))
        pad.expect("/live/test")
        counts = capped.call("get_status")["osc"]
    assert (counts["malformed"], counts["received"]) == (6, 4)


def shared_lane():
    points = nest("Automation/Events", '<E Time="0" Value="0"/>' * 5000)
    lane = nest("EnvelopeTarget", '<PointeeId Value="1"/>') + points
    parameters = nest("P", '<Manual Value="1"/><AutomationTarget Id="1"/>') * 5000
    return live_set(track_with(parameters, nest("AutomationEnvelopes/Envelopes/Lane", lane)))


def shared_name():
    macros = nest("MacroControls.0", '<Manual Value="1"/>') * 5000
    return live_set(track_with(f'{macros}<MacroDisplayNames.0 Value="{"x" * 500_000}"/>'))


# Small input that asks for much, and words of the answer.
BOMBS = {
    "a repeat to no end": (
        lambda s: s.notes("hat 1/16: xxxx; repeat bar 1 through 2000000000"),
        "more than 50000 notes",
    ),
    "a repeat of a moment": (
        lambda s: s.notes("1|1 C3 1/4; repeat 1|1-1|1.00001 through 9"),
        "more than 50000 notes",
    ),
    "a drum of many words": (
        lambda s: s.notes("kick " + "oh " * 60_000 + "1/4: x"),
        "1 note",
    ),
    "nested XML": (lambda s: s.run("audit", s.file("<Ableton>" + "<a>" * 10**6)), "256 levels"),
    "markers in MIDI": (
        lambda s: s.run("inspect", s.file(midi(b"\0\xff\x06\0" * (10**6 + 1)))),
        "the limit is 1000000",
    ),
    "one lane for all parameters": (lambda s: s.read(shared_lane()), "share one"),
    "one name for all macros": (lambda s: s.read(shared_name()), "no main track"),
    "a nested frame": (lambda s: s.script(HELLO, ("[" * 10**6, 0)), "limit of recursion"),
    "a nested log": (lambda s: s.run("replay", s.file(HEADER + "[" * 10**6)), "line 2"),
    "a nested mapping": (lambda s: s.mapping("start = " + "[" * 10**5), "line 1"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_answered_within_the_caps(capped, name):
    attempt, words = BOMBS[name]
    _, said = attempt(capped)
    assert words in said, said


# The folder or file, and the constant.
SOURCES = {
    "Bytes of its `member`": "src/tools MAX_MEMBER_BYTES",
    "Reads of Live that one call may need in turn": "actors/src/live_bridge MAX_READS",
    "Calls in flight": "src/engine CAPACITY",
    "Writes in flight": "actors/src/writer CAPACITY",
    "Analyses in flight": "actors/src/analyzer CAPACITY",
    "A write's wait for its turn": "actors/src LATEST_START",
    "Bytes of a page, before its cursor": "src/engine PAGE_BYTES",
    "Lines of a page": "src/engine PAGE_LINES",
    "Replies that can be continued": "src/engine REPLIES_KEPT",
    "Handles of calls that have ended": "src/engine ENDED_JOBS_KEPT",
    "A line over MCP that holds a batch": "src/mcp LONGEST_BATCH_BYTES",
    "A message between a client and the engine": "src/engine MAX_FRAME_BYTES",
    "Drums of one text that the kit lacks": "domain/music MAX_PADLESS",
    "Slots or steps of a generator": "domain/compose MOST_SLOTS",
    "Notes of a generator": "domain/compose MOST_NOTES",
    "Roles of a brief": "domain/compose MOST_CHAIRS",
    "Scenes added for clips below the last": "domain/als MAX_ADDED_SCENES",
    "Bytes of a parameter's path": "domain/als MAX_NAME_BYTES",
    "Warnings": "domain/als MAX_WARNINGS",
    "Breaches of a set's structure": "domain/als MOST_BREACHES",
    "Passes through a clip's loop": "domain/set MOST_PASSES",
    "Bars that the critics look at": "domain/critic MOST_BARS",
    "Bars in which chords are found": "domain/theory/src/harmony.rs MOST_BARS",
    "Notes in which motifs are found": "domain/theory MOST_NOTES",
    "Tracks in a picture": "domain/picture MOST_ROWS",
    "Chunks of a WAV or AIFF": "domain/dsp MAX_CHUNKS",
    "Samples held for cutting": "domain/dsp MAX_SAMPLES_IN_MEMORY",
    "A pack": "actors/src/analyzer LONGEST_S",
    "A download": "actors/src/analyzer/download.rs MAX_BYTES",
    "A download's time": "actors/src/analyzer/download.rs LONGEST",
    "Levels of folders read for a profile": "actors/src/analyzer MAX_DEPTH",
    "Characters of a profile's name": "actors/src/analyzer MAX_NAME_CHARS",
    "Files of any kind among records or stems": "actors/src/analyzer MAX_ENTRIES",
    "Levels of folders read for a kit": "src/kits.rs MAX_DEPTH",
    "Pads of a kit from files": "domain/atlas MAX_PADS",
    "Items of the index of sounds": "actors/src/atlas MAX_ITEMS",
    "Folders of that index": "actors/src/atlas MAX_ROOTS",
    "Levels of folders in that index": "domain/atlas MAX_DEPTH",
    "A search's walk of the browser": "actors/src/atlas LONGEST_WALK",
    "Words of a query": "domain/atlas MAX_QUERY_WORDS",
    "Hits of a search": "src/tools MOST_HITS",
    "Samples heard for `like`": "src/tools MOST_HEARD",
    "Bars heard of a scene": "actors/src/listen MOST_SCENE_BARS",
    "Live's memory for the taps": "actors/src/listen MOST_TAP_BYTES",
    "Frames of a tap's take": "m4l/src MAX_FRAMES",
    "The wait for a greeting": "remote_script/Setwright GREETING_WAIT_S",
    "Connections": "remote_script/Setwright MAX_CONNECTIONS",
    "Requests at work": "remote_script/Setwright MAX_JOBS",
    "Read or sent on a connection in one tick": "remote_script/Setwright BYTES_PER_TICK",
    "Replies that are not yet read": "remote_script/Setwright MAX_UNSENT_BYTES",
    "Live's silence": "actors/src/live_bridge SILENCE",
    "Batches whose results are remembered": "remote_script/Setwright REMEMBERED_BATCHES",
    "Items of a list that `call_api` shows": "remote_script/Setwright MOST_ITEMS",
    "Bytes of a packet": "src/osc MAX_DATAGRAM_BYTES",
    "Messages waiting for Live, for a question": "src/osc CROWDED",
    "Messages waiting for Live, for anything else": "src/osc FULL",
    "Replies waiting to be sent": "src/osc MOST_UNSENT",
    "Errors sent in a second": "src/osc ERRORS_PER_SECOND",
    "Buttons of Setwright's own that wait": "src/osc MOST_BUTTONS",
    "Clients": "src/osc MOST_CLIENTS",
    "Listeners": "src/osc/listeners.rs MOST",
    "Edits that the journal lacks": "remote_script/Setwright MOST_ENTRIES",
    "The text of those edits": "remote_script/Setwright MOST_TEXT",
    "Changes in the journal": "journal CHANGES_KEPT",
    "Fixes of one critique that are planned": "actors/src/writer MOST_PLANNED",
    "Plans in the journal": "journal PLANS_KEPT",
    "Experiments in the journal": "journal EXPERIMENTS_KEPT",
    "Notes of a clip that count as Setwright's": "domain/plan MAX_NOTES_CLAIMED",
    "The event log, or `SETWRIGHT_LOG_BYTES`": "journal DEFAULT_CAP_BYTES",
    "Levels of an event's request or reply": "journal MAX_DEPTH",
    "Takes, or `SETWRIGHT_TAKES_BYTES`": "actors/src DEFAULT_CAP_BYTES",
    "Downloads": "actors/src/analyzer/download.rs KEPT",
    "Entries of the memory": "domain/memory MOST_ENTRIES",
    "The memory's file": "domain/memory MOST_BYTES",
    "Gaps in their log": "domain/memory MOST_GAPS",
    "A client's config that `install` reads": "src/install/clients MAX_BYTES",
}


def constants(place, name):
    """The values of all that are so called, in seconds if they are durations."""
    files = [ROOT / place] if place.endswith(".rs") else (ROOT / place).rglob("*.[rp][sy]")
    source = "\n".join(file.read_text(encoding="utf-8") for file in files)

    def value(match):
        return str(constants(place, match[0]).pop())

    found = re.findall(
        rf"(?:^|const ){name}(?:: \w+)? = (?:Duration::from_secs)?([^;\n]+)", source, re.M
    )
    return {eval(re.sub(r"\b[A-Z][A-Z_]+\b", value, text)) for text in found}


def test_every_other_figure_is_that_of_the_source():
    tried = {name[:-2] for name, _ in ROWS if name.endswith(" •")}
    assert tried == {*BOTH_SIDES, *FAR_SIDE, *UNSPOKEN} and len(FIGURES) == len(ROWS)
    stated = {name: {limit(name)} for name in FIGURES if name not in tried}
    assert stated == {name: constants(*source.split()) for name, source in SOURCES.items()}
