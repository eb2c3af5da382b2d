"""Scanning the producer's folders, asking about them, and bringing a chain along."""

import gzip
import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from harness import change, refusal, step, write_wav
from mcp_wire import Mcp
from saved_sets import SETS, project, xml

PLUGIN = """<PluginDevice Id="0"><PluginDesc><{0}PluginInfo><{1} Value="{2}" /></{0}PluginInfo>
</PluginDesc></PluginDevice>"""
RACK = """<InstrumentGroupDevice Id="1"><Branches><InstrumentBranch Id="0"><DeviceChain>
<MidiToAudioDeviceChain><Devices>{}</Devices></MidiToAudioDeviceChain></DeviceChain>
</InstrumentBranch></Branches></InstrumentGroupDevice>"""
CHAIN = "<DeviceChain><Devices>{}</Devices></DeviceChain>"
SET = """<Ableton MinorVersion="{schema}"><LiveSet><Tracks><MidiTrack Id="1"><Name>
<EffectiveName Value="Lead" /></Name><Freeze Value="{frozen}" /><DeviceChain>{track}</DeviceChain>
</MidiTrack></Tracks><MainTrack><DeviceChain><Mixer><Tempo><Manual Value="{tempo}" /></Tempo>
</Mixer>{main}</DeviceChain></MainTrack></LiveSet></Ableton>"""


def plugin(name, kind="Vst3"):
    return PLUGIN.format(kind, "PlugName" if kind == "Vst" else "Name", name)


def save(path, track="", main="", tempo=120, frozen="false", schema="12.0_12203", day=19800):
    path.parent.mkdir(parents=True, exist_ok=True)
    fields = dict(
        track=CHAIN.format(track),
        main=CHAIN.format(main),
        tempo=tempo,
        frozen=frozen,
        schema=schema,
    )
    path.write_bytes(gzip.compress(SET.format(**fields).encode()))
    os.utime(path, (day * 86400, day * 86400))
    return path


def scan(studio, *folders):
    return json.loads(studio.cli("--json", "scan", *folders).stdout)


