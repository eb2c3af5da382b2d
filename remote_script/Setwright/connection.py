"""One non-blocking connection. A frame is a 32-bit big-endian length, then that much JSON."""

from __future__ import annotations

import json
import socket
import struct
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Any HTTP request, read as a length, is far above both.
MAX_GREETING_BYTES = 1024
MAX_FRAME_BYTES = 16 * 1024 * 1024
MAX_UNSENT_BYTES = 256 * 1024 * 1024
BYTES_PER_TICK = 1024 * 1024


class Connection:
    def __init__(self, peer: socket.socket) -> None:
        peer.setblocking(False)
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = peer
        self._received = bytearray()
        self._unsent = bytearray()
        self.is_open = True
        self.is_trusted = False
        self.opened_at = self.last_sent_at = time.monotonic()

    def receive(self) -> None:
        limit = len(self._received) + BYTES_PER_TICK
        try:
            while len(self._received) < min(limit, MAX_FRAME_BYTES + 4):
                data = self._socket.recv(65536)
                if not data:
                    self.close()
                    return
                self._received += data
        except BlockingIOError:
            pass
        except OSError:
            self.close()

    def next_message(self) -> dict[str, Any] | None:
        """The next whole message. Anything that is not one closes the connection."""
        if not self.is_open or len(self._received) < 4:
            return None
        (length,) = struct.unpack_from(">I", self._received)
        if length > (MAX_FRAME_BYTES if self.is_trusted else MAX_GREETING_BYTES):
            self.close()
            return None
        if len(self._received) < 4 + length:
            return None
        body = bytes(self._received[4 : 4 + length])
        del self._received[: 4 + length]
        try:
            message = json.loads(body.decode("utf-8"))
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            self.close()
            return None
        return message

    def send(self, text: str) -> None:
        if len(self._unsent) > MAX_UNSENT_BYTES:
            self.close()
        if self.is_open:
            body = text.encode("utf-8")
            self._unsent += struct.pack(">I", len(body))
            self._unsent += body
            self.last_sent_at = time.monotonic()

    def flush(self) -> None:
        if not self.is_open or not self._unsent:
            return
        try:
            del self._unsent[: self._socket.send(self._unsent[:BYTES_PER_TICK])]
        except BlockingIOError:
            pass
        except OSError:
            self.close()

    def close(self) -> None:
        self.is_open = False
        self._socket.close()
