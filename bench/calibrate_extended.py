#!/usr/bin/env python3
"""Each extended test's false alarms on ciphers, read as words of each width and as plain bytes."""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from timing import PROGRAM

CIPHERS = ("aes-ctr", "chacha20")
FORMATS = ("bytes", "u8", "u16", "u32", "u64")
CUTS = (0.5, 0.1, 0.01)


def run_once(seed: int, span: str) -> Any:
    source = f"exec:{PROGRAM} generate {CIPHERS[seed % len(CIPHERS)]}:seed={seed}"
    words = ["--format", FORMATS[seed % len(FORMATS)], "--tests", "extended", "--span", span]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "result.json"
        command = [str(PROGRAM), "run", source, *words, "--threads", "1", "-o", str(path)]
        subprocess.run(command, capture_output=True, check=False)
        return json.loads(path.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=["16KiB=100", "4MiB=50", "256MiB=20"])
    columns = {}
    seed = 0
    for span, count in (text.split("=") for text in parser.parse_args().runs):
        seeds = range(seed, seed := seed + int(count))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(run_once, seeds, [span] * len(seeds)))
        p_values = defaultdict(list)
        for result in results:
            for row in result["batteries"][0]["rows"]:
                p_values[row["test"]].append(row["p_value"])
            p_values["the verdict"].append(result["verdict"]["p_value"])
        columns[f"{count} runs of {span}"] = p_values

    print(f"| % of p-values below {', '.join(map(str, CUTS))} |", " | ".join(columns), "|")
    print("| --- " * (len(columns) + 1) + "|")
    for test in max(columns.values(), key=len):
        cells = (
            ", ".join(f"{100 * sum(p < cut for p in found) / len(found):.2g}" for cut in CUTS)
            if (found := column[test])
            else "-"
            for column in columns.values()
        )
        print(f"| {test} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
