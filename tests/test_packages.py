"""The bundle, the registry's entry and the release workflow."""

import hashlib
import json
import shutil
import subprocess
import sys
import zipfile

from harness import BINARY, ROOT, lacking

MCPB = ROOT / "tests/mcpb/node_modules/.bin/mcpb"
GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}}
GREETING["clientInfo"] = {"name": "test", "version": "1"}


def test_the_bundle_is_valid_and_installs_the_script_without_its_execute_bit(machine, tmp_path):
    if not MCPB.exists():
        lacking("Node.js")
    script, program = machine.add_live(), tmp_path / "program"
    program.write_text(f'#!/bin/sh\nexec "{BINARY}" "$@"\n')
    options = ["--macos", program, "--windows", program, "--repository", "a/b", "--out", tmp_path]
    subprocess.run([sys.executable, ROOT / "scripts/bundle.py", *options], check=True)
    bundle, folder = tmp_path / "setwright.mcpb", tmp_path / "un packed"
    zipfile.ZipFile(bundle).extractall(folder)
    subprocess.run([MCPB, "validate", folder / "manifest.json"], check=True)

    manifest = json.loads((folder / "manifest.json").read_text())
    launch = manifest["server"]["mcp_config"]
    arguments = [each.replace("${__dirname}", str(folder)) for each in launch["args"]]
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": GREETING}
    said = subprocess.check_output(
        [launch["command"], *arguments],
        env=machine.env,
        input=json.dumps(request) + "\n",
        text=True,
    )
    listing = json.loads((tmp_path / "server.json").read_text())
    version = json.loads(said)["result"]["serverInfo"]["version"]
    assert version == manifest["version"] == listing["version"]
    assert listing["packages"][0]["fileSha256"] == hashlib.sha256(bundle.read_bytes()).hexdigest()
    assert (script / "home.txt").exists()


def test_the_release_workflow_passes_actionlint():
    if not shutil.which("actionlint"):
        lacking("actionlint")
    subprocess.run(["actionlint", ROOT / ".github/workflows/release.yml"], check=True)
