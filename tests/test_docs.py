"""Every example in the README and under docs/ runs, and every link there leads somewhere.

An example is a block of code, or a `setwright` command within a sentence. In a block, the lines
under a command that starts with `$` are its output, where `…` stands for any text, or on a line of
its own for any lines. Comments start with `#`.
"""

import json
import re
import shlex
import subprocess
import sys
import textwrap
from typing import NamedTuple

import pytest
from doc_stages import Stage
from harness import KEEPING_BYTECODE, ROOT
from mcp_wire import Mcp
from surfaces import Front

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}

#: Each stage is set once, and the examples of its places run on it in order. A place is a page,
#: or the part of one from a heading on. Places share a stage where they can, to save time.
STAGES = [
    (Stage.new_set, "README.md"),
    (Stage.new_set, "getting-started.md#a-first-change replay.md standin.md"),
    (
        Stage.live_is_there,
        "README.md#install-run-and-test getting-started.md#connect-it-to-live install.md sentences",
    ),
    (Stage.files, "getting-started.md#saved-sets-and-audio-files files.md measuring.md"),
    (Stage.open_saved_set, "saved-sets.md"),
    (Stage.a_song_and_files, "audit.md theory.md"),
    (Stage.loop, "writes.md notation.md reshaping.md devices.md timeline.md automation.md"),
    (Stage.a_vocal_chain, "memory.md surfaces.md"),
    (Stage.empty_tracks, "composing.md#projects composing.md"),
    (Stage.a_record_to_sample, "samples.md"),
    (Stage.sounding_song, "critics.md listening.md experiments.md moves.md"),
    (Stage.loop, "recipes.md#1-a-loop-into-a-song"),
    (Stage.a_muddy_pad, "recipes.md#2-a-muddy-low-end"),
    (Stage.old_projects, "recipes.md#3-which-projects-use-a-plug-in"),
    (Stage.samples_and_an_empty_track, "recipes.md#4-a-drum-rack-from-a-folder"),
    (Stage.a_bass_that_both_have_edited, "recipes.md#5-undo-yours-keep-mine"),
    (Stage.selected_drum_clip, "recipes.md#6-swing-less-swing-and-a-fill"),
    (Stage.song, "recipes.md#7-a-filter-sweep-and-a-delay-throw"),
    (Stage.vocal_chains, "recipes.md#8-my-usual-vocal-chain archive.md"),
    (Stage.a_silent_pad, "recipes.md#10-what-is-unfinished-and-what-is-silent"),
    (Stage.a_mix_to_hand_over, "recipes.md#11-handing-over-to-a-mix-engineer"),
    (
        Stage.rehearsal,
        "recipes.md#12-a-sidechain-during-a-rehearsal recipes.md#9-three-basslines-to-choose-from",
    ),
]
PLACES = [place for _, places in STAGES for place in places.split()]

#: Why an example, known by how it starts, is not run here.
NOT_RUN = {
    "setwright open": "needs the Live application; test_open.py gives it made-up programs",
    "setwright selftest": "plays for many seconds; test_selftest.py runs it",
    "setwright demo": "test_demo.py runs it",
    "setwright call TOOL JSON": "is a form, not a command",
    "cargo ": "builds or tests the project",
    "python3 scripts/": "runs these tests, or derives tables from data sets",
    "python3 benches/": "needs a release build and minutes",
    "python3 -m pytest ": "runs other tests",
    "(cd tests/ableton_js": "installs packages for other tests",
    "python3 remote_script/standin/__main__.py [": "is a form; every stage starts the stand-in so",
    "front (MCP, CLI)": "is a diagram",
}

#: Commands that a sentence names without their arguments. They must exist.
NAMED_ONLY = {"setwright call"}


