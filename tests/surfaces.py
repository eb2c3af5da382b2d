"""An OSC surface on loopback, and `setwright osc` on a free port."""

import socket
import subprocess
import time

from harness import BINARY
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import OscMessageBuilder

PATIENCE = 20


def packet(address, *arguments):
    builder = OscMessageBuilder(address)
    for each in arguments:
        builder.add_arg(each)
    return builder.build().dgram


def bundle(*packets):
    return b"#bundle\0" + bytes(8) + b"".join(len(p).to_bytes(4, "big") + p for p in packets)


class Front:
    def __init__(self, studio, *arguments):
        command = [BINARY, "osc", "--port", "0", *map(str, arguments)]
        if "--reply-port" not in arguments:
            command += ["--reply-port", "source"]
        self.process = subprocess.Popen(
            command,
            env=studio.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            restore_signals=False,
        )
        self.surfaces = []
        self.wait_until_open()

    def wait_until_open(self):
        line = self.process.stderr.readline()
        assert line.startswith("serving OSC"), line + self.process.stdout.read()
        self.port = int(line.split(";")[0].rsplit(":", 1)[1])

    def surface(self):
        self.surfaces.append(Surface(self.port))
        return self.surfaces[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()
        for surface in self.surfaces:
            surface.socket.close()


class Surface:
    def __init__(self, port=None):
        self.to = ("127.0.0.1", port)
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        self.socket.bind(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]
        self.heard = []

    def raw(self, datagram):
        self.socket.sendto(datagram, self.to)

    def send(self, address, *arguments):
        self.raw(packet(address, *arguments))

    def expect(self, address, matching=lambda arguments: True):
        """The first such message that has come or comes. Others are kept."""
        give_up, looked = time.monotonic() + PATIENCE, 0
        while True:
            for index in range(looked, len(self.heard)):
                if self.heard[index][0] == address and matching(self.heard[index][1]):
                    return self.heard.pop(index)[1]
            looked = len(self.heard)
            self.socket.settimeout(max(give_up - time.monotonic(), 0.001))
            try:
                message = OscMessage(self.socket.recv(65536))
            except TimeoutError:
                raise AssertionError(f"no {address} among {self.heard[-12:]}") from None
            self.heard.append((message.address, message.params))

    def ask(self, address, *arguments):
        self.send(address, *arguments)
        return self.expect(address)

    def drain(self):
        """All that was said until Live had done everything that was sent."""
        self.ask("/live/test")
        heard, self.heard = self.heard, []
        return [each for each in heard if each[0] != "/live/startup"]

    def error(self, address, *arguments):
        self.send(address, *arguments)
        return self.expect("/live/error")[0]
