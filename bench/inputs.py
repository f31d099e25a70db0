#!/usr/bin/env python3
"""Times runs on each kind of source, at awkward lengths and with each battery, with peak memory."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import PROGRAM, alternate, print_costs

BITS = 1000 * 2**20
SEQUENCES_A_SOURCE = 250
COMMAND = shlex.quote(str(PROGRAM))
FORMATS = {
    "bytes": "",
    "u8": "--format u8",
    "u16be": "--format u16be",
    "u32": "--format u32",
    "u64": "--format u64",
    "npy": "",
    "bit-per-byte": "",
    "f32": "--format f32 --window paper",
    "f64": "--format f64 --window paper",
    "bits": "",
    "hex": "",
    "base64": "",
    "int": "--width 64",
}
DECIMALS = [
    ("pcg64", "--window fixed:32", "float64"),
    ("pcg64", "--width 64", "uint64"),
    ("mt19937", "--width 32", "uint32"),
]
GENERATORS = (
    "mt19937 mt19937-64 pcg32 pcg64 xoshiro256pp xoroshiro128plus xorshift128plus splitmix64 "
    "chacha20 aes-ctr os minstd randu drand48 lcg64 mt19937:as=f32 pcg64:as=f64 wgan "
    "rns biased:p=0.6"
)


def write(path: Path, generator: str, name: str, amount: str) -> str:
    subprocess.run(
        [PROGRAM, "generate", generator, "--format", name, amount, "-o", path], check=True
    )
    return shlex.quote(str(path))


def sources(folder: Path, threads: int) -> dict[str, str]:
    run = f"{COMMAND} run --no-health --threads {threads} --sequences {SEQUENCES_A_SOURCE}"
    bits = SEQUENCES_A_SOURCE * 2**20
    commands = {
        name: f"{run} {write(folder / name, 'pcg64', name, f'--bits={bits}')} {flags}"
        for name, flags in FORMATS.items()
    }
    commands |= {name: f"{run} {name}" for name in GENERATORS.split()}
    for name, unit in {
        "all zeros": b"\0",
        "0101...": b"\x55",
        "000111...": b"\x1c\x71\xc7",
        "period 251": bytes(range(251)),
    }.items():
        (folder / name).write_bytes(unit * (bits // 8 // len(unit) + 1))
        commands[name] = f"{run} {shlex.quote(str(folder / name))}"
    return commands


def decimal_text(folder: Path, generator: str, flags: str, dtype: str) -> dict[str, str]:
    """Ours also hashes the file and runs one cheap test."""
    path = write(folder / dtype, generator, "float" if "float" in dtype else "int", "--count=1e7")
    load = f"import sys, numpy; numpy.loadtxt(sys.argv[1], numpy.{dtype})"
    ours = f"{COMMAND} run {path} {flags} --tests Frequency"
    return {
        f"numpy.loadtxt, {dtype}": f"{shlex.quote(sys.executable)} -c '{load}' {path}",
        "bitassay": ours,
        "bitassay, one thread": f"{ours} --threads 1",
    }


def lengths() -> dict[str, str]:
    run = f"{COMMAND} run pcg64 --no-health --threads 1 --sequences 200 --bits"
    return {f"{bits:,} bits": f"{run} {bits}" for bits in (10**6, 999_999, 1_000_001, 1_000_003)}


def batteries(folder: Path) -> dict[str, str]:
    """The first is the limit of all, since every run reads its file and hashes it."""
    run = f"{COMMAND} run {write(folder / 'bytes', 'pcg64', 'bytes', f'--bits={BITS}')} --threads 1"
    tests = "Frequency ent fips140-2 health extended gmt-0005"
    return {
        "SHA-256 of the file": f"openssl dgst -sha256 {shlex.quote(str(folder / 'bytes'))}",
        **{name: f"{run} --tests {name}" for name in tests.split()},
        "sp800-22": f"{run} --no-health",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["sources", "lengths", "batteries", "text", "memory"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        if arguments.part == "sources":
            commands = sources(Path(name), arguments.threads)
            os.sync()  # Or writing the files back would slow the first commands.
            print_costs(alternate(commands, arguments.rounds))
        elif arguments.part == "lengths":
            print_costs(alternate(lengths(), arguments.rounds))
        elif arguments.part == "batteries":
            print_costs(alternate(batteries(Path(name)), arguments.rounds))
        elif arguments.part == "text":
            for kind in DECIMALS:
                print_costs(
                    alternate(decimal_text(Path(name), *kind), arguments.rounds), faster=True
                )
        else:
            run = f"{COMMAND} run - --no-health --sequences all --threads {arguments.threads}"
            sizes = {"1,000 sequences": BITS, "10,000 sequences": 10 * BITS}
            pipes = {
                key: f"{COMMAND} generate aes-ctr --bits {n} | {run}" for key, n in sizes.items()
            }
            print_costs(alternate(pipes, 1))


if __name__ == "__main__":
    main()