def users(studio, **asked):
    return {
        each["name"]: each for each in studio.call("ask_archive", topic="uses", **asked)["projects"]
    }


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime)
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture
def drives(tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    for version in range(3):
        save(
            one / "Night Bus Project" / f"Night Bus {version}.als",
            plugin("Serum_x64", "Vst"),
            day=19000 + version,
        )
    for backup in range(10):
        save(one / "Night Bus Project" / "Backup" / f"Night Bus [{backup}].als", plugin("Serum"))
    save(
        one / "Racked Project" / "a.als",
        RACK.format(plugin("Serum", "Au")),
        frozen="true",
        tempo=174,
    )
    save(one / "Dropped Project" / "old.als", plugin("Serum"), day=18000)
    save(one / "Dropped Project" / "new.als", plugin("Serum 2"))
    save(two / "Café & <Co> v1.als", main=plugin("Serum"))
    save(two / "Café & <Co> v2.als", main=plugin("Serum"), day=19900)
    save(two / "Effect.als", main=plugin("SerumFX"))
    save(two / "Future.als", plugin("Serum"), schema="14.0_1")
    (two / "Cut.als").write_bytes((two / "Effect.als").read_bytes()[:60])
    (two / "._Effect.als").write_bytes(b"\0\5\x16\7")
    (two / "loop").symlink_to(two)
    (two / "again").symlink_to(one)
    return one, two


def test_which_projects_use_serum_takes_two_calls(studio, drives, tmp_path):
    assert refusal(studio.call("ask_archive", topic="uses", name="Serum")) == "NO_EVIDENCE"
    before = [snapshot(drive) for drive in drives]
    scanned = studio.call("manage_engine", action="scan", folder=[str(drive) for drive in drives])
    assert (scanned["projects"], scanned["sets"]) == (5, 19)
    reasons = {Path(each["file"]).name: each["reason"] for each in scanned["unreadable"]}
    assert (
        "truncated" in reasons.pop("Cut.als")
        and "newer" in reasons.pop("Future.als")
        and not reasons
    )
    answer = studio.call("ask_archive", topic="uses", name="serum")
    found = {each["name"]: each for each in answer["projects"]}
    assert {name: (len(each["sets"]), each["formats"]) for name, each in found.items()} == {
        "Night Bus": (13, ["VST2"]),
        "Racked": (1, ["AU"]),
        "Dropped": (1, ["VST3"]),
        "Café & <Co>": (2, ["VST3"]),
    }
    assert found["Racked"]["tracks"] == [{"name": "Lead", "frozen": True}]
    assert [name for name, each in found.items() if not each["in_newest_set"]] == ["Dropped"]
    assert {each["name"] for each in answer["others"]} == {"Serum 2", "SerumFX"}
    assert len(answer["unreadable"]) == 2 and answer["data_source"] == "archive"
    assert list(users(studio, name="Serum2")) == ["Dropped"]
    assert "but SerumFX is in 1" in studio.text("ask_archive", topic="uses", name="SerumF")
    assert list(users(studio, name="Serum", tempo="170-180")) == ["Racked"]
    assert list(users(studio, date="2022")) == ["Night Bus"]
    assert "Serum" in studio.call("ask_archive", topic="uses", name="Serun")["near"]
    assert [snapshot(drive) for drive in drives] == before


def test_a_rescan_reads_what_changed_and_keeps_a_drive_that_is_away(studio, drives, tmp_path):
    one, two = drives
    (two / "again").unlink()
    scan(studio, one, two)
    assert scan(studio)["read"] == 0
    save(one / "Racked Project" / "a.als", plugin("Diva"), day=20000)
    shutil.rmtree(one / "Dropped Project")
    two.rename(tmp_path / "away")
    for _ in ("missing", "an empty mount point"):
        again = scan(studio)
        assert set(users(studio, name="Serum")) == {"Night Bus", "Café & <Co>"}
        two.mkdir(exist_ok=True)
    assert (again["read"], again["projects"]) == (0, 4)
    assert refusal(scan(studio, tmp_path / "nowhere")) == "NOT_FOUND"


def test_an_album_its_mirror_and_a_drive_below_the_folder(studio, tmp_path):
    music = tmp_path / "music"
    save(music / "Album Project" / "Song A.als", plugin("Serum"), day=18000)
    save(music / "Album Project" / "Song B.als", plugin("Diva") + plugin("Echoes"))
    shutil.copytree(music / "Album Project", music / "mirror" / "Album Project")
    save(music / "drive" / "Far Project" / "Far.als", plugin("Serum"))
    assert scan(studio, music)["projects"] == 3
    assert "without it, 2 would sound different" in studio.text(
        "ask_archive", topic="uses", name="Serum"
    )
    shutil.rmtree(music / "drive" / "Far Project")
    again = scan(studio)
    assert (again["forgotten"], [each["file"] for each in again["unreadable"]]) == (
        0,
        [str(music / "drive")],
    )
    (music / "drive").rmdir()
    assert scan(studio)["forgotten"] == 1


def test_one_project_gives_every_section_and_every_chain(shared, studio, tmp_path):
    project(tmp_path, "Song", "l12-broom-bap")
    save(tmp_path / "Odd.als", plugin("Diva") + plugin("Echoes"))
    Path(tmp_path / "Odd.als").write_bytes(xml(tmp_path / "Odd.als").replace(b"Lead", b"Zork"))
    scan(studio, tmp_path)
    text = studio.text("ask_archive", topic="forms", name="Song")
    assert (
        "hook, in bars: 8 (4 to 14" in text
        and "in bars: intro 4 > hook 4 > verse 16 > hook 8" in text
    )
    assert "Zork: Echoes" in studio.text("ask_archive", topic="chains", name="Odd")


def test_a_damaged_index_is_begun_anew(studio, drives):
    scan(studio, *drives)
    studio.cli("stop")
    (studio.home / "archive.redb").write_bytes(b"rubbish" * 1000)
    assert refusal(studio.call("ask_archive", topic="uses", name="Serum")) == "NO_EVIDENCE"
    assert scan(studio, *drives)["projects"] == 5


def at_progress(studio, wanted, tool, arguments, act):
    """Acts once the call reports this stage, and gives the call's text."""
    mcp = Mcp(studio.env)
    mcp.initialize()
    engine = studio.call("get_status")["engine_pid"]
    call = mcp.start("tools/call", name=tool, arguments=arguments, _meta={"progressToken": 1})
    mcp.hear(lambda each: re.search(wanted, str(each.get("params", {}).get("message"))))
    act(engine)
    text = mcp.reply(call)["result"]["content"][0]["text"]
    mcp.close()
    return text


@pytest.mark.parametrize("how", ["cancel", "kill"])
def test_a_scan_that_is_stopped_carries_on(shared, studio, tmp_path, how):
    first = shutil.copyfile(SETS / "l12-broom-bap.als", tmp_path / "0.als")
    (tmp_path / "sets").mkdir()
    for number in range(60):
        os.link(first, tmp_path / "sets" / f"{number}.als")
    stop = {
        "cancel": lambda engine: studio.call("manage_engine", action="cancel"),
        "kill": lambda engine: os.kill(engine, signal.SIGKILL),
    }
    asked = dict(action="scan", folder=str(tmp_path / "sets"))
    text = at_progress(studio, r"scanning: [1-9]", "manage_engine", asked, stop[how])
    again = scan(studio, tmp_path / "sets")
    assert (again["sets"], again["read"] + again["unchanged"]) == (60, 60)
    assert how == "kill" or ("CANCELLED" in text and 0 < again["unchanged"] < 60)


@pytest.mark.parametrize(
    "stage", ["recording the intent", "writing the file", "recording the outcome"]
)
def test_killing_an_edit_leaves_the_set_whole_and_the_journal_true(shared, studio, tmp_path, stage):
    song = project(tmp_path, "Song", "l12-broom-bap")
    before = xml(song)
    asked = dict(
        set_file=song, overwrite=True, apply=True, changes=[change("song", "tempo", "100")]
    )
    at_progress(studio, stage, "set_values", asked, lambda engine: os.kill(engine, signal.SIGKILL))
    applied = [
        each
        for each in studio.call("list_changes")["changes"]
        if each["outcome"]["kind"] != "refused"
    ]
    assert [each["outcome"]["kind"] for each in applied] == (
        ["applied"] if xml(song) != before else []
    )
    assert not list(Path(song).parent.rglob(".*"))
    for each in applied:
        studio.apply("revert_change", change=each["id"])
    assert xml(song) == before


@pytest.fixture
def vocals(shared, studio, tmp_path):
    """Four projects with a vocal track; three have its chain, each with its own threshold."""
    source = project(tmp_path, "Source", "l12-broom-bap")
    vocal = "chain:" + source + "#track 16"
    for index, name in enumerate(["Night Bus", "Rain", "Tram", "Dry"]):
        song = project(tmp_path / "archive", name, "l12-preview", day=19000 + index)
        steps = [
            step("set_values", changes=[change("track 3", "name", "Vox")]),
            step("delete_objects", targets=["track 3/bars 1-16"]),
        ]
        if name != "Dry":
            steps += [
                step("load_sound", target="Vox", sound=vocal),
                step(
                    "set_values",
                    changes=[change("Vox/Glue Compressor", "Threshold", f"{-10 - 4 * index} dB")],
                ),
            ]
        studio.apply("apply_plan", True, set_file=song, overwrite=True, steps=steps)
        if index == 1:
            scan(studio, tmp_path / "archive")
            thin = studio.call("ask_archive", topic="chains", role="vocal")
            assert refusal(thin) == "NO_EVIDENCE" and "2 of 2 projects" in thin["message"]
    scan(studio)
    return tmp_path / "archive"


def test_the_usual_vocal_chain_arrives_in_three_calls(studio, vocals, tmp_path):
    text = studio.text("ask_archive", topic="chains", role="vocals")
    assert (
        "Glue Compressor: 3 of 4 projects" in text
        and "Threshold -14 dB (-18 dB to -10 dB, set in 3)" in text
    )
    usual = studio.call("ask_archive", topic="chains", role="vocal", name="night bus")
    assert [each["name"] for each in usual["devices"]] == [
        "Utility",
        "Wider",
        "EQ Eight",
        "Glue Compressor",
    ]

    live = studio.start_live()
    with studio.reverting(
        "load_sound", target="track 3", sound=usual["chains"][0]["sound"]
    ) as done:
        assert live("[d.name for d in song.tracks[2].devices]") == [
            "Utility",
            "EQ Eight",
            "Glue Compressor",
        ]
        assert "not carried over: Wider: it is missing" in str(done["remarks"])
        assert done["outcome"]["side_effects"] == []
        shown = (
            "{p.name: p.str_for_value(p.value)"
            " for d in song.tracks[2].devices for p in d.parameters}"
        )
        saved = studio.call(
            "read_set",
            set_file=str(vocals / "Night Bus Project" / "Night Bus.als"),
            target="Vox/EQ Eight",
        )
        (cutoff,) = [
            each["value"] for each in saved["parameters"] if each["name"] == "1 Frequency A"
        ]
        assert (
            float(live(shown)["1 Frequency A"].split()[0])
            == pytest.approx(float(cutoff.split()[0]), abs=0.51)
            != 30
        )
        assert live(shown)["Threshold"] == "-10.0 dB"

    older = project(tmp_path, "Older", "l11-fascination")
    done = studio.apply("load_sound", set_file=older, target="track 1", sound="chain:vocal")
    assert "most typical of 4 projects" in done["remarks"][0] and "different versions" in str(
        done["remarks"]
    )
    assert [line["after"] for line in done["edits"]][0] == "EQ Eight"
    assert "not carried over: Utility" in str(done["remarks"])
    plain = project(tmp_path, "Plain", "l12-preview")
    assert (
        str(vocals)
        in studio.apply("load_sound", set_file=plain, target="main", sound="EQ Eight")["remarks"][0]
    )


def test_habits_are_counted_by_project_over_real_sets(shared, studio):
    scanned = scan(studio, shared / "files")
    assert (scanned["sets"], scanned["presets"]) == (34, 23)
    assert list(users(studio, name="Kontakt 7")) == ["l11-fascination"]
    assert set(users(studio, name="Clap-808")) == {"l9-song2", "l9-music", "l9-devices"}
    assert list(users(studio, key="Bm")) == ["l12-broom-bap"]
    palette = studio.call("ask_archive", topic="palette", role="drums")
    assert {"name": "Clap-808.aif", "projects": 3}.items() <= palette["samples"][0].items()
    form = studio.call("ask_archive", topic="forms", name="l12-broom-bap")
    assert [(each["name"], each["bars"]["median"]) for each in form["sections"]] == [
        ("intro", 4),
        ("hook", 8),
        ("verse", 16),
    ]
    assert studio.call("ask_archive", topic="forms")["projects"] >= 9
    assert refusal(studio.call("ask_archive", topic="forms", tempo="88")) == "NO_EVIDENCE"


def crc16(data):
    crc = 0
    for byte in data[:16384]:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ 0x8005 if crc & 0x8000 else crc << 1) & 0xFFFF
    return crc


