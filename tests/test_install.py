"""`install` and `doctor`, on made-up macOS and Windows homes."""

import json
import os
import shutil
from pathlib import Path

import pytest
from machines import live_run, traceback_in, tree


@pytest.fixture
def script(machine):
    """The folder of a fresh install."""
    folder = machine.add_live()
    machine.install()
    return folder


on_both_systems = pytest.mark.parametrize("machine", ["macos", "windows"], indirect=True)


def append(file, text="# An older version.\n"):
    file.write_text(file.read_text(encoding="utf-8") + text, encoding="utf-8")


@on_both_systems
def test_the_script_lands_in_a_moved_library_and_not_the_default_one(machine):
    folder = machine.add_live()
    machine.default_library.mkdir(parents=True)
    done = machine.cli("install")
    assert done.returncode == 0
    assert "Control Surface" in done.stdout.splitlines()[-1]
    assert (folder / "handlers" / "__init__.py").is_file()
    assert (folder / "home.txt").read_text(encoding="utf-8") == str(machine.home)
    assert os.listdir(folder.parent) == ["Setwright"]
    assert tree(machine.default_library) == {}


@on_both_systems
@pytest.mark.parametrize(
    "older, newest",
    [("9.7.7", "12.1"), ("12.4.6", "12.10"), ("12.4.6", "12.5b3"), ("12.5b20", "12.5")],
)
def test_the_newest_live_decides(machine, older, newest):
    folder, other = machine.add_live(newest, "new"), machine.add_live(older, "old")
    machine.preferences("Reports")
    assert machine.install()["folder"] == str(folder)
    assert not other.parent.exists()


def test_another_lives_library_is_pointed_out(machine):
    machine.add_live()
    other = machine.add_live("11.3.43", "old")
    (note,) = machine.install("--no-clients")["notes"]
    assert "Live 11.3.43" in note and str(other.parent.parent) in note
    machine.install("--user-library", other.parent.parent)
    assert (other / "__init__.py").is_file()
    assert machine.install("--no-clients")["notes"] == []


@pytest.mark.parametrize(
    "machine, place",
    [("macos", "Music"), ("windows", "Documents"), ("windows", "OneDrive/Documents")],
    indirect=["machine"],
)
def test_without_a_library_cfg_the_default_place_is_used(machine, place):
    library = machine.user / place / "Ableton/User Library"
    for folder in (library, machine.default_library):
        folder.mkdir(parents=True, exist_ok=True)
    assert Path(machine.install()["folder"]) == library / "Remote Scripts/Setwright"


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("ú", "&#250;").replace('"', "'").encode(),
        lambda text: text.replace("&amp;", "&").encode(),
        lambda text: text.replace("Samples", "Samples/User Library").encode(),
        lambda text: text[: text.index("<SliceInfoList")].encode() + b"\0\xff<<",
    ],
    ids=["bom", "utf-16", "references", "bare-ampersand", "whole-path", "damaged-further-on"],
)
def test_other_spellings_of_library_cfg_give_the_same_folder(machine, resave):
    folder = machine.add_live()
    cfg = machine.preferences() / "Library.cfg"
    cfg.write_bytes(resave(cfg.read_text(encoding="utf-8")))
    assert machine.install()["folder"] == str(folder)


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda data: data[: data.index(b"<ProjectPath")], "line 8: it is cut short"),
        (lambda data: b"\0" * len(data), "no XML"),
        (lambda data: b"<html></html>", "not one of Live's"),
        (lambda data: data.decode().encode("latin-1"), "not in UTF-8"),
    ],
)
def test_a_damaged_library_cfg_is_named_and_nothing_is_guessed(machine, damage, cause):
    folder = machine.add_live()
    machine.default_library.mkdir(parents=True)
    cfg = machine.preferences() / "Library.cfg"
    cfg.write_bytes(damage(cfg.read_bytes()))
    before = tree(machine.root)
    refusal = machine.install(status=1)
    assert str(cfg) in refusal["message"] and cause in refusal["message"]
    assert tree(machine.root) == before
    assert machine.install("--user-library", folder.parent.parent)["folder"] == str(folder)


