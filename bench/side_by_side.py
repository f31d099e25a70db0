#!/usr/bin/env python3
"""Times bitassay beside a peer, on the same file of fresh random bits."""

import argparse
import os
import shlex
import tempfile
from pathlib import Path

from timing import PROGRAM, alternate, print_costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="a shell command with {file}, {bits} and {sequences} in it")
    parser.add_argument("--bits", type=int, default=2**20)
    parser.add_argument("--sequences", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bits.bin"
        # NIST's program reads whole 32-bit words for each sequence.
        path.write_bytes(os.urandom((arguments.bits + 31) // 32 * 4 * arguments.sequences))
        ours = shlex.quote(str(PROGRAM)) + " run {file} --bits {bits} --sequences {sequences}"
        commands = {
            "peer": arguments.peer,
            "one thread": f"{ours} --threads 1",
            "two threads": f"{ours} --threads 2",
            "one thread, avx2": f"BITASSAY_SIMD=avx2 {ours} --threads 1",
            "one thread, baseline": f"BITASSAY_SIMD=baseline {ours} --threads 1",
        }
        fields = {
            "file": shlex.quote(str(path)),
            "bits": arguments.bits,
            "sequences": arguments.sequences,
        }
        for field, value in fields.items():
            commands = {
                name: text.replace(f"{{{field}}}", str(value)) for name, text in commands.items()
            }
        print_costs(alternate(commands, arguments.rounds), faster=True)


if __name__ == "__main__":
    main()
