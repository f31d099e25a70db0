#!/usr/bin/env python3
"""Which weak generators the extended battery, PractRand and SmokeRand catch, and at what speed.

Each tool reads a generator from a pipe on one thread, and is stopped when it has used its budget of
CPU time. Only clear failures count: RULES says what that means for each."""

import argparse
import os
import resource
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from timing import PROGRAM

ROUNDS = 5  # Of the runs on a file.

RULES = {
    "bitassay": "stops and exits 1, which takes p < 1e-9 over all its tests and looks",
    "PractRand": "prints FAIL, with its default tests and foldings",
    "SmokeRand": "prints FAIL (p < 1e-10) in `express`, or then in a test of `brief`",
    "earlier": "exits 1 at a false-alarm rate of 1e-9, on 1 MiB or 256 MiB, with no limit on time",
}

# SmokeRand reports only when a battery ends, and `brief` takes a minute, so these run one by one.
# The cheap ones come first, and then one of each kind that `express` lacks, until the time is up.
SMOKERAND_BRIEF = [
    "linearcomp_high", "linearcomp_low", "linearcomp_mid", "mod3", "maxoft_4d", "bspace4_8d_dec",
    "hamming_ot_values", "gap16_count0", "bspace21_3d", "bspace32_1d", "collover20_2d",
    "bspace64_1d", "hamming_distr", "hamming_ot_u128", "bspace8_8d", "collover8_5d", "gap_inv8",
]  # fmt: skip


class ToolError(Exception):
    """A tool ended without a verdict, before its time was up."""


@dataclass(frozen=True)
class Generator:
    name: str
    bits: int
    family: str
    group: str  # tuning, held-out or sound
    command: list[str]


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float


def run(command: list[str], feed: list[str], budget: float | None = None) -> Run:
    """Runs `feed | command`. The costs are the command's alone."""
    with (
        subprocess.Popen(feed, stdout=subprocess.PIPE) as feeder,
        tempfile.TemporaryFile("w+", errors="replace") as output,
    ):
        start = time.perf_counter()
        tool = subprocess.Popen(command, stdin=feeder.stdout, stdout=output, stderr=output)
        if budget is not None:
            whole_seconds = max(1, round(budget))
            resource.prlimit(tool.pid, resource.RLIMIT_CPU, (whole_seconds, whole_seconds))
        _, status, usage = os.wait4(tool.pid, 0)
        wall_seconds = time.perf_counter() - start
        tool.returncode = os.waitstatus_to_exitcode(status)
        feeder.kill()
        output.seek(0)
        text = output.read()
    cpu_seconds = usage.ru_utime + usage.ru_stime
    # The kernel counts a limit in ticks, so it may stop a tool a little before its time.
    ran_out = budget is not None and tool.returncode == -signal.SIGKILL
    if tool.returncode not in (0, 1) and not ran_out:
        raise ToolError(
            f"`{shlex.join(feed)} | {shlex.join(command)}` exited {tool.returncode}: {text[-300:]}"
        )
    return Run(tool.returncode, text, cpu_seconds, wall_seconds, usage.ru_maxrss / 1024)


def extended(program: list[str], source: str, bits: int, span: str, threads: int = 1) -> list[str]:
    options = f"--tests extended --format u{bits} --span {span} --threads {threads}"
    return [*program, "run", source, *options.split()]


# Each of these gives the CPU seconds that a tool took to fail the generator, or None.
Trial = Callable[[Generator], float | None]


def try_bitassay(program: list[str], budget: float, generator: Generator) -> float | None:
    done = run(extended(program, "-", generator.bits, "all"), generator.command, budget)
    return done.cpu_seconds if done.status == 1 else None


def try_practrand(program: list[str], budget: float, generator: Generator) -> float | None:
    done = run([*program, f"stdin{generator.bits}"], generator.command, budget)
    return done.cpu_seconds if "FAIL" in done.output else None


