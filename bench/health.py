#!/usr/bin/env python3
"""The health checks' false alarms, the smallest faults that they find, and their cost."""

import argparse
import os
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from timing import PROGRAM, alternate, print_costs

sys.path.insert(0, str(PROGRAM.parent / "python"))
import bitassay

Bytes: TypeAlias = NDArray[np.uint8]
Random: TypeAlias = np.random.Generator
Fault: TypeAlias = Callable[[Bytes, float, Random], None]

SOUND = ("aes-ctr", "chacha20")
RUNS = {100: 2_000, 10**4: 2_000, 10**6: 1_000, 10**8: 100, 10**9: 20, 8 * 10**10: 2}
LEVELS = (0.5, 0.05)
# What one of the nine tests has of the default rate, beside SP 800-22.
DEFAULT_SHARE = 0.01 * 0.000999 / 9
TRIALS = 5


def alarms(sizes: Iterable[int]) -> None:
    """How often each test would fail, if it ran alone at each of the levels."""
    for bits in sizes:
        runs = RUNS[bits]
        counts: dict[str, Counter[float]] = defaultdict(Counter)
        for seed in range(runs):
            source = f"{SOUND[seed % 2]}:seed={bits + seed}"
            result = bitassay.run(source, tests="health", bits=bits, sequences=1)
            p_values = defaultdict(list)
            for row in result.batteries["health"]["rows"]:
                p_values[row["test"]].append(row["p_value"])
            for test, ps in p_values.items():
                counts[test].update({level: int(min(ps) * len(ps) <= level) for level in LEVELS})
        cells = (
            f"{test} " + "/".join(f"{100 * count[level] / runs:.1f}" for level in LEVELS)
            for test, count in counts.items()
        )
        print(f"{bits:,} bits, {runs:,} runs, % at {LEVELS}:", *cells, sep="  ", flush=True)


def force(data: Bytes, places: NDArray[np.int64], value: bool) -> None:
    masks = (128 >> (places & 7)).astype(np.uint8)
    if value:
        np.bitwise_or.at(data, places >> 3, masks)
    else:
        np.bitwise_and.at(data, places >> 3, ~masks)


def lean(data: Bytes, first: int, step: int, count: int, by: float, random: Random) -> None:
    """Adds `by` to the chance of a one, at `count` places a step apart."""
    chosen = random.choice(count, random.binomial(count, min(1, 2 * by)), replace=False)
    force(data, first + step * chosen, True)


