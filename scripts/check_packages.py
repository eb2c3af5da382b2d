"""Installs Setwright from a git URL and from `cargo package`'s output, and runs each demo.

Nothing is installed outside a temporary folder. It builds what is committed, twice.
"""

from __future__ import annotations

import os
import subprocess
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def install_and_run(folder: Path, *source: str) -> None:
    # In the checkout's own target folder, this build would leave paths that are about to vanish.
    env = dict(os.environ, CARGO_TARGET_DIR=str(folder / "target"))
    env["SETWRIGHT_HOME"] = str(folder / "home")
    install = ["cargo", "install", "--debug", "--force", "--root", str(folder), *source]
    subprocess.run(install, cwd=folder, env=env, check=True)
    subprocess.run([folder / "bin" / "setwright", "demo"], cwd=folder, env=env, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        install_and_run(folder, "--locked", "--git", ROOT.as_uri(), "setwright")
        package = ["cargo", "package", "--workspace", "--no-verify", "--target-dir", scratch]
        subprocess.run(package, cwd=ROOT, check=True)
        crates = {}
        for file in (folder / "package").glob("*.crate"):
            with tarfile.open(file) as archive:
                archive.extractall(folder / "crates", filter="data")
            crates[file.stem.rsplit("-", 1)[0]] = (folder / "crates" / file.stem).as_posix()
        binary = crates.pop("setwright")
        # Until the other crates are in a registry, they are found beside it.
        patches = [f"--config=patch.crates-io.{name}.path='{at}'" for name, at in crates.items()]
        install_and_run(folder, "--path", binary, *patches)


if __name__ == "__main__":
    main()
