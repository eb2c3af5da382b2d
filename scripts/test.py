"""Sets up what the tests need, in `.venv`, and runs them all. It needs Python 3.10 or later.

Tests on real sets and on the survey of Live's API look in `$SETWRIGHT_SHARED`, or in `shared`
beside the repository. Without that folder they are reported as skipped.
`SETWRIGHT_THOROUGH=1` adds Live 12.1, the largest sets and more starting points to the slow tests.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
NODE_TOOLS = [ROOT / "tests" / "ableton_js", ROOT / "tests" / "mcpb"]


def run(*command: object, cwd: Path = ROOT) -> None:
    print("+", *command, flush=True)
    status = subprocess.call([str(word) for word in command], cwd=cwd)
    if status != 0:
        sys.exit(status)


def main() -> None:
    if tuple(sys.version_info) < (3, 10):
        sys.exit("The tests need Python 3.10 or later, as the MCP SDK does.")
    # Bytecode beside the embedded script would make cargo build again.
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "-q", "-r", "tests/requirements.txt"]
    installing = subprocess.Popen(pip, cwd=ROOT)
    npm = shutil.which("npm")
    for folder in NODE_TOOLS:
        if npm and not (folder / "node_modules").is_dir():
            run(npm, "ci", "--ignore-scripts", cwd=folder)
    has_shared = Path(os.environ.get("SETWRIGHT_SHARED", ROOT.parent / "shared"), "files").is_dir()
    # This also builds the binary that the Python tests drive.
    run("cargo", "test", "--workspace", "--tests", "--", *["--include-ignored"] * has_shared)
    if installing.wait() != 0:
        sys.exit("The Python packages could not be installed; pip's message above says why.")
    # Most of these tests wait for the stand-in's ticks, so there are more workers than cores.
    workers = (os.cpu_count() or 1) + 1
    run(
        PYTHON,
        "-m",
        "pytest",
        "-q",
        "-rs",
        f"-n{workers}",
        "--dist=worksteal",
        "tests",
        "remote_script/tests",
    )


if __name__ == "__main__":
    main()
