#!/usr/bin/env python3
"""The extended battery's false alarms on good generators, and how often its p-values are small."""

import argparse
import sys
from collections import defaultdict

import numpy as np
from timing import PROGRAM

sys.path.insert(0, str(PROGRAM.parent / "python"))
import bitassay

GENERATORS = ("chacha20", "aes-ctr", "pcg64", "xoshiro256pp")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100, help="for each of four generators")
    parser.add_argument("--span", default="2^31")
    parser.add_argument("--tests", default="extended")
    arguments = parser.parse_args()

    alarms = 0
    p_values = defaultdict(list)
    for seed in range(1, arguments.seeds + 1):
        for name in GENERATORS:
            result = bitassay.run(f"{name}:seed={seed}", tests=arguments.tests, span=arguments.span)
            alarms += not result.passed
            for row in result.data["rows"]:
                p_values[row["test"]].append(row["least"])
    print(f"{alarms} of {len(GENERATORS) * arguments.seeds} runs fail")
    print(f"{'% of p-values below':<20}{'rows':>8}{0.1:>8}{0.01:>8}{0.001:>8}")
    for test, values in p_values.items():
        shares = [100 * np.mean(np.array(values) < cut) for cut in (0.1, 0.01, 0.001)]
        print(f"{test:<20}{len(values):>8}", *(f"{share:7.2f}" for share in shares))


if __name__ == "__main__":
    main()
