"""Faults planted at random sizes in clean mixes, and how a critique of each is scored."""

from collections import namedtuple

import mixes
from mixes import BAR, at, band, bell, clarity, gain, lean, level, lufs, np, peak, signal, width

#: `size` reads the fault in a listen's takes, and gives 0 for the clean mix or better.
Planted = namedtuple("Planted", "parts kinds culprit size hertz", defaults=[None])
Score = namedtuple("Score", "is_found is_halved findings")


def total(parts):
    return sum(audio for role, audio in parts.items() if role != "main")


def bulge(parts, dice, kind, hertz):
    """The track with most around `hertz` is boosted until the mix has 7 to 12 dB more there."""
    low, high = hertz / 2**0.5, hertz * 2**0.5

    def share(mix):
        return level(mix, low, high) - mixes.db(
            10 ** (level(mix) / 10) - 10 ** (level(mix, low, high) / 10)
        )

    role = max(parts, key=lambda role: level(parts[role], low, high))
    usual, wanted, dry = share(total(parts)), dice.uniform(7, 12), parts[role]
    for decibels in range(6, 40):
        parts[role] = bell(dry, hertz, decibels, 0.4)
        if share(total(parts)) > usual + wanted:
            break
    return Planted(parts, [kind], role, lambda heard: share(heard["main"]) - usual, hertz)


def mud(parts, dice):
    return bulge(parts, dice, "mud", dice.uniform(220, 400))


def harshness(parts, dice):
    return bulge(parts, dice, "harshness", dice.uniform(2500, 4500))


def rumble(parts, dice):
    role, usual = dice.choice(["chords", "lead"]), band(total(parts), 0, 35)
    low = signal.butter(4, [16, 30], "bandpass", fs=mixes.RATE, output="sos")
    noise = signal.sosfilt(low, dice.normal(size=len(parts[role])))[:, None] * [1, 1]
    parts[role] = parts[role] + at(noise, lufs(total(parts)) - dice.uniform(6, 12))
    floor = max(usual, -20)
    return Planted(parts, ["low_end"], role, lambda heard: band(heard["main"], 0, 35) - floor, 25)


def standing(role, usual, sign):
    return lambda heard: sign * (lufs(heard[role]) - lufs(total(heard) - heard[role]) - usual)


def misbalanced(parts, role, decibels, kinds):
    usual = standing(role, 0, 1)(parts)
    parts[role] = gain(parts[role], decibels)
    return Planted(parts, kinds, role, standing(role, usual, np.sign(decibels)))


def buried(parts, dice):
    return misbalanced(parts, dice.choice(list(parts)), -dice.uniform(14, 22), ["buried"])


def dominant(parts, dice):
    return misbalanced(parts, dice.choice(list(parts)), dice.uniform(14, 19), ["dominant"])


def masking(parts, dice):
    """A new track of noise with the spectrum of a part, and louder than it."""
    role = dice.choice(["chords", "lead"])
    usual, shape = clarity(parts[role], total(parts) - parts[role]), np.fft.rfft(parts[role][:, 0])
    phases = np.exp(2j * np.pi * dice.random(len(shape)))
    noise = np.fft.irfft(np.abs(shape) * phases, len(parts[role]))[:, None] * [1, 1]
    parts["rival"] = at(noise, lufs(parts[role]) + dice.uniform(4, 7))

    def size(heard):
        return min(usual, 3) - clarity(heard[role], total(heard) - heard[role])

    return Planted(parts, ["masking"], "rival", size)


def cancelling_sides(parts, dice):
    parts["bass"] = parts["bass"] * [1, -dice.uniform(0.6, 1)]
    return Planted(parts, ["mono_cancellation"], "bass", lambda it: width(it["bass"], 0, 140) + 10)


def cancelling_layer(parts, dice):
    low = signal.butter(2, 400, fs=mixes.RATE, output="sos")
    usual = level(total(parts), 0, 140)
    parts["layer"] = -dice.uniform(0.6, 0.95) * signal.sosfiltfilt(low, parts["bass"], axis=0)
    return Planted(
        parts, ["phase_cancellation"], "layer", lambda it: usual - level(it["main"], 0, 140)
    )


def clipping(parts, dice):
    by = dice.uniform(1, 6) - peak(total(parts))
    parts = {role: gain(audio, by) for role, audio in parts.items()}
    return Planted(parts, ["clipping"], "main", lambda heard: peak(heard["main"]))


def lopsided(parts, dice):
    role, side = max(parts, key=lambda role: level(parts[role])), dice.choice([-1, 1])
    parts[role] = gain(parts[role], dice.uniform(5, 7)) * [1, 0.2][::side]
    return Planted(parts, ["lopsided"], role, lambda heard: abs(lean(heard["main"])))


def flat_drop(parts, dice):
    quieter = dice.uniform(-1, 0.3)
    parts = {
        role: np.vstack([audio] * 2 + [gain(audio, quieter)] * 2) for role, audio in parts.items()
    }
    return Planted(parts, ["flat_drop"], "song", None)


def endless_loop(parts, dice):
    return Planted(
        {role: audio[: dice.integers(1, 3) * BAR] for role, audio in parts.items()},
        ["repetition"],
        "song",
        None,
    )


MIX_FAULTS = [
    *(mud, harshness, rumble, buried, dominant, masking),
    *(cancelling_sides, cancelling_layer, clipping, lopsided),
]
FAULTS = [*MIX_FAULTS, flat_drop, endless_loop]


def score(desk, fault, seed):
    dice = np.random.default_rng([seed, FAULTS.index(fault)])
    planted = fault(mixes.clean(dice.integers(1 << 30)), dice)
    desk.lay(planted.parts, seed)
    if fault is endless_loop:
        clips = [f"{name}/bar 1" for name in desk.names.values()]
        length = f"{dice.choice([48, 64, 96])} bars"
        for name, value in [("warp", "on"), ("looping", "on"), ("length", length)]:
            changes = [{"target": clip, "name": name, "value": value} for clip in clips]
            desk.studio.apply("set_values", changes=changes)
    elif fault is flat_drop:
        marked = desk.studio.apply(
            "create_objects", items=[{"kind": "locator", "name": "Drop", "at": "bar 5"}]
        )
        desk.hear("bars 1-8")
    else:
        before = planted.size(desk.hear("bars 1-2"))
    findings = desk.studio.call("critique_set", focus="mix" if planted.size else "arrangement")[
        "findings"
    ]
    if fault is flat_drop:
        desk.studio.revert(marked)

    def is_it(finding):
        hz = planted.hertz and finding["hz"]
        return (
            finding["kind"] in planted.kinds
            and finding["target"] == desk.names.get(planted.culprit, planted.culprit)
            and (not hz or hz["low_hz"] / 1.15 <= planted.hertz <= hz["high_hz"] * 1.15)
        )

    found = next(filter(is_it, findings), None)
    if not (found and found["plan"] and planted.size):
        return Score(bool(found), False, findings)
    done = desk.studio.call("apply_plan", plan=found["plan"])
    is_kept = done["outcome"]["kind"] == "applied"
    return Score(
        True, bool(is_kept and planted.size(desk.heard()) <= before / 2), [*findings, done]
    )


def false_findings(desk, seed):
    desk.lay(mixes.clean(seed), seed)
    desk.hear("bars 1-2")
    return desk.studio.call("critique_set", focus="mix")["findings"]
