"""Builds setwright.mcpb from finished binaries, and the server.json that points at it."""

from __future__ import annotations

import argparse
import hashlib
import json
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXECUTABLE = 0o100755 << 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--macos", type=Path, help="a universal binary")
    parser.add_argument("--windows", type=Path, help="setwright.exe")
    parser.add_argument("--repository", help="OWNER/NAME on GitHub, where the release will be")
    parser.add_argument("--out", type=Path, default=ROOT / "target" / "dist")
    options = parser.parse_args()
    binaries = {"darwin": options.macos, "win32": options.windows}
    binaries = {system: file for system, file in binaries.items() if file}
    if not binaries or not all(file.is_file() for file in binaries.values()):
        parser.error("give an existing binary with --macos, --windows or both")
    options.out.mkdir(parents=True, exist_ok=True)
    bundle = options.out / "setwright.mcpb"
    write_bundle(bundle, binaries)
    print(bundle)
    if options.repository:
        listing = json.dumps(registry_entry(bundle, options.repository), indent=2)
        (options.out / "server.json").write_text(listing + "\n", encoding="utf-8")


def write_bundle(bundle: Path, binaries: dict[str, Path]) -> None:
    names = {"darwin": "server/setwright", "win32": "server/setwright.exe"}
    manifest = json.loads((ROOT / "packaging/manifest.json").read_text(encoding="utf-8"))
    manifest["compatibility"]["platforms"] = list(binaries)
    manifest["server"]["entry_point"] = names[next(iter(binaries))]
    programs = {names[system]: file for system, file in binaries.items()}
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
        for licence in sorted(ROOT.glob("LICENSE*")):
            archive.write(licence, licence.name)
        for name, file in {**programs, "server/launch.sh": ROOT / "packaging/launch.sh"}.items():
            archive.write(file, name)
            archive.getinfo(name).external_attr = EXECUTABLE


def registry_entry(bundle: Path, repository: str) -> dict[str, object]:
    entry = json.loads((ROOT / "server.json").read_text(encoding="utf-8"))
    site = f"https://github.com/{repository}"
    package = {
        "registryType": "mcpb",
        "identifier": f"{site}/releases/download/v{entry['version']}/{bundle.name}",
        "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
        "transport": {"type": "stdio"},
    }
    name = f"io.github.{repository.split('/')[0]}/setwright"
    return dict(entry, name=name, repository={"url": site, "source": "github"}, packages=[package])


if __name__ == "__main__":
    main()
