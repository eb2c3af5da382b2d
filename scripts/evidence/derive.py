"""Computes the tables in domain/theory/data from public MIDI data, and locks them by their hashes.

python3 scripts/evidence/derive.py ../shared/midi
"""

from __future__ import annotations

import argparse
import hashlib
import json
from pathlib import Path

import charts
import grooves
import keys

DATA = Path(__file__).resolve().parents[2] / "domain" / "theory" / "data"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("midi", type=Path)
    parser.add_argument("--into", type=Path, default=DATA)
    arguments = parser.parse_args()
    tables = {
        "grooves.json": grooves.table(arguments.midi / "groove"),
        "charts.json": charts.table(arguments.midi / "chords" / "billboard.jsonl"),
        "keys.json": keys.table(arguments.midi / "keys"),
    }
    locks = ""
    for name, table in tables.items():
        text = json.dumps(table, separators=(",", ":")).encode()
        (arguments.into / name).write_bytes(text)
        locks += f"{hashlib.sha256(text).hexdigest()}  {name}\n"
    (arguments.into / "SHA256SUMS").write_bytes(locks.encode())
    print(json.dumps(tables["keys.json"]["cross_validated"]))


if __name__ == "__main__":
    main()
