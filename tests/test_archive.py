"""Scanning the producer's folders, asking about them, and bringing a chain along."""

import gzip
import json
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest
from conversation import applied, ask, converse, settle_in, take_back, undisturbed
from harness import change, differences, refusal, step, write_wav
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
</MidiTrack>{returns}</Tracks><MainTrack><DeviceChain><Mixer><Tempo>
<Manual Value="{tempo}" /></Tempo></Mixer>{main}</DeviceChain></MainTrack>
</LiveSet></Ableton>"""
RETURN = """<ReturnTrack Id="2"><Name><EffectiveName Value="A-Space" /></Name>
<DeviceChain>{}</DeviceChain></ReturnTrack>"""
SCHEMAS = ["9.5_327", "10.0_377", "11.0_11300", "12.0_12203"]


def plugin(name, kind="Vst3"):
    return PLUGIN.format(kind, "PlugName" if kind == "Vst" else "Name", name)


def save(
    path, track="", main="", send="", tempo=120, frozen="false", schema=SCHEMAS[-1], day=19800
):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = SET.format(
        track=CHAIN.format(track),
        returns=send and RETURN.format(CHAIN.format(send)),
        main=CHAIN.format(main),
        tempo=tempo,
        frozen=frozen,
        schema=schema,
    )
    if schema in SCHEMAS[:-1]:
        text = text.replace("MainTrack", "MasterTrack")
    path.write_bytes(gzip.compress(text.encode()))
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


def test_job_03_which_old_projects_use_serum(studio, drives):
    save(drives[0] / "Ancient Project" / "a.als", send=plugin("Serum", "Vst"), schema=SCHEMAS[0])
    for number in range(780):
        other = drives[number % 2] / f"Sketch {number // 4} Project" / f"v{number % 4}.als"
        save(other, plugin("Diva", "Vst"), schema=SCHEMAS[number % 4])
    before = [snapshot(drive) for drive in drives]

    async def story(say):
        scanned = await say("manage_engine", action="scan", folder="\n".join(map(str, drives)))
        start = time.monotonic()
        answer = await say("ask_archive", topic="uses", name="serum")
        assert time.monotonic() - start < 1
        return scanned, answer

    scanned, answer = converse(studio, 2, story)
    assert "sets=800" in scanned and answer.startswith("projects=5 use serum")
    for reply in scanned, answer:
        reasons = dict(re.findall(r"(?m)^unreadable.*/(\w+)\.als: (.*)", reply))
        assert "truncated" in reasons.pop("Cut") and "newer" in reasons.pop("Future")
        assert not reasons
    assert "with their projects: Serum 2 (1); SerumFX (1)" in answer
    assert "without it, 3 would sound different" in answer
    assert re.findall(r"(?m)^(.* of its sets), as ", answer) == [
        "Café & <Co>: 2024-06-26; 120 BPM; VST3 on Main; 2 of its sets",
        "Ancient: 2024-03-18; 120 BPM; VST2 on A-Space; 1 of its sets",
        "Dropped: 2019-04-14; 120 BPM; VST3 on Lead; not in its newest set; 1 of its sets",
        "Racked: 2024-03-18; 174 BPM; AU on Lead (frozen); 1 of its sets",
        "Night Bus: 2022-01-10; 120 BPM; VST2 on Lead; 13 of its sets",
    ]
    assert [snapshot(drive) for drive in drives] == before


def test_uses_are_narrowed_and_a_near_name_is_offered(studio, drives):
    assert refusal(studio.call("ask_archive", topic="uses", name="Serum")) == "NO_EVIDENCE"
    scan(studio, *drives)
    assert list(users(studio, name="Serum2")) == ["Dropped"]
    assert "but SerumFX is in 1" in studio.text("ask_archive", topic="uses", name="SerumF")
    assert list(users(studio, name="Serum", tempo="170-180")) == ["Racked"]
    assert list(users(studio, date="2022")) == ["Night Bus"]
    assert "Serum" in studio.call("ask_archive", topic="uses", name="Serun")["near"]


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
    begun = [
        each
        for each in studio.call("list_changes")["changes"]
        if each["outcome"]["kind"] != "refused"
    ]
    assert [each["outcome"]["kind"] for each in begun] == (
        ["applied"] if xml(song) != before else []
    )
    assert not list(Path(song).parent.rglob(".*"))
    for each in begun:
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
            thin = ask(studio, "ask_archive", topic="chains", role="vocal")
            assert "NO_EVIDENCE" in thin and "2 of 2 projects" in thin
    backups = tmp_path / "archive" / "Rain Project" / "Backup"
    for number in range(6):
        shutil.copy2(backups.parent / "Rain.als", backups / f"Rain [{number}].als")
    scan(studio)
    return tmp_path / "archive"


def test_job_08_my_usual_vocal_chain_the_one_from_night_bus(studio, vocals, tmp_path):
    live = studio.start_live()
    live("song.view.selected_track = vox = song.tracks[2]")
    settle_in(live, solo="vox")
    before = live.state()
    live("shown = lambda device: {p.name: p.str_for_value(p.value) for p in device.parameters}")
    settings = "[[device.name, shown(device)] for device in vox.devices]"

    async def story(say):
        usual = await say("ask_archive", topic="chains", role="vocals")
        sound = re.search(r"(?m)^  Night Bus, .*sound=(.*)", usual)[1]
        loaded = await say("load_sound", target="selected", sound=sound, apply=True)
        await say("remember", name="Night Bus vocal", target="selected")
        return usual, loaded

    with undisturbed(live):
        usual, loaded = converse(studio, 3, story)
    assert "4 projects and 14 sets" in usual and "Glue Compressor: 3 of 4 projects" in usual
    assert "Threshold -14 dB (-18 dB to -10 dB, set in 3)" in usual
    assert "not carried over: Wider: it is missing" in loaded and "side effect" not in loaded
    chain = live(settings)
    assert [name for name, _ in chain] == ["Utility", "EQ Eight", "Glue Compressor"]
    night_bus = str(vocals / "Night Bus Project" / "Night Bus.als")
    saved = studio.call("read_set", set_file=night_bus, target="Vox/EQ Eight")["parameters"]
    (cutoff,) = [each["value"] for each in saved if each["name"] == "1 Frequency A"]
    hertz = float(chain[1][1]["1 Frequency A"].split()[0])
    assert hertz == pytest.approx(float(cutoff.split()[0]), abs=0.51) != 30
    assert chain[2][1]["Threshold"] == "-10.0 dB"
    take_back(studio, applied(loaded))
    assert differences(before, live.state()) == []

    studio.cli("stop")
    live("standin.load_set(); song.view.selected_track = vox = song.tracks[3]")
    applied(ask(studio, "apply_plan", technique="Night Bus vocal", target="selected", apply=True))
    assert live(settings) == chain

    # Into saved sets too.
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
