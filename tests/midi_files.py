"""Small MIDI files, written byte by byte."""

import struct


def smf(tracks, kind=1, division=96, running=False):
    """Each track is rows of beat, pitch, beats and channel."""
    ticks = division if division < 0x8000 else 500
    data = b"MThd" + struct.pack(">IHHH", 6, kind, len(tracks), division)
    for notes in tracks:
        ons = [(round(at * ticks), 0x90 + channel, pitch, 100) for at, pitch, _, channel in notes]
        offs = [
            (round((at + n) * ticks), 0x90 + channel, pitch, 0) for at, pitch, n, channel in notes
        ]
        body, now, last = b"", 0, None
        for tick, status, pitch, velocity in sorted(ons + offs, key=lambda e: (e[0], e[3])):
            body += _number(tick - now) + bytes([status] * (not running or status != last))
            body, now, last = body + bytes([pitch, velocity]), tick, status
        data += b"MTrk" + struct.pack(">I", len(body) + 4) + body + b"\0\xff\x2f\0"
    return data


def _number(value, is_last=True):
    head = _number(value >> 7, False) if value > 127 else b""
    return head + bytes([value & 127 | (0 if is_last else 128)])
