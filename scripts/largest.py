"""Prints the largest of each thing that the Live and MIDI files under some folders hold.

    python3 scripts/largest.py target/debug/setwright FOLDER...

These are the figures that docs/limits.md sets beside its limits.
"""

from __future__ import annotations

import gzip
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

LISTS = ("Tracks", "Scenes", "SceneNames", "Locators", "Devices", "DevicePresets")
CHAINS = ("Branches", "ReturnBranches", "BranchPresets", "ReturnBranchPresets")
NAMES = ("EffectiveName", "UserName", "Name")


def depth(element: ElementTree.Element) -> int:
    return 1 + max(map(depth, element), default=0)


def of_live_file(path: Path) -> Iterator[tuple[str, int]]:
    packed = path.read_bytes()
    xml = gzip.decompress(packed) if packed[:2] == b"\x1f\x8b" else packed
    root = ElementTree.fromstring(xml)
    elements = list(root.iter())
    yield from [("file bytes", len(packed)), ("XML bytes", len(xml))]
    yield from [("XML elements", len(elements)), ("XML levels", depth(root))]
    listed = sum(len(each) for each in elements if each.tag in LISTS + CHAINS)
    yield "objects", listed + sum(each.tag in ("MidiClip", "AudioClip") for each in elements)
    levels: dict[str | None, int] = {}
    for track in root.iterfind("LiveSet/Tracks/*"):
        group = track.find("TrackGroupId")
        levels[track.get("Id")] = 0 if group is None else levels.get(group.get("Value"), -1) + 1
    yield "groups around a track", max(levels.values(), default=0)
    for each in elements:
        if each.tag == "MidiClip":
            yield "notes in a clip", len(each.findall(".//MidiNoteEvent"))
        elif each.tag in NAMES:
            yield "characters in a name", len(each.get("Value", ""))
        elif each.tag == "CurrentEnd":
            yield "beats", int(float(each.get("Value", "0")))
        elif each.tag in ("Tracks", "WarpMarkers", "Events", "Branches", "BranchPresets"):
            yield f"entries of {each.tag}", len(each)


def of_midi_file(path: Path) -> Iterator[tuple[str, int]]:
    yield "MIDI bytes", path.stat().st_size
    inspect = [sys.argv[1], "--json", "inspect", str(path)]
    summary = json.loads(subprocess.run(inspect, capture_output=True).stdout)
    yield "notes in a clip", max(summary["notes_per_track"])


def main() -> None:
    readers = dict.fromkeys((".als", ".alc", ".adg", ".adv"), of_live_file)
    readers[".mid"] = of_midi_file
    paths = [path for folder in sys.argv[2:] for path in Path(folder).rglob("*")]
    paths = [path for path in paths if path.suffix in readers]
    largest: dict[str, tuple[int, str]] = {}
    for path in paths:
        for what, size in readers[path.suffix](path):
            largest[what] = max(largest.get(what, (0, "")), (size, path.name))
    print(len(paths), "files")
    for what, (size, name) in largest.items():
        print(f"{what}: {size:,} in {name}")


if __name__ == "__main__":
    main()
