"""Round numbers, for the edges of bands and the ticks of charts."""

import math


def round_step(length: float, most_steps: float) -> float:
    """The least of 1, 2 or 5 times a power of ten that covers `length` in `most_steps`."""
    rough = length / most_steps
    power = 10.0 ** math.floor(math.log10(rough))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough * (1 - 1e-9))


def roundest(above: float, at_most: float) -> float:
    """The number with the fewest digits in that range. Of its last digits, 5 is the roundest."""
    if above < 0 <= at_most:
        return 0.0
    size = max(abs(above), abs(at_most))
    first, slack = math.floor(math.log10(size)), 1e-13 * size
    for exponent in range(first, max(first - 16, -300), -1):
        units = math.floor(at_most / (unit := 10.0**exponent))
        if units * unit + slack < above and at_most < (units + 1) * unit - slack:
            continue
        # One more, in case the division has fallen just short of a whole number.
        for digits in ((units + 1) // 5 * 5, units // 5 * 5, units + 1, units):
            is_near = above - slack < digits * unit <= at_most + slack  # spelling it out is slow
            if is_near and above < (number := float(f"{digits}e{exponent}")) <= at_most:
                return number
    return at_most


def ratio_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Round ratios between two powers of ten, each as its power and its label."""
    decades = range(math.floor(low), math.ceil(high) + 1)
    even = round_step(10**high - 10**low, most) if high - low < 0.6 else 0
    if even:  # over so short a range, a log scale is nearly even
        ways = [[n * even for n in range(math.ceil(10**low / even), int(10**high / even) + 2)]]
    else:
        ways = [[n * 10.0**power for power in decades for n in own] for own in ((1, 2, 5), (1, 3))]
    for every in (1, max(round_step(high - low, most), 1)):
        ways.append([10.0**power for power in decades if power % every == 0])
    within = ([r for r in way if r and low - 1e-9 <= math.log10(r) <= high + 1e-9] for way in ways)
    ratios = next((way for way in within if len(way) <= most + 1), [])
    return [(math.log10(ratio), f"{ratio:.6g}") for ratio in ratios]
