"""`open`, with made-up system programs that write to a made-up log."""

import json

import pytest
from machines import STAMP

LIVE = "/Applications/Ableton Live 12 Suite.app/Contents/MacOS/Live"
LOADED = ["Loaded document was created by Ableton Live 12.4.5", "Default App: End ExchangeDocument"]


def opened(machine, *lines, name="Repair $(x) é.als"):
    """Live answers with these lines, after an earlier, clean load of the same set."""
    file = machine.root / name
    file.write_text("")

    def logged(lines):
        return "".join(f"{STAMP}{line}\n" for line in lines).replace("SET", str(file))

    machine.write_log(logged(['Loading document "SET"', *LOADED]))
    (machine.root / "said").write_text(logged(lines))
    log = machine.preferences() / "Log.txt"
    machine.add_program("open", f"[ -f \"$1\" ] && /bin/cat '{machine.root}/said' >> '{log}'")
    done = machine.cli("--json", "open", file, "--wait", 1)
    return done.returncode, json.loads(done.stdout)


def test_a_set_is_confirmed_with_its_repairs_and_what_is_missing(machine):
    missing = 'Exception: The file "Fatal Error.wav" could not be opened.'
    troubles = [missing, missing, "Repair Track: 3", "VST3: Restore 1 failed: Diva"]
    assert opened(machine, 'Loading document "SET"', *troubles, *LOADED) == (
        0,
        {
            "state": "opened",
            "failure": None,
            "repairs": ["Repair Track: 3"],
            "missing_files": ["Fatal Error.wav"],
            "failed_plugins": ["Diva"],
        },
    )


@pytest.mark.parametrize(
    ("lines", "status", "state"),
    [
        ([], 3, "unconfirmed"),
        (['Loading document "/other.als"', *LOADED], 3, "unconfirmed"),
        (['Loading document "SET"'], 3, "loading"),
        (['Loading document "SET"', LOADED[0], "Exception: Fatal Error: Unhandled"], 1, "failed"),
        (['Loading document "SET"', 'The document "SET" is corrupt', *LOADED], 1, "failed"),
    ],
)
def test_nothing_else_counts_as_opened(machine, lines, status, state):
    found, report = opened(machine, *lines)
    assert (found, report["state"]) == (status, state)


def test_only_a_set_is_opened(machine):
    assert "not a Live set" in opened(machine, name="run.command")[1]["message"]


def test_live_is_asked_to_quit_and_never_made_to(machine):
    machine.list_processes(LIVE)
    assert machine.cli("open").stdout == "Live is running\n"
    machine.add_program("osascript", "true")
    done = machine.cli("open", "--quit", "--wait", 0)
    assert done.returncode == 1 and "asking whether to save" in done.stdout
    machine.add_program("osascript", f"echo '#!/bin/sh' > '{machine.programs}/ps'")
    assert machine.cli("open", "--quit").stdout == "Live has quit\n"
