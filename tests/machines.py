"""Made-up macOS and Windows homes."""

import json
import os
import subprocess
from xml.sax.saxutils import quoteattr

from harness import BINARY, Live

LIBRARY_CFG = """<?xml version="1.0" encoding="UTF-8"?>
<Ableton MajorVersion="5" Creator="Ableton Live">
\t<ContentLibrary>
\t\t<UserLibrary>
\t\t\t<LibraryProject Id="0">
\t\t\t\t<ProjectLocation />
\t\t\t\t<ProjectName Value="User Library" />
\t\t\t\t<ProjectPath Value={path} />
\t\t\t</LibraryProject>
\t\t</UserLibrary>
\t\t<SliceInfoList />
\t</ContentLibrary>
</Ableton>
"""
STAMP = "2026-09-12T13:49:32.914214: info: "


def live_run(*surfaces):
    """One run of Live, as its log has it."""
    slots = [
        f'  MidiRemoteScript {number} [Control Surface="{name}" Input="None" Output="None"]\n'
        for number, name in enumerate([*surfaces, "None"], 1)
    ]
    return (
        f"{STAMP}Init: Version: 'Live 12.4.6 Build: 2026-09-01' 1\n"
        f"{STAMP}AMidiIO: Midi Remote Scripts:\n{''.join(slots)}"
        f"{STAMP}AMidiIO: Takeover Mode: None\n"
    )


def traceback_in(folder, error):
    pieces = [
        "Traceback (most recent call last):",
        f'  File "{folder}", line 5, in <module>',
        "    ",
        "from .surface import Surface",
        error,
    ]
    return "".join(f"{STAMP}RemoteScriptError: {piece}\n\n" for piece in pieces)


def tree(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


class Machine:
    """A user's folder, with an environment and a PATH that lead nowhere else."""

    def __init__(self, root, system):
        self.root, self.system = root, system
        self.user, self.home, self.programs = root / "Zoë M", root / "hôme", root / "bin"
        self.programs.mkdir()
        self.env = {"PATH": str(self.programs), "SETWRIGHT_HOME": str(self.home)}
        if system == "macos":
            self.env["HOME"] = str(self.user)
            self.default_library = self.user / "Music/Ableton/User Library"
        else:
            self.env["HOME"] = str(root / "nowhere")
            self.env["USERPROFILE"] = str(self.user)
            self.env["APPDATA"] = str(self.user / "AppData/Roaming")
            self.default_library = self.user / "Documents/Ableton/User Library"
        self.lives = []

    def preferences(self, version="12.4.6"):
        if self.system == "macos":
            folder = self.user / f"Library/Preferences/Ableton/Live {version}"
        else:
            folder = self.user / f"AppData/Roaming/Ableton/Live {version}/Preferences"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def add_live(self, version="12.4.6", drive="Big Drive/Música & Samples"):
        """Returns where the script belongs."""
        library = self.root / drive / "User Library"
        library.mkdir(parents=True, exist_ok=True)
        text = LIBRARY_CFG.format(path=quoteattr(str(library.parent)))
        (self.preferences(version) / "Library.cfg").write_text(text, encoding="utf-8")
        return library / "Remote Scripts" / "Setwright"

    def write_log(self, text, version="12.4.6"):
        (self.preferences(version) / "Log.txt").write_text(text, encoding="utf-8")

    def list_processes(self, *names):
        self.add_program("ps", "".join(f"echo '{name}'\n" for name in names))

    def add_program(self, name, script):
        (self.programs / name).write_text("#!/bin/sh\n" + script)
        (self.programs / name).chmod(0o755)

    def start_live(self, script, *arguments):
        """As in a real Live, the script has only home.txt to tell it the home."""
        env = dict(os.environ, SETWRIGHT_HOME=str(self.root / "standin"))
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        live = Live(env, "--script", script, *arguments)
        self.lives.append(live)
        live("import os; del os.environ['SETWRIGHT_HOME']; standin.load_set()")
        return live

    def cli(self, *arguments):
        command = [BINARY, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, capture_output=True, encoding="utf-8", timeout=60
        )

    def install(self, *arguments, status=0):
        done = self.cli("--json", "install", *arguments)
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    def doctor(self, state):
        done = self.cli("--json", "doctor")
        report = json.loads(done.stdout)
        assert (report["state"], done.returncode) == (state, int(state != "ok")), report
        return report