@pytest.mark.parametrize(
    "source, size, crc",
    [("l12-broom-bap", "OriginalFileSize", "OriginalCrc"), ("l9-agnosie-win", "FileSize", "Crc")],
)
def test_a_lost_sample_is_found_by_size_and_checksum_and_relinked(
    shared, studio, tmp_path, source, size, crc
):
    song = project(tmp_path, "Song", source)
    scan(studio, tmp_path)
    lost = studio.call("ask_archive", topic="missing")["projects"][0]["samples"]
    name = lost[0]["name"]
    moved = Path(write_wav(tmp_path / "New & Café" / "renamed.wav", 2)).read_bytes()
    write_wav(tmp_path / "Other" / name, 2, hertz=330)
    within = rf'{re.escape(name)}"(?:(?!</FileRef>)[\s\S])*?'
    pattern = rf'({within}<{size} Value=)"\d+"( />\s*<{crc} Value=)"\d+"'
    text = re.sub(pattern, rf'\1"{len(moved)}"\2"{crc16(moved)}"', xml(song).decode())
    Path(song).write_bytes(gzip.compress(text.encode(), 1))
    scan(studio)
    (found,) = studio.call("ask_archive", topic="missing", name="Song")["projects"]
    assert found["samples"][0]["candidates"] == [str(tmp_path / "New & Café" / "renamed.wav")]
    done = studio.call("apply_plan", plan=found["plan"])
    scan(studio)
    after = studio.call("ask_archive", topic="missing")["projects"]
    assert sum(len(each["samples"]) for each in after) == len(lost) - 1
    studio.revert(done)
    assert xml(done["file"]) == xml(song)


def test_a_long_call_gives_a_handle_that_get_status_follows(shared, studio):
    mcp = Mcp(dict(studio.env, SETWRIGHT_HANDLE_AFTER_MS="20"))
    mcp.initialize()
    text = mcp.text("manage_engine", action="scan", folder=str(SETS))
    job = re.match(r"job=(\w+) state=running", text)[1]
    while "state=running" in text:
        text = mcp.text("get_status", job=job)
    assert text.startswith("projects=34") and f"job {job}, manage_engine: ended" in studio.text(
        "get_status"
    )
    assert mcp.call("get_status", job="j0")["isError"]
    mcp.close()