def try_smokerand(program: list[str], budget: float, generator: Generator) -> float | None:
    source = f"stdin{max(32, generator.bits)}"
    steps = [["express", source]] + [["brief", source, f"--testname={n}"] for n in SMOKERAND_BRIEF]
    spent = 0.0
    for step in steps:
        done = run([*program, *step], generator.command, budget - spent)
        spent += done.cpu_seconds
        if "FAIL" in done.output:
            return spent
        if spent >= budget or done.status < 0:
            break
    return None


def try_earlier(program: list[str], generator: Generator) -> float | None:
    for span in ("2^23", "2^31"):
        command = extended(program, "-", generator.bits, span)
        done = run([*command, "--false-alarm-rate", "1e-9"], generator.command)
        if done.status == 1:
            return done.cpu_seconds
    return None


# By tool, and then by the name of each generator that it was tried on.
Catches = dict[str, dict[str, float | None]]


def try_all(trials: dict[str, Trial], generators: list[Generator], thrifty: bool) -> Catches:
    catches: Catches = {tool: {} for tool in trials}

    def try_tools(generator: Generator) -> None:
        for tool, trial in trials.items():
            spared = generator.group == "sound" or (
                tool == "earlier" and catches["bitassay"].get(generator.name) is not None
            )
            if tool == "bitassay" or not (thrifty and spared):
                try:
                    catches[tool][generator.name] = trial(generator)
                except ToolError as error:
                    print(f"- Not counted, since {error}")
        print(row(generator, catches), file=sys.stderr, flush=True)

    with ThreadPoolExecutor(2) as jobs:
        list(jobs.map(try_tools, generators))
    return catches


