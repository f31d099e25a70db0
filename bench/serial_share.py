#!/usr/bin/env python3
"""Shows how much of a run only one core can do, and what that allows on many. It needs perf.

The run has one thread, and is sampled with its call stacks. Work under a parallel loop can be
shared. All else is serial, the start and the verdict included."""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from timing import PROGRAM

CORES = 64
STANDARD_RUN_BYTES = 131_072_000


def sample_stacks(words: list[str], folder: Path) -> list[list[str]]:
    """Each is innermost first."""
    samples = str(folder / "samples")
    record = ["perf", "record", "--freq=1000", "--call-graph=dwarf,65528", "--mmap-pages=64M"]
    command = [*record, "--output", samples, str(PROGRAM), *words, "--threads=1"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    script = ["perf", "script", "--input", samples, "--fields=ip,sym,dso", "--no-inline"]
    text = subprocess.check_output(script, text=True, stderr=subprocess.DEVNULL)
    return [stack.strip().splitlines() for stack in text.split("\n\n") if stack.strip()]


def kind_of(stack: list[str]) -> str:
    if any("start_for<" in frame for frame in stack):
        return "shared"
    return "SHA-256" if "libcrypto" in stack[0] else "serial"


def own_function(stack: list[str]) -> str:
    frame = next((frame for frame in stack if "bitassay::" in frame), "0 start and exit")
    return frame.split(maxsplit=1)[1].rsplit(" (", 1)[0][:100]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("options", nargs="*", help="for the standard run on a file; put -- first")
    options = parser.parse_args().options
    with tempfile.TemporaryDirectory() as name:
        bits = Path(name) / "bits.bin"
        bits.write_bytes(os.urandom(STANDARD_RUN_BYTES))
        stacks = sample_stacks(["run", str(bits), *options], Path(name))
    share = {kind: count / len(stacks) for kind, count in Counter(map(kind_of, stacks)).items()}
    print(", ".join(f"{kind} {part:.1%}" for kind, part in sorted(share.items())))
    # The serial stages overlap each other and the shared work, so Amdahl's law is a lower bound.
    print(f"Amdahl's law gives {1 / (1 - share['shared'] * (1 - 1 / CORES)):.0f} on {CORES} cores.")
    serial = Counter(own_function(stack) for stack in stacks if kind_of(stack) == "serial")
    for function, count in serial.most_common(8):
        print(f"{count / len(stacks):7.2%}  {function}")


if __name__ == "__main__":
    main()
