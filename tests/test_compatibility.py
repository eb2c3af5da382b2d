"""What a release answered and stored keeps working. docs/compatibility.md says how to add to it."""

import gzip
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ROOT, change
from live_wire import Relay, is_batch
from mcp_wire import Mcp
from tour import ARCHIVE_QUESTIONS, Tour

RELEASED = ROOT / "tests" / "released"
IS_WRITING = "SETWRIGHT_WRITE_DOCS" in os.environ
KINDS = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number"}
#: Their keys are names from the set or from Live.
BY_NAME = (".sends", ".members")
STORES = ["journal.redb", "memory.json", "archive.redb", "atlas.redb", "profiles/profile-mine.json"]
#: Their answers come from the stores alone.
QUESTIONS = [
    ("list_changes", {}),
    ("recall_memory", {}),
    ("recall_memory", {"query": "gaps"}),
    ("find_sounds", {"query": "reverb", "kind": "native"}),
    ("manage_engine", {"action": "profile", "name": "Mine"}),
    *(("ask_archive", dict(ARCHIVE_QUESTIONS[it], topic=it)) for it in ("uses", "chains", "forms")),
]


def fields(path, value):
    """A line for each field, and one for its type unless it is null."""
    yield path
    if path.endswith(".members.*"):
        return
    if value is not None:
        yield f"{path} {KINDS.get(type(value), 'number')}"
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield from fields(f"{path}.{'*' if path.endswith(BY_NAME) else key}", inner)
    for inner in value if isinstance(value, list) else ():
        yield from fields(f"{path}[]", inner)


def lost(stored, today, path=""):
    """Today's answer may say more."""
    if isinstance(stored, dict) and isinstance(today, dict):
        return [it for key in stored for it in lost(stored[key], today.get(key), f"{path}.{key}")]
    if isinstance(stored, list) and isinstance(today, list) and len(stored) == len(today):
        return [it for pair in zip(stored, today) for it in lost(*pair, f"{path}[]")]
    return [] if stored == today else [f"{path} was {stored!r:.200}, and is {today!r:.200}"]


def test_no_field_of_a_result_is_removed_or_changes_its_type(studio):
    tour = Tour(studio).take()
    client = Mcp(studio.env)
    client.initialize()
    tools = {tool["name"] for tool in client.ask("tools/list")["result"]["tools"]}
    client.close()
    assert tools - {name.split("(")[0] for name, _ in tour.results} == set()

    today = {line for name, result in tour.results for line in fields(name, result)}
    snapshot = RELEASED / "results.txt"
    assert sorted(set(snapshot.read_text(encoding="utf-8").splitlines()) - today) == []
    if IS_WRITING:
        typed = {line.split(" ")[0] for line in today if " " in line}
        snapshot.write_text("".join(f"{line}\n" for line in sorted(today - typed)), "utf-8")
    if "SETWRIGHT_KEEP_HOME" in os.environ:
        keep_home(studio, RELEASED / os.environ["SETWRIGHT_KEEP_HOME"])


def keep_home(studio, folder):
    """With a write that is still unsettled, since an update may come at such a moment."""
    studio.cli("stop")
    with Relay(studio) as relay, ThreadPoolExecutor() as pool:
        engine = studio.call("get_status")["engine_pid"]
        hold = relay.hold("request", is_batch)
        pool.submit(studio.call, "set_values", changes=[change("Bass", "mute", "on")], apply=True)
        hold.wait()
        os.kill(engine, signal.SIGKILL)
        hold.drop()
    studio.lives[-1].close()
    answers = [studio.call(tool, **arguments) for tool, arguments in QUESTIONS]
    studio.cli("stop")
    (folder / "profiles").mkdir(parents=True)
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n", encoding="utf-8")
    for name in STORES:
        (folder / f"{name}.gz").write_bytes(
            gzip.compress((studio.home / name).read_bytes(), mtime=0)
        )


@pytest.mark.parametrize("kept", sorted(RELEASED.glob("home-*")), ids=lambda path: path.name)
def test_a_released_home_answers_as_it_did(studio, kept):
    (studio.home / "profiles").mkdir(parents=True)
    for name in STORES:
        (studio.home / name).write_bytes(gzip.decompress((kept / f"{name}.gz").read_bytes()))
    answers = json.loads((kept / "answers.json").read_text(encoding="utf-8"))
    for (tool, arguments), answer in zip(QUESTIONS, answers, strict=True):
        # That count includes a folder of samples, which is gone.
        answer.pop("indexed", None)
        assert lost(answer, studio.call(tool, **arguments), tool) == []

    live = studio.start_live()
    assert studio.set("song", "tempo", "99")["change"] == f"c{answers[0]['total'] + 1}"
    assert live("song.tempo") == 99
    again = studio.call("create_objects", items=[{"kind": "scene"}], key="first", apply=True)
    assert again["outcome"]["code"] == "KEY_CONFLICT"
    assert [
        it.name for it in studio.home.iterdir() if "aside" in it.name or "damaged" in it.name
    ] == []
