"""The MCP front, as clients meet it on standard input and output."""

import json
import os
import re
import signal

import pytest
from event_log import assert_replays
from live_wire import Relay, is_batch, is_read, until
from mcp_wire import CAPABILITIES, STATELESS, VERSION, Mcp, text_of

HANDSHAKE_REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
READING = {"get_status", "read_set", "list_changes", "critique_set", "find_sounds", "read_guide"}
READING |= {"measure_audio", "ask_archive"}
DESTROYING = {"copy_objects", "delete_objects", "write_notes", "apply_plan", "revert_change"}
DESTROYING |= {"create_objects", "reshape_notes", "load_sound", "write_automation", "call_api"}
DESTROYING |= {"control_playback", "compose_part"}
READING |= {"recall_memory"}
DESTROYING |= {"remember"}
TOOLS = READING | DESTROYING | {"set_values", "export_files", "manage_engine", "listen"}
TOOLS |= {"arrange_song", "run_experiment"}
TEMPO = [{"target": "song", "name": "tempo", "value": "99"}]


@pytest.fixture
def start_mcp(studio):
    servers = []

    def start(*arguments, **variables):
        servers.append(Mcp(dict(studio.env, **variables), *arguments))
        return servers[-1]

    yield start
    assert [server.close() for server in servers] == [0] * len(servers)


@pytest.fixture
def mcp(start_mcp):
    server = start_mcp()
    server.initialize()
    return server


@pytest.fixture
def relay(studio, live):
    with Relay(studio) as relay:
        yield relay


def listed(mcp, **params):
    return {tool["name"] for tool in mcp.ask("tools/list", **params)["result"]["tools"]}


def add_scene(mcp, name):
    return mcp.start_call("create_objects", items=[{"kind": "scene", "name": name}], apply=True)


def writer_load(mcp):
    return tuple(map(int, re.search(r"Writer (\d+)/(\d+)", mcp.text("get_status")).groups()))


@pytest.mark.parametrize("revision", HANDSHAKE_REVISIONS)
def test_each_revision_with_a_handshake_is_served(start_mcp, revision):
    mcp = start_mcp()
    greeting = mcp.initialize(revision)
    assert greeting["protocolVersion"] == revision and "tools" in greeting["capabilities"]
    assert "_" not in greeting["serverInfo"]["name"]
    assert len(greeting["instructions"].encode()) <= 2048
    assert mcp.ask("ping")["result"] == {}
    assert listed(mcp) == TOOLS
    assert mcp.text("get_status").startswith("verdict=NO_STATE")


def test_a_handshake_in_an_unknown_revision_is_offered_a_known_one(start_mcp):
    assert start_mcp().initialize("2099-01-01")["protocolVersion"] in HANDSHAKE_REVISIONS