class Example(NamedTuple):
    text: str
    output: list


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def parts(page):
    """Each heading, block of code and paragraph, with its kind."""
    pattern = r"^#+ (?P<heading>[^\n]*)|^```\w*\n(?P<fenced>.*?)^```|(?P<block>(?:^    [^\n]*\n)+)"
    pattern += r"|(?P<prose>(?:^[^\n]+\n)+)"
    text = PAGES[page].read_text(encoding="utf-8")
    for found in re.finditer(pattern, text, re.M | re.S):
        yield found.lastgroup, textwrap.dedent(found[found.lastgroup]).rstrip()


def is_whole(command):
    try:
        return bool(shlex.split(command, comments=True))
    except ValueError:
        return False


def examples_in(block):
    """Each command of a block of commands; any other block whole."""
    lines = [line for line in block.splitlines() if not line.startswith("#")]
    if not lines[0].startswith(("$ ", "setwright ", *NOT_RUN)) or "diagram" in why_not(block):
        return [Example(block, [])]
    examples = []
    for line in lines:
        if examples and not is_whole(examples[-1].text):
            examples[-1] = Example(f"{examples[-1].text}\n{line}", [])
        elif line.startswith("$ ") or not lines[0].startswith("$ "):
            examples.append(Example(line.removeprefix("$ "), []))
        else:
            examples[-1].output.append(line)
    return examples


def why_not(text):
    return next((reason for start, reason in NOT_RUN.items() if text.startswith(start)), "")


def all_examples():
    by_stage, in_sentences = {}, {}
    for page in PAGES:
        place = page
        for kind, text in parts(page):
            if kind == "heading":
                place = f"{page}#{anchor(text)}" if f"{page}#{anchor(text)}" in PLACES else place
            elif kind == "prose":
                in_sentences |= dict.fromkeys(re.findall(r"`(setwright\s[^`]+)`", text))
            else:
                by_stage.setdefault(place, []).extend(examples_in(text))
    # By their text, so that `uninstall` comes last.
    commands = sorted(" ".join(text.split()) for text in in_sentences)
    return {**by_stage, "sentences": [Example(command, []) for command in commands]}


EXAMPLES = all_examples()
TO_RUN = {
    place: [example for example in examples if not why_not(example.text)]
    for place, examples in EXAMPLES.items()
    if not all(why_not(example.text) for example in examples)
}


def shows(shown, real):
    lines = (
        r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n"
        for line in shown
    )
    return re.fullmatch("".join(lines), real) is not None


