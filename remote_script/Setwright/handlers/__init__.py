"""The operations that the engine can ask for. This package reloads without restarting Live.

A handler is a generator that returns its reply as JSON text. It yields False wherever it may be
paused, and True to wait for a later tick.
"""

from __future__ import annotations

from . import (
    accessors,
    batches,
    beliefs,
    browser,
    clips,
    envelopes,
    fields,
    glides,
    inspecting,
    labels,
    lanes,
    ledger,
    members,
    notes,
    parameters,
    probing,
    queries,
    reading,
    surfaces,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generator

    from ..run import Run

PROTOCOL = 1
MODULES = (
    *(members, notes, labels, accessors, browser, clips, envelopes, lanes, parameters),
    *(fields, glides, inspecting, reading, batches, queries, ledger, surfaces),
    *(beliefs, probing),
)
OPERATIONS = {
    "read": reading.read,
    "search": labels.search,
    "browse": browser.browse,
    "inspect": inspecting.inspect,
    "batch": batches.run_batch,
    "result": batches.result,
    "surface": surfaces.serve,
    "ledger": ledger.hand_over,
    "material": probing.survey,
    "belief": probing.probe,
}


def handle(run: Run, request: dict[str, Any]) -> Generator[bool, None, str]:
    operation = OPERATIONS.get(request.get("op", ""))
    if operation is None:
        raise ValueError(f"unknown operation {request.get('op')!r}")
    return (yield from operation(run, request))
