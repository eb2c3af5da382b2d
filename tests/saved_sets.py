"""Real sets copied into scratch projects, and their XML."""

import difflib
import gzip
import os
import re
import shutil
from pathlib import Path

from harness import SHARED

SETS = SHARED / "files" / "sets"
NAMES = sorted(path.stem for path in SETS.glob("*.als")) or ["none"]
AWKWARD = 'Cafe\u0301 "A&B" <it\'s> 🎹'


def xml(path):
    data = Path(path).read_bytes()
    return gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data


def project(root, name, source, file=None, edit=None, day=None):
    """The path of a set in `name Project`. `edit` rewrites its text, and `day` dates it."""
    folder = Path(root) / f"{name} Project"
    (folder / "Ableton Project Info").mkdir(parents=True, exist_ok=True)
    path = folder / (file or f"{name}.als")
    path.parent.mkdir(exist_ok=True)
    source = source if isinstance(source, Path) else SETS / f"{source}.als"
    if edit:
        path.write_bytes(gzip.compress(edit(xml(source).decode()).encode(), 1))
    else:
        shutil.copyfile(source, path)
    if day is not None:
        os.utime(path, (day * 86400, day * 86400))
    return str(path)


def rewrite(path, old, new):
    """As the producer would in Live."""
    text = xml(path).decode()
    assert re.search(old, text), old
    Path(path).write_bytes(gzip.compress(re.sub(old, new, text, count=1).encode(), 1))


def changed_lines(before, after):
    """The lines that went and came, without their indentation."""
    old, new = xml(before).split(b"\n"), xml(after).split(b"\n")
    if len(old) == len(new):
        pairs = [pair for pair in zip(old, new) if pair[0] != pair[1]]
        return [[line.decode().strip() for line in side] for side in zip(*pairs)] or [[], []]
    head = next(n for n, pair in enumerate(zip(old, new)) if pair[0] != pair[1])
    tail = next(n for n, pair in enumerate(zip(old[::-1], new[::-1])) if pair[0] != pair[1])
    tail = min(tail, min(len(old), len(new)) - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    edits = [op for op in difflib.SequenceMatcher(None, old, new).get_opcodes() if op[0] != "equal"]
    gone = [line.decode().strip() for op in edits for line in old[op[1] : op[2]]]
    return [gone, [line.decode().strip() for op in edits for line in new[op[3] : op[4]]]]
