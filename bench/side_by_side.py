#!/usr/bin/env python3
"""Times bitassay beside Fast NIST STS, on the same files of fresh random bits."""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from timing import PROGRAM, alternate, print_costs

# In the order of the peer's --tests mask.
TESTS = [
    "Frequency", "BlockFrequency", "CumulativeSums", "Runs", "LongestRun", "Rank", "FFT",
    "NonOverlappingTemplate", "OverlappingTemplate", "Universal", "ApproximateEntropy",
    "RandomExcursions", "RandomExcursionsVariant", "Serial", "LinearComplexity",
]  # fmt: skip
PEER_FLAGS = {
    "BlockFrequency.M": "-blockfreqpar",
    "NonOverlappingTemplate.m": "-nonoverpar",
    "OverlappingTemplate.m": "-overpar",
    "ApproximateEntropy.m": "-approxpar",
    "Serial.m": "-serialpar",
    "LinearComplexity.M": "-linearpar",
}
# Bits, sequences, and the parameters in the order above if they are not the defaults.
CASES = [
    (10**4, 10_000, ()),
    (10**5, 1_000, ()),
    (10**7, 10, ()),
    (999_999, 100, ()),
    (2**20 - 1, 100, ()),
    (1_000_001, 5, ()),
    (10_007, 30, ()),
    (10**6, 1, ()),
    (2**20, 100, (20_000, 10, 10, 8, 10, 1_000)),
    (2**20, 100, (20, 5, 9, 13, 17, 5_000)),
]


class Race:
    def __init__(self, peer: str, folder: Path, bits: int, sequences: int) -> None:
        self.template, self.bits, self.sequences = peer, bits, sequences
        self.file = shlex.quote(str(folder / "bits.bin"))
        self.result = folder / "result.json"
        # NIST's program reads whole 32-bit words for each sequence.
        (folder / "bits.bin").write_bytes(os.urandom((bits + 31) // 32 * 4 * sequences))
        self.ours = (
            f"{shlex.quote(str(PROGRAM))} run {self.file} --no-health "
            f"--bits {bits} --sequences {sequences}"
        )

    def peer(self, tests: set[str], parameters: dict[str, int]) -> str:
        mask = "".join(str(int(test in tests)) for test in TESTS)
        flags = " ".join(f"{PEER_FLAGS[name]} {value}" for name, value in parameters.items())
        options = f"-tests {mask} {flags or '-defaultpar'}"
        return self.template.format(
            file=self.file, bits=self.bits, sequences=self.sequences, options=options
        )

    def same_tests(self, given: tuple[int, ...]) -> dict[str, str]:
        """The peer gets the tests and parameters that we choose at this length."""
        ours = self.ours + "".join(
            f" --set {n}={v}" for n, v in zip(PEER_FLAGS, given, strict=False)
        )
        subprocess.run(
            f"{ours} -o {shlex.quote(str(self.result))}", shell=True, capture_output=True
        )
        result = json.loads(self.result.read_text())
        peer = self.peer({row["test"] for row in result["rows"]}, result["settings"]["parameters"])
        return {"peer": peer, "one thread": f"{ours} --threads 1"}


def race_standard_run(race: Race, rounds: int) -> None:
    commands = race.same_tests(())
    commands["two threads"] = f"{race.ours} --threads 2"
    for level in ("avx2", "baseline"):
        commands[f"one thread, {level}"] = f"BITASSAY_SIMD={level} {commands['one thread']}"
    print_costs(alternate(commands, rounds), faster=True)


def race_each_test(race: Race, rounds: int) -> None:
    """The peer's time with no test is taken off its times. Ours leave reading out themselves."""
    commands = {test: race.peer({test}, {}) for test in ["none", *TESTS]}
    costs = alternate(commands, rounds)
    flags = [
        f"--benchmark_filter=/{race.bits}$",
        "--benchmark_format=json",
        "--benchmark_min_time=0.2",
    ]
    ours = json.loads(subprocess.check_output([str(PROGRAM.parent / "bench/time_tests"), *flags]))
    for entry in ours["benchmarks"]:
        if (test := entry["name"].split("/")[0]) in TESTS:
            theirs = 1e6 * (costs[test].seconds - costs["none"].seconds) / race.sequences
            print(f"{test:<34}{entry['real_time']:9.1f} us{theirs / entry['real_time']:7.1f} x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="a command with {file}, {bits}, {sequences} and {options}")
    parser.add_argument("--rounds", type=int, default=3, help="at the two usual lengths")
    parser.add_argument("--sequences", type=int, default=250, help="at the two usual lengths")
    parser.add_argument("--each-test", action="store_true", help="also time the tests apart")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        for bits in (2**20, 10**6):
            print(f"\n{arguments.sequences:,} x {bits:,} bits")
            race = Race(arguments.peer, Path(name), bits, arguments.sequences)
            race_standard_run(race, arguments.rounds)
        for bits, sequences, given in CASES:
            print(f"\n{sequences:,} x {bits:,} bits", *given)
            race = Race(arguments.peer, Path(name), bits, sequences)
            print_costs(alternate(race.same_tests(given), 1), faster=True)
        if arguments.each_test:
            print("\nEach test on 2^20 bits")
            race_each_test(Race(arguments.peer, Path(name), 2**20, 500), arguments.rounds)


if __name__ == "__main__":
    main()