def table_line(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def print_header(*cells: str) -> None:
    print("\n" + table_line(*cells))
    print(table_line(*["---"] * len(cells)))


def row(generator: Generator, catches: Catches) -> str:
    def cell(tried: dict[str, float | None]) -> str:
        if generator.name not in tried:
            return "not run"
        seconds = tried[generator.name]
        return "passes" if seconds is None else f"{seconds:.2f} s"

    start = (f"`{generator.name}`", generator.family, generator.group)
    return table_line(*start, *map(cell, catches.values()))


def print_catches(catches: Catches, generators: list[Generator]) -> None:
    caught = {
        tool: {name for name, seconds in tried.items() if seconds is not None}
        for tool, tried in catches.items()
    }
    groups = {
        group: {generator.name for generator in generators if generator.group == group}
        for group in ("tuning", "held-out", "sound")
    }
    weak = groups["tuning"] | groups["held-out"]

    print_header("failed", *catches)
    for title, names in [*groups.items(), ("all weak", weak)]:
        counts = [(len(names & caught[t]), len(names & catches[t].keys())) for t in catches]
        print(table_line(title, *(f"{failed} of {tried}" for failed, tried in counts)))

    def print_names(title: str, names: set[str]) -> None:
        listed = [f"`{n}`" + " (held out)" * (n in groups["held-out"]) for n in sorted(names)]
        print(f"- {title}: {', '.join(listed) or 'none'}.")

    print()
    for tool in catches:
        if tool != "bitassay":
            print_names(
                f"Caught by {tool}, not by bitassay", weak & caught[tool] - caught["bitassay"]
            )
        print_names(f"False alarms of {tool}", groups["sound"] & caught[tool])
    print_names("Caught by none", weak.difference(*caught.values()))
    for title, names in [("all", weak), ("held-out", groups["held-out"])]:
        if times := [s for n, s in catches["bitassay"].items() if n in names and s is not None]:
            quick = sum(seconds < 0.2 for seconds in times)
            print(
                f"- bitassay's catches, {title}: the median is {statistics.median(times):.2f} s,"
                f" and {quick} of {len(times)} take under 0.2 s."
            )
    for tool in catches:
        print(f"- A catch: {tool} {RULES[tool]}.")

    print_header("generator", "family", "set", *catches)
    for generator in generators:
        print(row(generator, catches))


def print_speeds(ours: list[str], practrand: list[str], feed: list[str], gib: int) -> None:
    """Each tool is timed over a whole run, its start and its looks included."""

    def timed(command: list[str], feed: list[str]) -> Run:
        done = run(command, feed)
        if done.status != 0 or "FAIL" in done.output:
            sys.exit(f"{shlex.join(command)} failed a sound generator:\n{done.output}")
        return done

    span = str(gib << 33)
    piped = {
        "PractRand": timed(
            [*practrand, "stdin64", "-tlmin", f"{gib}GB", "-tlmax", f"{gib}GB"], feed
        ),
        "bitassay": timed(extended(ours, "-", 64, span), feed),
    }
    print_header(f"{gib} GiB from a pipe", "GiB a CPU second", "against PractRand", "peak MiB")
    for tool, done in piped.items():
        ratio = piped["PractRand"].cpu_seconds / done.cpu_seconds
        print(table_line(tool, f"{gib / done.cpu_seconds:.2f}", f"{ratio:.1f}", int(done.peak_mib)))

    with tempfile.NamedTemporaryFile(suffix=".bin") as file:
        subprocess.run(f"{shlex.join(feed)} | head -c {gib}G", shell=True, stdout=file, check=True)
        os.fsync(file.fileno())
        # In turn, so that a machine's drift hits both alike.
        runs = [timed(extended(ours, file.name, 64, span, n), ["true"]) for n in (1, 2) * ROUNDS]
    one, two = (sorted(runs[n::2], key=lambda r: r.wall_seconds)[ROUNDS // 2] for n in (0, 1))
    print_header(f"{gib} GiB from a file", "GiB a second", "against one thread", "peak MiB")
    for title, done in [("1 thread", one), ("2 threads", two)]:
        ratio = one.wall_seconds / done.wall_seconds
        print(
            table_line(title, f"{gib / done.wall_seconds:.2f}", f"{ratio:.2f}", int(done.peak_mib))
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_command = partial(parser.add_argument, type=shlex.split, metavar="COMMAND")
    add_command("--practrand", help="its RNG_test")
    add_command("--smokerand")
    add_command("--earlier", help="an earlier bitassay, whose battery holds its span in memory")
    add_command("--bitassay", default=[str(PROGRAM)])
    add_command("--generators", default=[str(PROGRAM.parent / "bench" / "weak_generators")])
    parser.add_argument("--part", choices=["catches", "speed"], help="default: both")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="generators, families or sets")
    parser.add_argument("--seconds", type=int, default=10, help="each tool's CPU time a generator")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--gib", type=int, default=4, help="for the speeds")
    parser.add_argument(
        "--thrifty",
        action="store_true",
        help="only bitassay tries the sound generators, and the earlier one only what it misses",
    )
    arguments = parser.parse_args()
    if arguments.part != "catches" and not arguments.practrand:
        parser.error("the speeds need --practrand; or give --part catches")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    generators = []
    for line in subprocess.check_output([*arguments.generators, "--list"], text=True).splitlines():
        name, bits, family, _, group = line.split()
        if not arguments.only or {name, family, group} & set(arguments.only):
            command = [*arguments.generators, name, arguments.seed]
            generators.append(Generator(name, int(bits), family, group, command))

    trials: dict[str, Trial] = {}
    for tool, trial, program in [
        ("bitassay", try_bitassay, arguments.bitassay),
        ("PractRand", try_practrand, arguments.practrand),
        ("SmokeRand", try_smokerand, arguments.smokerand),
    ]:
        if program:
            trials[tool] = partial(trial, program, arguments.seconds)
    if arguments.earlier:
        trials["earlier"] = partial(try_earlier, arguments.earlier)

    if arguments.part != "speed":
        print(f"Each tool has {arguments.seconds} CPU seconds a generator.")
        print_catches(try_all(trials, generators, arguments.thrifty), generators)
    if arguments.part != "catches":
        feed = [*arguments.generators, "sfc64", arguments.seed]
        print_speeds(arguments.bitassay, arguments.practrand, feed, arguments.gib)


if __name__ == "__main__":
    main()
