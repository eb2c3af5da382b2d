"""The object that Live holds. It drives the server from the main thread and lets nothing raise."""

from __future__ import annotations

import time
import traceback

import Live  # type: ignore[import-not-found]

from .discovery import Announcement
from .run import Run
from .server import Server

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TIMER_MS = 10
# After this long without a timer call, the display tick does the timer's work.
TIMER_SILENCE_S = 0.08
UPKEEP_INTERVAL_S = 1.0


class Surface:
    def __init__(self, c_instance: Any) -> None:
        self._c_instance = c_instance
        self._server: Server | None = None
        self._announcement: Announcement | None = None
        self._timer: Any = None
        self._connected = True
        self._in_tick = False
        self._last_timer_call = 0.0
        self._last_upkeep = 0.0
        self._last_logged = ""
        self._contained(self._keep_up)

    def update_display(self) -> None:
        if not self._connected:
            return
        now = time.monotonic()
        if now - self._last_upkeep > UPKEEP_INTERVAL_S:
            self._contained(self._keep_up)
        if now - self._last_timer_call > TIMER_SILENCE_S:
            self._tick()

    def disconnect(self) -> None:
        self._connected = False
        if self._timer is not None:
            self._contained(self._timer.stop)
        if self._announcement is not None:
            self._contained(self._announcement.withdraw)
        if self._server is not None:
            self._contained(self._server.close)
        self._timer = self._announcement = self._server = None

    def _keep_up(self) -> None:
        """Starts whatever is not running, so that a failure at start-up is not for good."""
        self._last_upkeep = time.monotonic()
        if self._server is None:
            run = Run(self._c_instance.song(), self._c_instance.show_message)
            self._server = Server(run, self._log)
        if self._announcement is None:
            self._announcement = Announcement()
        self._announcement.publish(self._server.describe())
        if self._timer is None or not self._timer.running:
            self._timer = Live.Base.Timer(
                callback=self._on_timer, interval=TIMER_MS, repeat=True, start=True
            )

    def _on_timer(self) -> None:
        self._last_timer_call = time.monotonic()
        self._tick()

    def _tick(self) -> None:
        # A dialog raised by one of our calls keeps Live's timers running underneath it.
        if self._server is None or self._in_tick:
            return
        self._in_tick = True
        try:
            self._contained(self._server.tick)
        finally:
            self._in_tick = False

    def _contained(self, action: Any) -> None:
        # An exception that reaches Live's timer stops it for good.
        try:
            action()
        except Exception:
            self._log(traceback.format_exc())

    def _log(self, message: str) -> None:
        # A fault that repeats on every tick must not fill Live's log.
        if message != self._last_logged:
            self._last_logged = message
            try:
                self._c_instance.log_message("Setwright: " + message)
            except Exception:
                pass

    # Live calls the rest on every control surface. This one uses no MIDI.

    def connect_script_instances(self, scripts: Any) -> None:
        pass

    def build_midi_map(self, midi_map: Any) -> None:
        pass

    def refresh_state(self) -> None:
        pass

    def receive_midi(self, message: Any) -> None:
        pass

    def can_lock_to_devices(self) -> bool:
        return False

    def suggest_input_port(self) -> str:
        return ""

    def suggest_output_port(self) -> str:
        return ""

    def suggest_map_mode(self, controller: int, channel: int) -> int:
        return -1

    def supports_pad_translation(self) -> bool:
        return False
