"""`selftest`, which is meant for a real Live, on the stand-in."""

import json

import pytest
from harness import differences


def test_an_empty_set_passes_and_is_left_empty(machine):
    script = machine.add_live()
    machine.install()
    live = machine.start_live(script)
    live(f"standin.set_user_library({str(script.parent.parent)!r})")
    live("song.tracks[0].name = 'Zoë'")
    before, file = live.state(), machine.root / "report.json"
    try:
        done = machine.cli("selftest", "--report", file)
    finally:
        machine.cli("stop")
    assert done.returncode == 0, done.stdout
    assert differences(before, live.state()) == []
    assert live("[standin.fatal, standin.errors]") == [[], []]
    report = file.read_text()
    assert "Zo" not in report and "/" not in report
    results = {check["name"]: check["result"] for check in json.loads(report)["checks"]}
    assert [name[:9] for name in results if results[name] != "passed"] == ["belief 9:", "belief 23"]
    assert "listen through the tap" in results


@pytest.mark.parametrize("material", ["clip_slots[0].create_clip(4.0)", "insert_device('Drift')"])
def test_a_set_with_material_is_refused_untouched(studio, live, tmp_path, material):
    live(f"song.tracks[1].{material} and None")
    done = studio.cli("selftest", "--report", tmp_path / "report.json")
    assert done.returncode == 1 and "is not empty" in done.stdout
    assert studio.call("list_changes")["total"] == 0