def run_command(stage, example):
    command = example.text + " --help" * (example.text in NAMED_ONLY)
    done = subprocess.run(
        ["/bin/sh", "-c", command],
        cwd=stage.folder,
        env=stage.machine.env,
        input="",
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    real = done.stdout.replace(str(stage.folder), "~")
    report = f"$ {command}\n{real}{done.stderr}"
    print(report)
    is_refusal = "".join(example.output).startswith("outcome=refused")
    assert done.returncode == is_refusal, report
    assert not example.output or shows(example.output, real), report
    stage.after.pop(" ".join(shlex.split(command, comments=True)), lambda: None)()


def serve_osc(stage, example):
    """On a free port, since the usual one may be another program's."""
    with Front(stage.studio, *shlex.split(example.text, comments=True)[2:]) as front:
        assert front.surface().ask("/live/test") == ["ok"]


def send_osc(stage, example):
    with Front(stage.studio) as front:
        surface = front.surface()
        for line in example.text.splitlines():
            address, *numbers = line.split("  ")[0].split()
            surface.send(address, *map(json.loads, numbers))
        heard = surface.drain()
    assert {address for address, _ in heard} == {"/live/track/get/volume"}
    assert heard[0][1] == [0, pytest.approx(0.7)]


def map_a_control(stage, example):
    (stage.folder / "mapping.toml").write_text(example.text)
    before = stage.live.state()
    with Front(stage.studio, "--mapping", stage.folder / "mapping.toml") as front:
        surface = front.surface()
        surface.send("/ping")
        address = re.search(r'address = "(.*)"', example.text)[1]
        surface.expect(address)
        surface.send(address, 0.5)
        surface.drain()
    assert stage.live.state() != before


def launch_as_a_client(stage, example):
    entry = json.loads(example.text)["mcpServers"]["setwright"]
    assert (entry["command"], entry["args"][0]) == ("setwright", "mcp")
    in_full = [stage.folder / word if word.endswith(".als") else word for word in entry["args"]]
    mcp = Mcp(stage.machine.env, *in_full[1:])
    mcp.initialize()
    assert mcp.text("get_status").startswith("verdict=OK") and mcp.close() == 0


def write_notes(stage, example):
    stage.studio.apply("write_notes", target="Drums/scene 2", notes=example.text, mode="replace")


def write_points(stage, example):
    where = dict(target="Pad/scene 2", parameter="Auto Filter/Frequency")
    stage.studio.apply("write_notes", target=where["target"], notes="1|1 F3 4bar")
    stage.studio.apply("write_automation", **where, points=example.text)


def type_on_the_console(stage, example):
    lines = example.text.splitlines()
    for line, answer in zip(lines[::2], lines[1::2]):
        print(line, file=stage.live.process.stdin, flush=True)
        assert json.loads(stage.live.process.stdout.readline()) == json.loads(answer)


def add_a_plugin(stage, example):
    assert stage.live(f"{example.text}.parameters[1].name") == "Ratio"


def host_the_standin(stage, example):
    stage.saved_sets()
    script = example.text.replace('"Setwright"', repr(str(ROOT / "remote_script" / "Setwright")))
    env = dict(stage.machine.env, PYTHONPATH=str(ROOT / "remote_script"), **KEEPING_BYTECODE)
    subprocess.run([sys.executable, "-c", script], cwd=stage.folder, env=env, check=True)


#: How an example is run, by how it starts.
RUNNERS = {
    "setwright osc": serve_osc,
    "setwright ": run_command,
    "/live/": send_osc,
    "[[control]]": map_a_control,
    '{"mcpServers"': launch_as_a_client,
    "1|1 C1": write_notes,
    "snare 1/16": write_notes,
    "1|1 200 Hz": write_points,
    "t = song": type_on_the_console,
    "standin.add_plugin": add_a_plugin,
    "from standin import": host_the_standin,
}


@pytest.mark.parametrize("set_up, places", STAGES, ids=[places for _, places in STAGES])
def test_the_examples_run_and_answer_as_shown(studio, machine, request, set_up, places):
    stage = Stage(studio, machine, request)
    set_up(stage)
    for place in places.split():
        for example in TO_RUN[place]:
            runners = [run for start, run in RUNNERS.items() if example.text.startswith(start)]
            assert runners, f"neither RUNNERS nor NOT_RUN knows this in {place}:\n{example.text}"
            runners[0](stage, example)


def test_every_example_has_a_stage_and_every_runner_and_excuse_an_example():
    assert sorted(TO_RUN) == sorted(PLACES)
    texts = [example.text for examples in EXAMPLES.values() for example in examples]
    starts = [*NOT_RUN, *RUNNERS, *NAMED_ONLY]
    assert [start for start in starts if not any(it.startswith(start) for it in texts)] == []


def test_output_that_differs_from_what_is_shown_is_noticed():
    assert shows(["a … c", "…", "e"], "a b c\nd\ne\n")
    for real in "a b c\nd\n", "a b c\ne\nf\n", "z\na b c\ne\n", "a b\nc\ne\n":
        assert not shows(["a … c", "…", "e"], real)


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page, path in PAGES.items():
        prose = "\n".join(text for kind, text in parts(page) if kind == "prose")
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
            file, _, heading = link.partition("#")
            target = path.parent / file if file else path
            if not target.exists() or (heading and heading not in anchors(target.name)):
                broken.append(f"{page}: {link}")
    assert broken == []


def anchors(page):
    return {anchor(text) for kind, text in parts(page) if kind == "heading"}


def test_the_readme_lists_every_page():
    readme = PAGES["README.md"].read_text(encoding="utf-8")
    assert [page for page in PAGES if f"](docs/{page})" not in readme] == ["README.md"]
