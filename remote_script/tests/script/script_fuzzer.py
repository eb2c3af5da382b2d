"""Seeded damage to JSON. `SETWRIGHT_FUZZ_CASES` sets the number of cases, as for the Rust tests."""

import copy
import os
import random

CASES = int(os.environ.get("SETWRIGHT_FUZZ_CASES", 1000))
NUMBERS = [0, -1, 1, 2, 0.5, -0.0, 128, 2**31, 2**63, -(2**63), 1e-300, 1e11, 1e300, -1e300]
OTHERS = [None, True, False, "", "é\u0301🎹", "\0\x1b", "__class__", "x" * 5000, [], {}, [[]]]


def cases(cost=1):
    """Each case's number is its seed."""
    return [(number, random.Random(number)) for number in range(CASES // cost)]


def places(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], (dict, list)):
            yield from places(holder[key])


def damaged(dice, sample, most=3):
    """A copy with a few of its values replaced, dropped, repeated or nested."""
    sample = copy.deepcopy(sample)
    found = list(places(sample))
    for holder, key in dice.sample(found, min(len(found), dice.randint(1, most))):
        if key not in (holder if isinstance(holder, dict) else range(len(holder))):
            continue
        value, way = holder[key], dice.randrange(10)
        if way == 0:
            del holder[key]
        elif way == 1:
            for _ in range(dice.choice([1, 50])):
                holder[key] = [holder[key]]
        elif way < 5 and isinstance(value, (str, list)):
            holder[key] = dice.choice([value * 2, value * 20, value[: len(value) // 2]])
        elif way < 8 and isinstance(value, (int, float)):
            holder[key] = dice.choice(NUMBERS)
        else:
            holder[key] = copy.deepcopy(dice.choice(NUMBERS + OTHERS))
    return sample