def test_discovery_names_every_revision(start_mcp):
    found = start_mcp().ask("server/discover", _meta=STATELESS)["result"]
    assert set(found["supportedVersions"]) == {*HANDSHAKE_REVISIONS, "2026-07-28"}
    assert {"capabilities", "instructions", "ttlMs", "cacheScope", "resultType"} <= set(found)
    assert found["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "setwright"


def test_the_stateless_revision_needs_no_first_message(start_mcp):
    mcp = start_mcp()
    called = mcp.ask("tools/call", name="get_status", _meta=STATELESS)["result"]
    assert called["resultType"] == "complete" and text_of(called).startswith("verdict=")
    tools = mcp.ask("tools/list", _meta=STATELESS)["result"]
    assert tools["resultType"] == "complete" and {"ttlMs", "cacheScope"} <= set(tools)


def test_a_stateless_request_in_an_unknown_revision_is_told_the_known_ones(start_mcp):
    mcp = start_mcp()
    error = mcp.ask("tools/list", _meta={**STATELESS, VERSION: "2099-01-01"})["error"]
    assert (error["code"], error["data"]["requested"]) == (-32022, "2099-01-01")
    assert "2026-07-28" in error["data"]["supported"]
    assert listed(mcp, _meta=STATELESS) == TOOLS


@pytest.mark.parametrize("missing", [VERSION, CAPABILITIES])
def test_discovery_with_half_of_its_metadata_is_invalid(start_mcp, missing):
    meta = {key: value for key, value in STATELESS.items() if key != missing}
    assert start_mcp().ask("server/discover", _meta=meta)["error"]["code"] == -32602


OPENINGS = {
    "discover": lambda mcp: mcp.ask("server/discover", _meta=STATELESS)["result"],
    "bare-discover": lambda mcp: mcp.ask("server/discover"),
    "roots": lambda mcp: mcp.notify("roots/list_changed"),
    "initialized": lambda mcp: mcp.notify("initialized"),
    "initialize": lambda mcp: mcp.initialize("2024-11-05"),
    "ping": lambda mcp: mcp.ask("ping"),
    "list": lambda mcp: mcp.ask("tools/list"),
    "unknown": lambda mcp: mcp.ask("no/such/method")["error"],
}


@pytest.mark.parametrize("order", [*OPENINGS, "discover roots", "bare-discover roots"])
def test_a_handshake_works_after_any_other_opening(start_mcp, order):
    mcp = start_mcp()
    for opening in order.split():
        OPENINGS[opening](mcp)
    assert mcp.initialize("2025-11-25")["protocolVersion"] == "2025-11-25"
    assert listed(mcp) == TOOLS


JUNK = {
    "blank": b"",
    "words": b"hello",
    "header": b"Content-Length: 2\r\n\r",
    "not utf-8": b"\xff\xfe\x00",
    "cut short": b'{"jsonrpc":"2.0","id":',
    "empty object": b"{}",
    "empty batch": b"[]",
    "batch of numbers": b"[1,2]",
    "a reply": b'{"jsonrpc":"2.0","id":99,"result":{}}',
    "deep": b"[" * 100_000,
    "long": b"x" * (17 << 20),
}


@pytest.mark.parametrize("name", JUNK)
def test_a_junk_first_line_does_not_end_the_server(start_mcp, name):
    mcp = start_mcp()
    mcp.write(JUNK[name])
    mcp.initialize()
    assert listed(mcp) == TOOLS


def batch_reply(mcp):
    replies = mcp.hear(lambda message: isinstance(message, list), patience_s=15)
    return {reply.get("id"): reply for reply in replies}


def test_a_batch_is_answered_as_one_without_its_notifications(start_mcp):
    mcp = start_mcp()
    mcp.initialize("2025-03-26")
    status, tools = mcp.request("tools/call", name="get_status"), mcp.request("tools/list")
    unknown = dict(mcp.request("no/such/method"), id="text")
    mcp.write([status, {"jsonrpc": "2.0", "method": "notifications/initialized"}, tools, unknown])
    replies = batch_reply(mcp)
    assert set(replies) == {status["id"], tools["id"], "text"}
    assert text_of(replies[status["id"]]["result"]).startswith("verdict=")
    assert replies["text"]["error"]["code"] == -32601


@pytest.mark.parametrize("flaw", [{"method": 5}, {"jsonrpc": "1.0"}, {"params": 5}, {"id": None}])
def test_a_malformed_member_does_not_hold_up_its_batch(start_mcp, flaw):
    mcp = start_mcp()
    mcp.initialize("2025-03-26")
    ping = mcp.request("ping")
    mcp.write([{**mcp.request("tools/call"), **flaw}, ping])
    assert batch_reply(mcp)[ping["id"]]["result"] == {}


def test_a_cancelled_member_does_not_hold_up_its_batch(start_mcp, relay):
    mcp = start_mcp()
    mcp.initialize("2025-03-26")
    hold = relay.hold("reply", is_read)
    read, ping = mcp.request("tools/call", name="read_set"), mcp.request("ping")
    mcp.write([read, ping])
    hold.wait()
    mcp.notify("cancelled", requestId=read["id"])
    assert set(batch_reply(mcp)) == {ping["id"]}
    hold.release()


def test_tools_are_listed_with_live_closed_an_empty_path_and_no_engine(studio, start_mcp):
    mcp = start_mcp(PATH="")
    mcp.initialize()
    assert listed(mcp) == TOOLS
    assert not (studio.home / "engine.lock").exists()
    assert mcp.text("get_status").startswith("verdict=NO_STATE")


def test_the_list_is_the_same_for_every_client_and_within_its_budget(mcp, start_mcp, studio):
    closed = mcp.ask("tools/list")["result"]
    assert len(json.dumps(closed).encode()) <= 32_000 and "nextCursor" not in closed
    studio.start_live()
    assert start_mcp().ask("tools/list", _meta=STATELESS)["result"]["tools"] == closed["tools"]


def check_schema(schema):
    """Only the keywords that every client takes, with one type a field."""
    keywords = {"object": {"properties", "required"}, "array": {"items"}, "string": {"enum"}}
    assert schema["type"] in ("object", "array", "string", "number", "integer", "boolean")
    assert set(schema) <= {"type", "description", *keywords.get(schema["type"], ())}
    assert all(isinstance(choice, str) for choice in schema.get("enum", ()))
    if schema["type"] == "array":
        check_schema(schema["items"])
    if schema["type"] == "object":
        assert set(schema.get("required", ())) <= set(schema["properties"])
        for field in schema["properties"].values():
            check_schema(field)


def test_every_tool_is_named_described_and_annotated_as_clients_need(mcp):
    tools = mcp.ask("tools/list")["result"]["tools"]
    assert len(tools) == len(TOOLS)
    for tool in tools:
        name = tool["name"]
        assert re.fullmatch(r"[a-z_]{1,40}", name) and "outputSchema" not in tool
        assert 0 < len(tool["description"].encode()) <= 2048
        assert tool["inputSchema"]["type"] == "object"
        check_schema(tool["inputSchema"])
        assert tool["annotations"] == {
            "readOnlyHint": name in READING,
            "idempotentHint": name in READING,
            "destructiveHint": name in DESTROYING,
            "openWorldHint": name in {"measure_audio", "export_files"},
        }


@pytest.mark.parametrize(
    "arguments",
    [
        {"changes": json.dumps(TEMPO), "apply": "true"},
        {"changes": [json.dumps(TEMPO[0])], "apply": True},
        {"changes": [{**TEMPO[0], "value": 99, "by": None}], "apply": True, "key": None},
    ],
    ids=["array as text", "item as text", "number and nulls"],
)
def test_stringified_and_null_arguments_are_understood(mcp, live, arguments):
    assert mcp.text("set_values", **arguments).startswith("outcome=applied change=c1")
    assert live("song.tempo") == 99


@pytest.mark.parametrize("apply", [None, "false"])
def test_null_and_false_as_text_mean_a_preview(mcp, live, apply):
    assert mcp.text("set_values", changes=TEMPO, apply=apply).startswith("outcome=previewed")
    assert live("song.tempo") == 120


def test_a_name_that_looks_like_json_stays_a_name(mcp, live):
    names = ["808", "[A]", "null", "true", '{"a":1}']
    mcp.call("create_objects", items=[{"kind": "scene", "name": n} for n in names], apply=True)
    assert live("[scene.name for scene in song.scenes][8:]") == names


def test_a_number_may_be_text_but_not_empty(mcp, live):
    assert not mcp.call("critique_set", expected_bars="16")["isError"]
    assert "`expected_bars` must be a number" in mcp.text("critique_set", expected_bars="")


def test_an_unknown_argument_is_refused_by_name_by_every_tool(mcp):
    for tool in TOOLS:
        result = mcp.call(tool, trak="Bass")
        assert result["isError"] and "`trak`" in text_of(result), tool
        assert text_of(result).startswith("outcome=refused code=INVALID_ARGUMENT")
    nested = mcp.text("set_values", changes=[{**TEMPO[0], "valeu": "1"}])
    assert "`changes[0].valeu`" in nested and re.search(r"\bvalue\b", nested)


def test_a_cursor_does_not_turn_a_write_into_a_silent_success(mcp, live):
    live("[setattr(song.create_scene(-1), 'name', 'x' * 200) for _ in range(60)] and None")
    cursor = re.search(r"cursor=(\S+)", mcp.text("read_set"))[1]
    result = mcp.call("set_values", changes=TEMPO, apply=True, cursor=cursor)
    assert result["isError"] and "cursor" in text_of(result)


def test_an_unknown_tool_is_offered_the_near_match(mcp):
    result = mcp.call("set_value")
    assert result["isError"] and "set_values" in text_of(result)


def test_is_error_is_true_for_refused_failed_and_indeterminate_only(mcp, live, relay):
    def seen(result):
        return text_of(result).split()[0], result["isError"]

    assert seen(mcp.call("set_values", changes=TEMPO)) == ("outcome=previewed", False)
    assert seen(mcp.call("read_set", target="Nobody")) == ("outcome=refused", True)
    live("standin.raise_on_write()")
    assert seen(mcp.call("set_values", changes=TEMPO, apply=True)) == ("outcome=failed", True)
    assert seen(mcp.call("set_values", changes=TEMPO, apply=True)) == ("outcome=applied", False)
    hold = relay.hold("reply", is_batch)
    write = add_scene(mcp, "Unheard")
    hold.wait()
    relay.is_down = True
    hold.drop()
    assert seen(mcp.reply(write)["result"]) == ("outcome=indeterminate", True)


def test_progress_rises_comes_before_the_reply_and_only_when_asked_for(mcp, live):
    def progress():
        return [each["params"] for each in mcp.heard if "method" in each]

    mcp.call("read_set")
    assert progress() == []
    arguments = {"changes": TEMPO, "apply": True}
    mcp.ask("tools/call", name="set_values", arguments=arguments, _meta={"progressToken": "t"})
    before_reply = progress()
    counts = [each["progress"] for each in before_reply]
    assert len(counts) > 1 and counts == sorted(set(counts))
    assert all(each["progressToken"] == "t" and each["message"] for each in before_reply)
    mcp.close()
    assert progress() == before_reply


def test_a_cancelled_queued_write_is_not_applied_and_gets_no_reply(studio, mcp, live, relay):
    hold = relay.hold("reply", is_read)
    first = add_scene(mcp, "First")
    hold.wait()
    cancelled = add_scene(mcp, "Cancelled")
    until(lambda: writer_load(mcp)[0] == 2)
    mcp.notify("cancelled", requestId=cancelled)
    mcp.call("get_status")
    hold.release()
    for write in first, add_scene(mcp, "Last"):
        assert not mcp.reply(write)["result"]["isError"]
    assert live("[scene.name for scene in song.scenes][8:]") == ["First", "Last"]
    mcp.close()
    assert cancelled not in [message.get("id") for message in mcp.heard]
    assert_replays(studio)


@pytest.mark.parametrize("leaving", ["cancels", "closes its end"])
def test_a_write_that_has_begun_is_finished_after_its_client_leaves(
    studio, mcp, live, relay, leaving
):
    hold = relay.hold("reply", is_batch)
    write = add_scene(mcp, "Begun")
    hold.wait()
    if leaving == "cancels":
        mcp.notify("cancelled", requestId=write)
        mcp.ask("ping")
    else:
        assert mcp.close() == 0
    hold.release()
    (change,) = studio.call("list_changes")["changes"]
    assert (change["outcome"]["kind"], live("len(song.scenes)")) == ("applied", 9)


def test_it_exits_when_its_input_closes_before_any_message(start_mcp):
    mcp = start_mcp()
    assert (mcp.close(), mcp.heard) == (0, [])


def test_a_call_that_is_piped_in_is_answered_before_the_exit(mcp):
    call = mcp.start_call("get_status")
    assert mcp.close() == 0
    assert text_of(mcp.reply(call)["result"]).startswith("verdict=")


@pytest.mark.parametrize("ending", ["stopped", "killed"])
def test_a_connection_outlives_the_engine(studio, mcp, live, ending):
    def engine_pid():
        return int(re.search(r"engine_pid=(\d+)", mcp.text("get_status"))[1])

    mcp.call("set_values", changes=TEMPO, apply=True)
    old = engine_pid()
    studio.cli("stop") if ending == "stopped" else os.kill(old, signal.SIGKILL)
    assert engine_pid() != old
    assert mcp.text("revert_change", change="c1", apply=True).startswith("outcome=applied")
    assert live("song.tempo") == 120


def test_with_standin_it_brings_its_own_live_and_takes_it_away(studio, start_mcp):
    mcp = start_mcp("--standin")
    mcp.initialize()
    written = mcp.text("set_values", changes=TEMPO, apply=True)
    assert written.startswith("outcome=applied") and "data_source=simulated" in written
    assert "99 BPM" in mcp.text("read_set")
    assert mcp.close() == 0
    until(lambda: studio.call("get_status")["verdict"] == "NO_STATE")


@pytest.mark.parametrize("lack", ["set", "python"])
def test_a_standin_that_cannot_start_is_explained_and_tools_are_listed(start_mcp, tmp_path, lack):
    if lack == "set":
        mcp = start_mcp("--standin", tmp_path / "absent.als")
    else:
        mcp = start_mcp("--standin", SETWRIGHT_PYTHON=str(tmp_path / "absent"))
    mcp.initialize()
    assert listed(mcp) == TOOLS
    result = mcp.call("read_set")
    assert result["isError"] and "standin" in text_of(result)


def test_5000_notes_come_in_pages_of_one_moment_with_none_lost(studio, mcp, live):
    live("clip = song.tracks[0].clip_slots[0].create_clip(1250.0)")
    note = "Live.Clip.MidiNoteSpecification(36 + i * 7 % 53, i / 4, 0.25, 1 + i % 127)"
    live(f"clip.add_new_notes(tuple({note} for i in range(5000))) and None")
    pages = mcp.pages("read_set", target="track 1/scene 1")
    assert len(pages) > 10 and "5000" in pages[0]
    notes = re.findall(r"(\d+)\|([\d.]+) \S+ 1/16(?: v(\d+))?", "\n".join(pages))
    found = [((int(bar) - 1) * 4 + float(beat) - 1, int(v or 100)) for bar, beat, v in notes]
    assert found == [(i / 4, 1 + i % 127) for i in range(5000)]

    cursor = re.search(r"cursor=(\S+)", mcp.text("read_set", target="track 1/scene 1"))[1]
    live("song.tracks[0].clip_slots[0].delete_clip()")
    assert mcp.pages("read_set", cursor=cursor) == pages[1:]
    studio.cli("stop")
    assert mcp.text("read_set", cursor=cursor).startswith("outcome=refused code=STALE")


def test_120_tracks_by_100_scenes_come_in_pages_with_none_lost(mcp, live):
    live.run(
        "while len(song.scenes) < 100: song.create_scene(-1)\n"
        "while len(song.tracks) < 120: song.create_midi_track(-1)\n"
        "for i, track in enumerate(song.tracks): track.name = f'Stimme <t{i}> ' + 'ü' * 20\n"
        "for i, scene in enumerate(song.scenes): scene.name = f'<s{i}>'\n"
        "for i, slot in enumerate(song.tracks[0].clip_slots):\n"
        "    slot.create_clip(4.0).name = f'<c{i}>' + 'ß' * 40\n"
    )

    def numbers(kind, pages):
        return sorted({int(number) for number in re.findall(rf"<{kind}(\d+)>", "".join(pages))})

    outline = mcp.pages("read_set")
    assert len(outline) > 1
    assert (numbers("t", outline), numbers("s", outline)) == (list(range(120)), list(range(100)))
    assert numbers("c", mcp.pages("read_set", target="track 1")) == list(range(100))
    assert "Ranked lower" in mcp.text("critique_set")
    assert len(mcp.pages("critique_set", focus="empty_track")) > 1


def test_overload_gets_busy_and_shows_in_the_status(studio, mcp, live, relay):
    _, capacity = writer_load(mcp)
    hold = relay.hold("reply", is_read)
    writes = [add_scene(mcp, "0")]
    hold.wait()
    writes += [add_scene(mcp, str(number)) for number in range(1, capacity)]
    until(lambda: writer_load(mcp)[0] == capacity)
    for write in [add_scene(mcp, "Excess") for _ in range(40)]:
        assert text_of(mcp.reply(write)["result"]).startswith("outcome=refused code=BUSY")
    hold.release()
    texts = [text_of(mcp.reply(write)["result"]) for write in writes]
    applied = {str(n) for n, text in enumerate(texts) if text.startswith("outcome=applied")}
    # On a slow machine the last ones wait too long for their turn.
    assert applied and len(applied) + sum("code=BUSY" in text for text in texts) == capacity
    assert sorted(live("[scene.name for scene in song.scenes][8:]")) == sorted(applied)
    assert writer_load(mcp)[0] == 0
    assert_replays(studio)


def test_a_small_model_is_shown_half_of_the_tools_and_can_still_call_the_rest(start_mcp):
    small = start_mcp("--small")
    small.initialize()
    assert len(listed(small)) == 14 and {"apply_plan", "revert_change"} < listed(small)
    assert len(json.dumps(small.ask("tools/list")["result"]).encode()) < 16_000
    assert "read_guide" not in listed(small) and "1|1" in small.text("read_guide", query="notation")
