"""Times commands against one another."""

import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def run_once(command: str) -> Cost:
    """Runs a shell command. A battery exits 1 for a failed source, and NIST's always does."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["time", "--quiet", "--format=%M", f"--output={report.name}", "sh", "-c", command]
        start = time.perf_counter()
        done = subprocess.run(timed, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode not in (0, 1):
            sys.exit(f"{command}\nexited with {done.returncode}: {done.stderr}")
        return Cost(seconds, int(report.read()) / 1024)


def cache_files(command: str) -> None:
    """Reads the files that a command names, so that the disk is not what is timed."""
    for word in shlex.split(command):
        if word.startswith("/") and Path(word).is_file():
            subprocess.run(["cat", word], stdout=subprocess.DEVNULL, check=True)


def alternate(commands: dict[str, str], rounds: int) -> dict[str, Cost]:
    """Takes the commands in turn, so that a machine's drift hits all alike. Gives the medians."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            cache_files(command)
            costs[name].append(run_once(command))
    return {
        name: Cost(
            statistics.median(cost.seconds for cost in runs), max(cost.peak_mib for cost in runs)
        )
        for name, runs in costs.items()
    }


def print_costs(costs: dict[str, Cost], faster: bool = False) -> None:
    """Each beside the first: how many times as long it takes, or with `faster`, as fast it is."""
    first = next(iter(costs.values())).seconds
    for name, cost in costs.items():
        ratio = first / cost.seconds if faster else cost.seconds / first
        print(f"{name:<34}{cost.seconds:9.3f} s{ratio:8.2f} x{cost.peak_mib:8.0f} MiB", flush=True)


PROGRAM = Path(__file__).resolve().parents[1] / "build" / "bitassay"