def test_a_library_that_is_not_there_is_never_made(machine):
    assert machine.install(status=1)["outcome"]["code"] == "NOT_FOUND"
    machine.add_live(drive="Unplugged")
    shutil.rmtree(machine.root / "Unplugged")
    before = tree(machine.root)
    assert "Connect its drive" in machine.install(status=1)["outcome"]["next_step"]
    machine.install("--user-library", machine.root / "Typo", status=1)
    assert "Unplugged" in machine.doctor("not_installed")["evidence"]
    assert tree(machine.root) == before


def test_check_changes_nothing(machine):
    folder = machine.add_live()
    for expected in ("installed", "updated"):
        before = tree(machine.root)
        assert machine.install("--check")["script"] == expected
        assert tree(machine.root) == before
        machine.install()
        append(folder / "server.py")


def test_installing_again_mends_our_folder_and_no_other(machine, script):
    (script.parent / "AbletonOSC").mkdir()
    (script.parent / "AbletonOSC" / "__init__.py").write_text("theirs")
    clean = tree(script.parent)
    assert machine.install()["script"] == "unchanged"
    (script.parent / ".setwright-staging-killed" / "new").mkdir(parents=True)
    (script / "__pycache__").mkdir()
    (script / "__pycache__" / "server.cpython-37.pyc").write_text("stale")
    (script / "handlers" / "retired.py").write_text("stale")
    (script / "run.py").unlink()
    assert machine.install()["script"] == "updated"
    assert tree(script.parent) == clean


def test_a_linked_script_is_replaced_without_touching_its_target(machine):
    folder, checkout = machine.add_live(), machine.root / "checkout"
    checkout.mkdir()
    (checkout / "__init__.py").write_text("work in progress")
    folder.parent.mkdir()
    folder.symlink_to(checkout)
    machine.install()
    assert tree(checkout) == {"__init__.py": b"work in progress"}
    assert not folder.is_symlink()


def test_a_folder_that_cannot_be_written_is_named(machine):
    folder = machine.add_live()
    folder.parent.write_text("a file in the way")
    assert str(folder) in machine.install(status=1)["message"]
    assert folder.parent.read_text() == "a file in the way"


@pytest.mark.parametrize("version", ["11.3", "12.4"])
def test_the_installed_copy_runs_and_finds_its_home(machine, script, version):
    machine.start_live(script, "--live", version)
    assert (script / "__pycache__").is_dir()
    assert machine.doctor("ok")["live_version"].startswith(version)
    report = machine.install()
    assert (report["script"], report["live"]) == ("unchanged", "current")


def test_new_handlers_are_loaded_without_a_restart(machine, script):
    append(script / "handlers" / "__init__.py", "OPERATIONS = {}\n")
    live = machine.start_live(script)
    operations = "len(__import__('sys').modules['Setwright.handlers'].OPERATIONS)"
    assert "handlers/__init__.py" in machine.doctor("outdated")["evidence"]
    machine.install("--check")
    assert live(operations) == 0
    assert machine.install()["live"] == "reloaded"
    assert live(operations) > 0
    machine.doctor("ok")


@pytest.mark.parametrize(
    "file, older",
    [
        ("server.py", "# An older version.\n"),
        ("handlers/__init__.py", "PROTOCOL = 0\n"),
        ("handlers/__init__.py", "MODULES = (None,)\n"),
    ],
    ids=["core", "protocol", "reload-fails"],
)
def test_new_on_disk_and_old_in_memory_says_to_restart_live(machine, script, file, older):
    append(script / file, older)
    live = machine.start_live(script)
    report = machine.install()
    assert (report["live"], report["next_step"]) == ("restart_needed", "Restart Live.")
    assert "Restart Live" in machine.doctor("outdated")["next_step"]
    live.process.kill()
    live.process.wait()
    machine.start_live(script)
    machine.doctor("ok")


@on_both_systems
def test_a_copy_in_the_wrong_folder_is_not_installed(machine, script):
    wrong = machine.preferences() / "User Remote Scripts" / "Setwright"
    shutil.move(str(script), str(wrong))
    assert machine.doctor("not_installed")["misplaced"] == [str(wrong)]