def somewhere(data: Bytes, random: Random) -> int:
    return int(random.integers(len(data) // 2, len(data) * 3 // 4))


def stall(step: int) -> Fault:
    def plant(data: Bytes, length: float, random: Random) -> None:
        force(data, 8 * somewhere(data, random) + 3 + step * np.arange(int(length)), False)

    return plant


def read_twice(width: int) -> Fault:
    def plant(data: Bytes, times: float, random: Random) -> None:
        words = data.reshape(-1, width)
        at = random.integers(1, len(words), int(times))
        words[at] = words[at - 1]

    return plant


def copy(distance: int) -> Fault:
    def plant(data: Bytes, length: float, random: Random) -> None:
        to = somewhere(data, random)
        origin = to - min(distance, to - 5_000)
        data[to : to + int(length)] = data[origin : origin + int(length)]

    return plant


def recurring(data: Bytes, times: float, random: Random) -> None:
    block = random.integers(0, 256, 32, np.uint8)
    for at in np.linspace(5_000, len(data) - 5_000, int(times)).astype(int):
        data[at : at + 32] = block


def position(period: int) -> Fault:
    return lambda data, by, random: lean(data, 5, period, 8 * len(data) // period, by, random)


def burst(data: Bytes, by: float, random: Random) -> None:
    lean(data, 8 * somewhere(data, random), 1, 8_192, by, random)


def step_up(data: Bytes, by: float, random: Random) -> None:
    lean(data, 4 * len(data), 1, 4 * len(data), by, random)


def hum(period: float) -> Fault:
    def plant(data: Bytes, by: float, random: Random) -> None:
        places = random.integers(0, 8 * len(data), int(16 * by * len(data)))
        swing = np.sin(2 * np.pi * places / period)
        hit = random.random(len(places)) < abs(swing)
        force(data, places[hit & (swing > 0)], True)
        force(data, places[hit & (swing < 0)], False)

    return plant


def growing(first: float, last: float) -> list[float]:
    """One, two and five times the powers of ten."""
    steps = (float(f"{digit}e{power}") for power in range(-5, 5) for digit in (1, 2, 5))
    return [step for step in steps if first <= step <= last]


FAULTS: list[tuple[str, str, Fault, Iterable[float]]] = [
    ("Stuck", "equal bits in a row", stall(1), range(40, 80, 2)),
    ("StuckLine", "bytes with one bit stuck", stall(8), range(40, 80, 2)),
    ("ReadTwice", "bytes read twice", read_twice(1), growing(100, 20_000)),
    ("ReadTwice", "16-bit words read twice", read_twice(2), growing(10, 1_000)),
    ("ReadTwice", "32-bit words read twice", read_twice(4), range(1, 12)),
    ("ReadTwice", "64-bit words read twice", read_twice(8), range(1, 4)),
    ("Repeat", "bytes copied from 128 KiB back", copy(128 << 10), range(12, 28)),
    ("Repeat", "bytes copied from the start", copy(1 << 40), growing(50, 5_000)),
    ("Repeat", "evenly spread copies of 32 bytes", recurring, growing(2, 1_000)),
    ("Position", "bias of one bit in 32", position(32), growing(1e-4, 0.5)),
    ("Position", "bias of one bit in 512 bytes", position(4_096), growing(2e-3, 0.5)),
    ("Position", "bias of one bit in 188 bytes", position(1_504), growing(0.02, 0.5)),
    ("Position", "bias of one bit in 1,999 bytes", position(15_992), growing(0.1, 0.5)),
    ("Hum", "swing with a period of 100 bits", hum(100), growing(1e-3, 0.05)),
    ("Hum", "swing with a period of 20,000 bits", hum(20_000), growing(1e-4, 0.05)),
    ("Burst", "bias of 1 KiB", burst, growing(0.01, 0.5)),
    ("Drift", "bias of the second half", step_up, growing(1e-4, 0.05)),
]


def smallest_faults() -> None:
    """The first size on each list that is found in every trial, at the default rate."""
    random = np.random.default_rng(1)
    sound = [np.frombuffer(random.bytes(size), np.uint8) for size in (1 << 20, 125 << 20)]

    def is_found(clean: Bytes, test: str, fault: Fault, size: float) -> bool:
        data = np.roll(clean, 8 * int(random.integers(1 << 16)))
        fault(data, size, random)
        return not bitassay.run(data, tests=f"health/{test}", false_alarm_rate=DEFAULT_SHARE)

    for test, name, fault, sizes in FAULTS:
        cells = []
        for clean in sound:
            found = (
                s for s in sizes if all(is_found(clean, test, fault, s) for _ in range(TRIALS))
            )
            cells.append(next((f"{size:,g}" for size in found), "not found"))
        print(f"| {test} | {name} | {' | '.join(cells)} |", flush=True)


def cost() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bits.bin"
        path.write_bytes(os.urandom(1_000 << 17))
        commands = {
            f"{name}, {threads} thread(s)": f"{PROGRAM} run {path} --threads {threads} {flag}"
            for threads in (1, 2)
            for name, flag in {"without health": "--no-health", "with health": ""}.items()
        }
        print_costs(alternate(commands, 5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["alarms", "faults", "cost"])
    parser.add_argument(
        "--bits", type=int, nargs="+", choices=RUNS, default=RUNS, help="for alarms"
    )
    arguments = parser.parse_args()
    if arguments.part == "alarms":
        alarms(arguments.bits)
    elif arguments.part == "faults":
        smallest_faults()
    else:
        cost()


if __name__ == "__main__":
    main()
