"""Finds a native device's parameters in its XML, where they have other names and other units."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Iterator
from xml.etree.ElementTree import Element

from ..model.parameter import Spec
from ..model.scales import to_db
from .document import NOTHING, Convert, child, number

_SIDE_CHAIN = {
    "S/C On": "SideChain/OnOff",
    "S/C Mix": "SideChain/DryWet",
    "S/C Gain": "gain SideChain/RoutedInput/Volume",
    "S/C EQ On": "SideChainEq_On|SideChainEq/On",
    "S/C EQ Type": "SideChainEq_Mode|SideChainEq/Mode",
    "S/C EQ Freq": "shown SideChainEq_Freq|SideChainEq/Freq",
    "S/C EQ Q": "shown SideChainEq_Q|SideChainEq/Q",
    "S/C EQ Gain": "SideChainEq_Gain|SideChainEq/Gain",
}
_BAND = {
    "Filter On": "{}/IsOn",
    "Filter Type": "{}/Mode",
    "Frequency": "shown {}/Freq",
    "Gain": "{}/Gain",
    "Resonance": "shown {}/Q",
}
_ENVELOPE = "VolumeAndPan/Envelope"

#: Parameter name to "[unit] path|path". Without a unit the file holds the raw value; `shown` is
#: the number on display, `gain` a linear gain for dB, `fraction` a hundredth of a percentage, and
#: `seconds` a time that is displayed in milliseconds.
PLACES = {
    "Eq8": {
        "Output Gain": "GlobalGain",
        **{
            f"{band + 1} {name} {side}": place.format(f"Bands.{band}/Parameter{side}")
            for band in range(8)
            for side in "AB"
            for name, place in _BAND.items()
        },
    },
    "Compressor2": {
        "Threshold": "gain Threshold",
        "Ratio": "shown Ratio",
        "Attack": "shown Attack",
        "Release": "shown Release",
        "Auto Release On/Off": "AutoReleaseControlOnOff",
        "Output Gain": "Gain",
        "Makeup": "GainCompensation",
        "Env Mode": "LogEnvelope",
        "S/C Listen": "SideListen",
        "Dry/Wet": "DryWet",
        **_SIDE_CHAIN,
    },
    "GlueCompressor": _SIDE_CHAIN,
    "Gate": {"Threshold": "gain Threshold", **_SIDE_CHAIN},
    "StereoGain": {
        "Left Inv": "PhaseInvertL",
        "Right Inv": "PhaseInvertR",
        "Stereo Width": "fraction StereoWidth",
        "Bass Freq": "shown BassMonoFrequency",
        "Gain": "gain Gain",
    },
    "Reverb": {
        "In LowCut On": "BandLowOn",
        "In HighCut On": "BandHighOn",
        "In Filter Freq": "shown BandFreq",
        "ER Spin On": "SpinOn",
        "HiFilter On": "ShelfHighOn",
        "HiFilter Freq": "shown ShelfHiFreq",
        "LowShelf On": "ShelfLowOn",
        "LowShelf Freq": "shown ShelfLoFreq",
        "Room Size": "shown RoomSize",
        "Density": "RoomType",
        "Dry/Wet": "MixDirect",
    },
    "Delay": {
        "Link": "DelayLine_Link",
        "Ping Pong": "DelayLine_PingPong",
        "L Sync": "DelayLine_SyncL",
        "R Sync": "DelayLine_SyncR",
        "L 16th": "DelayLine_SyncedSixteenthL",
        "R 16th": "DelayLine_SyncedSixteenthR",
        "Filter Freq": "shown Filter_Frequency",
        "Feedback": "Feedback",
        "Delay Mode": "DelayLine_SmoothingMode",
        "L Time": "seconds DelayLine_TimeL",
        "R Time": "seconds DelayLine_TimeR",
    },
    "FilterEQ3": {name: f"gain {name}" for name in ("GainLo", "GainMid", "GainHi")},
    "Limiter": {"Auto": "AutoRelease"},
    "AutoFilter": {"Frequency": "Cutoff", **_SIDE_CHAIN},
    "OriginalSimpler": {
        "Volume": "VolumeAndPan/Volume",
        "Pan": "VolumeAndPan/Panorama",
        "Transpose": "Pitch/TransposeKey",
        "Detune": "Pitch/TransposeFine",
        "Ve Attack": f"shown {_ENVELOPE}/AttackTime",
        "Ve Decay": f"shown {_ENVELOPE}/DecayTime",
        "Ve Sustain": f"gain {_ENVELOPE}/SustainLevel",
        "Ve Release": f"shown {_ENVELOPE}/ReleaseTime",
    },
}
MACROS = {f"Macro {index + 1}": f"MacroControls.{index}" for index in range(16)}


def locate(xml: Element, specs: tuple[Spec, ...]) -> Iterator[tuple[int, Element, Convert]]:
    """Each parameter that can be found: its index, its element, and the way to its raw value."""
    places = PLACES.get(xml.tag, MACROS)
    by_name = {_plain(each.tag): each for each in xml if len(each)}
    for index, spec in enumerate(specs[1:], 1):
        names = (spec.name, *spec.aliases)
        place = next((places[name] for name in names if name in places), None)
        unit: str | None
        if place is not None:
            unit, _, paths = place.rpartition(" ")
            element = child(xml, *paths.split("|"))
        else:
            element = next((by_name[n] for n in map(_plain, names) if n in by_name), NOTHING)
            unit = _infer_unit(element, spec)
        if element is not NOTHING and unit is not None:
            yield index, element, _converter(unit, spec)


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _infer_unit(xml: Element, spec: Spec) -> str | None:
    """For an element matched by name alone, its range must show what unit it is in."""
    if spec.items:
        return ""
    low, high = number(xml, "MidiControllerRange/Min"), number(xml, "MidiControllerRange/Max")
    if abs(low - spec.low) + abs(high - spec.high) < 1e-3:
        return ""
    unit = spec.scale.unit
    in_display_units = {"Hz": high > 1, "ms": high > 100, "dB": low < 0, "%": high == 100}
    return "shown" if in_display_units.get(unit) else None


def _converter(unit: str, spec: Spec) -> Convert:
    if not unit:
        return float
    units: dict[str, Convert] = {
        "shown": float,
        "gain": to_db,
        "fraction": lambda v: v * 100,
        "seconds": lambda v: v * 1000,
    }
    return lambda value: _raw(spec, units[unit](value))


@lru_cache(maxsize=4096)
def _raw(spec: Spec, shown: float) -> float:
    return spec.scale.raw(shown, spec.low, spec.high)
