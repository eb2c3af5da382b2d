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
# Python takes minutes over a whole number of a million digits, and Live would stand still.
MAX_DIGITS = 40
_NUMBER_SHAPES = bytes.maketrans(b"123456789E", b"000000000e")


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
            self._refuse(f"it has {length} bytes, and the limit is {MAX_FRAME_BYTES >> 20} MiB")
            return None
        if len(self._received) < 4 + length:
            return None
        body = bytes(self._received[4 : 4 + length])
        del self._received[: 4 + length]
        try:
            return _message(body)
        except ValueError as error:
            self._refuse(str(error))
        except RecursionError:
            self._refuse("it is nested past Python's limit of recursion")
        return None

    def _refuse(self, cause: str) -> None:
        """A stranger is told nothing."""
        if self.is_trusted:
            self.send(json.dumps({"id": None, "error": f"the frame was refused: {cause}"}))
            self.flush()
        self.close()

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


def _message(body: bytes) -> dict[str, Any]:
    # Checking each number would slow a large write, so that is done only where one may be wrong.
    shapes = body.translate(_NUMBER_SHAPES, b"+")
    is_suspect = b"0" * (MAX_DIGITS + 1) in shapes or b"0e000" in shapes
    message = json.loads(
        body.decode("utf-8"),
        parse_constant=_finite,
        parse_float=_finite if is_suspect else None,
        parse_int=_whole if is_suspect else None,
    )
    if not isinstance(message, dict):
        raise ValueError("it is not a JSON object")
    # The reply repeats it.
    if isinstance(message.get("id"), (list, dict)):
        raise ValueError("its id is neither a number nor text")
    return message


def _finite(text: str) -> float:
    number = float(text)
    if number - number != 0:
        raise ValueError(f"{text[:MAX_DIGITS]} is not a finite number")
    return number


def _whole(text: str) -> int:
    if len(text.lstrip("-")) > MAX_DIGITS:
        raise ValueError(f"a whole number passes the limit of {MAX_DIGITS} digits")
    return int(text)