@on_both_systems
@pytest.mark.parametrize(
    "log, is_open, state",
    [
        ("", False, "not_running"),
        ("", True, "not_selected"),
        (live_run("Push2") + live_run("Push2", "Setwright"), False, "not_running"),
        (live_run("Setwright") + live_run("Push2"), False, "not_selected"),
        (live_run("Setwright") + live_run("Push2").partition("\n")[2], True, "not_selected"),
        (live_run("Setwright"), True, "not_answering"),
    ],
    ids=["closed", "open", "chosen", "dropped", "dropped-while-open", "chosen-but-silent"],
)
def test_the_log_and_the_processes_explain_a_silent_script(machine, script, log, is_open, state):
    machine.write_log(log)
    live = ["/Applications/Ableton Live 12 Suite.app/Contents/MacOS/Live"] if is_open else []
    machine.list_processes("/usr/libexec/LiveTranscription", *live)
    assert ("Log.txt" in machine.doctor(state)["evidence"]) == bool(log)


def test_the_log_of_the_live_that_ran_last_counts(machine, script):
    machine.write_log(live_run("Setwright"))
    os.utime(machine.preferences() / "Log.txt", (1, 1))
    machine.write_log(live_run("Push2"), "11.3.43")
    assert "Live 11.3.43" in machine.doctor("not_selected")["evidence"]


@pytest.mark.parametrize("file", ["/x/Setwright/__init__.py", r"D:\x\Setwright\__init__.py"])
def test_a_script_that_failed_to_load_shows_its_own_error(machine, script, file):
    ours = traceback_in(file, "ImportError: No module named 'zlib'")
    theirs = traceback_in("/x/Push2/__init__.py", "KeyError: 'pad'")
    machine.write_log(live_run("Setwright") + ours + theirs)
    assert machine.doctor("script_failed")["evidence"].endswith("No module named 'zlib'")
    os.utime(machine.preferences() / "Log.txt", (1, 1))
    machine.doctor("not_running")
    machine.write_log(live_run("Setwright") + ours + live_run("Setwright") + theirs)
    machine.doctor("not_running")


def test_a_script_that_points_at_another_home(machine, script):
    machine.env["SETWRIGHT_HOME"] = str(machine.root / "second")
    assert str(machine.home) in machine.doctor("other_home")["evidence"]
    assert machine.install()["script"] == "updated"
    machine.doctor("not_running")
    (script / "home.txt").unlink()
    machine.doctor("not_installed")


def test_a_stuck_live_is_told_from_a_crashed_one(machine, script):
    live = machine.start_live(script)
    live("standin.stall(60)")
    machine.doctor("not_answering")
    live.process.kill()
    live.process.wait()
    assert "crash" in machine.doctor("not_running")["evidence"]


def test_two_lives(machine, script):
    machine.start_live(script)
    machine.start_live(script)
    machine.doctor("two_lives")
    assert machine.install()["live"] == "unusable"


def test_a_live_that_is_too_old(machine, script):
    machine.start_live(script, "--live", "11.0.12")
    assert "11.1" in machine.doctor("live_too_old")["evidence"]


def test_the_tap_is_installed_mended_and_uninstalled_with_the_script(machine):
    script = machine.add_live()
    library = script.parent.parent
    tap = library / "Presets/Audio Effects/Max Audio Effect/Setwright Tap.amxd"
    assert machine.doctor("not_installed")["tap"] == "missing"
    assert machine.install("--check")["tap"] == "installed" and not tap.exists()
    assert [machine.install()["tap"] for _ in range(2)] == ["installed", "unchanged"]
    assert tap.read_bytes().startswith(b"ampf")
    tap.write_bytes(b"ampf")
    assert machine.doctor("not_running")["tap"] == "outdated"
    assert machine.install()["tap"] == "updated"
    assert machine.doctor("not_running")["tap"] == "current"

    theirs = [tap.with_name("Theirs.amxd"), script.with_name("Theirs.py")]
    for file in theirs:
        file.write_text("theirs")
    assert "would remove" in machine.cli("uninstall", "--check").stdout and tap.exists()
    removed = [json.loads(machine.cli("--json", "uninstall").stdout)["removed"] for _ in range(2)]
    assert removed == [[str(script), str(tap)], []]
    assert {file for file in library.rglob("*") if file.is_file()} == set(theirs)
    assert machine.home.is_dir()
