#!/usr/bin/env python3
"""Times each feature through the command, C++ and Python, on fresh small and large inputs."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from timing import PROGRAM, alternate, print_costs

sys.path.insert(0, str(PROGRAM.parent / "python"))
import bitassay

ROUNDS = 3
COMMAND = shlex.quote(str(PROGRAM))
SIZES = {"1,000 bits": 125, "1 MB": 1_000_000, "131 MB": 131_072_000}
# The other features take every size.
TOO_SMALL = {"extended", "windows", "entropy", "ais31", "health", "outcomes"}
TOO_LARGE = {"entropy"}
# health.py times what the health checks add.
RUN = partial(bitassay.run, no_health=True)
FEATURES: dict[str, tuple[str, Callable[[NDArray[np.uint8]], object]]] = {
    "run": ("run {0} --no-health", RUN),
    "report": ("run {0} --no-health -o {0}.html", lambda array: RUN(array).render(".html")),
    "compare": (
        "compare {0} {0} --no-health",
        lambda array: bitassay.compare(array, array, no_health=True),
    ),
    "health": ("run {0} --tests health", partial(bitassay.run, tests="health")),
    "ais31": ("run {0} --tests ais31", partial(bitassay.run, tests="ais31")),
    "outcomes": (
        "run {0} --tests outcomes --range 0:255",
        partial(bitassay.run, tests="outcomes", range=(0, 255)),
    ),
    "entropy": ("entropy {0} --width 8", partial(bitassay.entropy, width=8)),
    "diagnose": ("diagnose {0}", bitassay.diagnose),
    "extended": ("run {0} --tests extended", partial(bitassay.run, tests="extended")),
    "windows": ("windows {0} --no-health", partial(bitassay.windows, no_health=True)),
}


def time_interfaces(path: Path) -> None:
    print(f"{'milliseconds':<24}{'command':>10}{'C++':>10}{'Python':>10}")
    for size, count in SIZES.items():
        path.write_bytes(os.urandom(count))
        array = np.fromfile(path, np.uint8)
        for name, (words, call) in FEATURES.items():
            if (count < 10_000 and name in TOO_SMALL) or (count > 10**7 and name in TOO_LARGE):
                continue
            command = f"{COMMAND} {words.format(shlex.quote(str(path)))}"
            program = [PROGRAM.parent / "bench" / "time_features", name, path, str(ROUNDS)]
            seconds = (
                alternate({name: command}, ROUNDS)[name].seconds,
                float(subprocess.check_output(program)),  # type: ignore[arg-type]
                statistics.median(timeit.repeat(partial(call, array), number=1, repeat=ROUNDS)),
            )
            print(f"{name + ', ' + size:<24}", *(f"{1e3 * s:9.2f}" for s in seconds), flush=True)


def time_commands() -> None:
    """Each beside the standard run. They run in order, and some use what earlier ones wrote."""
    sweep = "sweep 'ck/0*.onnx' --no-health --history runs.db --sequences 100"
    commands = {
        "the standard run": "run pcg64 --no-health",
        "one sequence of 10^8 bits": "run pcg64 --no-health --bits 1e8 --sequences 1",
        "the same on one thread": "run pcg64 --no-health --bits 1e8 --sequences 1 --threads 1",
        "compare four generators": "compare mt19937 pcg64 wgan rns --no-health -o four.json",
        "report them": "report four.json -o four.html",
        "shard 0 of 2": "run pcg64 --no-health --shard 0/2 -o 0.json",
        "shard 1 of 2": "run pcg64 --no-health --shard 1/2 -o 1.json",
        "merge them": "merge 0.json 1.json -o merged.json",
        "verify that": "verify merged.json",
        "generate its bits": "generate pcg64 --bits 1048576000 -o /dev/null",
        "extended": "run pcg64 --tests extended",
        "ten times its span": "run pcg64 --tests extended --span 2560MiB",
        "streams": "streams pcg64",
        "ten times its seeds": "streams pcg64 --seeds 1:10000",
        "diagnose": "diagnose rns",
        "train rns": "train rns --out rns",
        "train wgan, 2,000 iterations": "train wgan --out ck --iterations 2000 --sequences 10",
        "sweep its 9 checkpoints": sweep,
        "sweep them again": sweep,
        "export the history": "history runs.db export -o runs.csv",
    }
    print_costs(alternate({name: f"{COMMAND} {words}" for name, words in commands.items()}, 1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        time_interfaces(Path(folder) / "bits.bin")
        time_commands()
