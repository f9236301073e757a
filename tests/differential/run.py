#!/usr/bin/env python3
"""Runs random programs on random tables, under random strategies, and compares with a plain reference."""

import argparse
import csv
import functools
import io
import itertools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

from steps import Program
from tables import as_csv, random_table

STRATEGIES_PER_CASE = 2
TIME_LIMIT = 20


def random_command(random: Random, wring: Path, program: str) -> str:
    words = [f"WRING_SIMD={random.choice(['on', 'on', 'off'])}"]
    words += random.choice([[], ["WRING_SHARE=4K"], ["WRING_SHARE=32K"]])
    words += [str(wring), "--quiet", "--threads", str(random.randint(1, 4))]
    words += random.choice([[], ["--block-size", "64"], ["--block-size", "333"], ["--block-size", "4K"]])
    words += random.choice([[], ["--memory", "16M"]])
    return random.choice(["{} main.csv", "cat main.csv | {}"]).format(shlex.join([*words, program]))


def difference(program: Program, command: str, folder: Path) -> str | None:
    limited = ["timeout", str(TIME_LIMIT), "sh", "-c", command]
    result = subprocess.run(limited, cwd=folder, capture_output=True)
    if result.returncode != program.stops:
        return f"expected status {program.stops:d}, got {result.returncode}: {result.stderr!r}"
    if program.stops:
        return None
    lines = csv.reader(io.StringIO(result.stdout.decode(errors="replace"), newline=""))
    for i, (expected, got) in enumerate(itertools.zip_longest(program.table.lines(), lines)):
        if expected != got:
            return f"record {i} of {program.table.columns}\n  expected {expected}\n  got      {got}"
    return None


def run_case(wring: Path, seed: int) -> str | None:
    """A report if the case fails, in which case its files stay."""
    random = Random(seed)
    main, other = random_table(random, ["x", "y"]), random_table(random, ["z"])
    folder = Path(tempfile.mkdtemp(prefix=f"wring-case-{seed}-"))
    (folder / "main.csv").write_bytes(as_csv(main, random))
    (folder / "other.csv").write_bytes(as_csv(other, random))
    program = Program(random, main, other)
    for _ in range(STRATEGIES_PER_CASE):
        command = random_command(random, wring, program.text())
        if found := difference(program, command, folder):
            return f"seed {seed}: cd {folder}; {command}\n  {found}"
    shutil.rmtree(folder)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wring", type=Path)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1, help="the first case's; the others count on from it")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    seeds = range(options.seed, options.seed + options.cases)
    failures = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for report in filter(None, pool.map(functools.partial(run_case, options.wring.resolve()), seeds)):
            print(report, flush=True)
            failures += 1
    print(f"{options.cases - failures} of {options.cases} random programs agree with the reference")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
