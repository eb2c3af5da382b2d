"""Four-part mixes made of the shared loops, and measures of them that owe nothing to our DSP."""

import functools
import json

from harness import SHARED
from sounding_set import BAR, RATE, SoundingSet, np, signal, soundfile

LOOPS = {
    "drums": "Drums_170BPM Drums_90BPM 120-funkybeat 130-discobeat 140-resobeat".split(),
    "bass": ["Bass_A_Major_72BPM", "Bass_C_Minor_76BPM"],
    "chords": ["Chord_Eb_Natural_Minor_77BPM", "Guitar_Fsharp_Major_93BPM"],
    "lead": ["Melody_B_Minor_73BPM", "trumpet_90"],
}
LEVELS_LUFS = {"drums": -24, "bass": -26, "chords": -28, "lead": -27}
NAMES = "Kick Pad Sub Vox Lumen Otter Quartz Marmalade Hats Lead".split()
K_WEIGHTING = [
    [1.53084123, -2.65097999, 1.16907908, 1, -1.66365511, 0.71259543],
    [1, -2, 1, 1, -1.98916967, 0.98919904],
]


@functools.lru_cache(maxsize=None)
def loop(name):
    (path,) = (SHARED / "audio/loops").glob(f"{name}.*")
    audio, rate = soundfile.read(path, always_2d=True)
    return signal.resample_poly(audio[:, [0, -1]], RATE, rate, axis=0)


def clean(seed, bars=2):
    """Each part is one of its loops, from a random place, within 1.5 LU of its usual level."""
    dice, parts = np.random.default_rng(seed), {}
    for role, names in LOOPS.items():
        source = loop(dice.choice(names))
        start = dice.integers(8) * len(source) // 16
        audio = np.take(source, range(start, start + bars * BAR), axis=0, mode="wrap")
        parts[role] = at(audio, LEVELS_LUFS[role] + dice.uniform(-1.5, 1.5))
    return parts


def db(power):
    return 10 * np.log10(np.maximum(power, 1e-20))


def gain(audio, decibels):
    return audio * 10 ** (decibels / 20)


def lufs(audio):
    """Ungated."""
    return db((signal.sosfilt(K_WEIGHTING, audio, axis=0) ** 2).mean(axis=0).sum()) - 0.691


def at(audio, level):
    return gain(audio, level - lufs(audio))


def spectrum(audio):
    power = (np.abs(np.fft.rfft(audio, axis=0)) ** 2).reshape(len(audio) // 2 + 1, -1)
    return np.fft.rfftfreq(len(audio), 1 / RATE), 2 * power.sum(axis=1) / len(audio) ** 2


def level(audio, low=0, high=RATE):
    hertz, power = spectrum(audio)
    return db(power[(hertz >= low) & (hertz < high)].sum())


def band(audio, low, high):
    """At matched loudness."""
    return level(audio, low, high) - lufs(audio)


def width(audio, low=0, high=RATE):
    left, right = audio.T
    return level(left - right, low, high) - level(left + right, low, high)


def bell(audio, hertz, decibels, octaves=0.6):
    """A bump of no phase, unlike any EQ that could take it out."""
    distance = np.log2(np.maximum(np.fft.rfftfreq(len(audio), 1 / RATE), 1) / hertz) / octaves
    shape = 10 ** (decibels * np.exp(-(distance**2) / 2) / 20)
    return np.fft.irfft(np.fft.rfft(audio, axis=0) * shape[:, None], len(audio), axis=0)


def bars(audio, first, last):
    return audio[(first - 1) * BAR : last * BAR]


def centroid(audio):
    """In semitones."""
    hertz, power = spectrum(audio)
    heard = (hertz > 18) & (hertz < 22000)
    return np.average(12 * np.log2(hertz[heard]), weights=power[heard])


def envelope(audio, milliseconds):
    size = RATE * milliseconds // 1000
    power = (audio**2).mean(axis=1)
    return power[: len(power) // size * size].reshape(-1, size).mean(axis=1)


def punch(audio):
    powers = np.sort(envelope(audio, 10))
    return db(powers[-len(powers) // 20 :].mean() / powers.mean())


def motion(audio):
    powers = envelope(signal.sosfilt(K_WEIGHTING, audio, axis=0), 50)
    return np.abs(np.diff(db(powers + powers.mean() / 100))).mean()


def lean(audio):
    return level(audio[:, 1]) - level(audio[:, 0])


def peak(audio):
    return db((audio**2).max())


def contrast(one, other):
    """Over octaves."""
    powers = [
        [10 ** (level(it, f, 2 * f) / 10) for f in 44 * 2 ** np.arange(9)] for it in (one, other)
    ]
    return np.sqrt(np.mean(np.diff(db(np.array(powers) + np.max(powers) / 1000), axis=0) ** 2))


def clarity(part, others):
    """The part's share of the power, where and when it has its own."""
    weighted = [signal.sosfilt(K_WEIGHTING, it.mean(axis=1)) for it in (part, others)]
    hertz, _, cells = signal.stft(weighted, RATE, nperseg=4096)
    edges = np.searchsorted(hertz, 44 * 2 ** (np.arange(25) / 3))
    own, theirs = np.add.reduceat(np.abs(cells) ** 2, edges, axis=1)
    share = (own**2 / (own + theirs + 1e-20)).sum() / own.sum()
    return db(share / (1 - share))


def under(part, kick):
    """The part's level during the kick's hits, over that between them."""
    low = signal.butter(2, 120, fs=RATE, output="sos")
    hits, own = envelope(signal.sosfilt(low, kick, axis=0), 10), envelope(part, 10)
    top = np.quantile(hits, 0.98)
    return db(own[hits > top / 4].mean() / own[hits < top / 30].mean())


class Desk(SoundingSet):
    """A mix on the stand-in, whose tracks have names that say nothing, or mislead."""

    def __init__(self, studio, **options):
        super().__init__(studio, speed=24, **options)
        self.live("[song.delete_track(0) for _ in range(3)] and None")
        self.names, self.count = {}, 0

    def lay(self, parts, seed=0):
        """Replaces the mix."""
        self.live("[song.delete_track(1) for _ in song.tracks[1:]] and None")
        words = np.random.default_rng(seed).permutation(NAMES)
        self.count += 1
        self.names = {role: f"{word} {self.count}x" for role, word in zip(parts, words)}
        for role, audio in parts.items():
            self.add_track(self.names[role], audio)

    def track(self, role):
        """On the console."""
        return f"[t for t in song.tracks if t.name == {self.names[role]!r}][0]"

    def hear(self, range):
        assert "takes" in self.listen("all", range=range)
        return self.heard()

    def heard(self):
        """The newest listen's takes by role, with the mix as `main`."""
        records = self.studio.home.glob("takes/*/listen.json")
        takes = json.loads(max(records, key=lambda it: int(it.parent.name)).read_text())["takes"]
        roles = {name: role for role, name in self.names.items()}
        return {
            roles.get(it["target"], it["target"]): soundfile.read(it["file"])[0] for it in takes
        }
