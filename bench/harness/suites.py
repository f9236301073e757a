"""Each suite measures its jobs in its own way, and makes a table of them."""

import os
import shlex
import statistics
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from .jobs import Job
from .measure import LONGEST_RUN, Bench, Result
from .report import Table, duration

CUT_OFF = 2.0  # A peer is stopped at this multiple of the fastest peer's time so far,
GRACE = 0.1  # plus these seconds,
POLARS_IMPORT = 0.6  # and these for Polars, whose import is not counted.
CONTENDER = 1.25  # Only peers whose first run is within this multiple of the fastest are timed again.
QUICK = 0.02  # A job that wring does in fewer seconds gets more runs, as its timings scatter.
SIZE_ALLOWANCE = 1.05
WITH_SLURM = Path(__file__).resolve().parents[2] / "scripts/with-slurm"


def record(table: Table, job: Job, results: list[Result], row: Callable[[], list[str]]) -> None:
    """Adds the job's row, unless wring, whose result is first, failed or disagrees with any other."""
    own, *others = results
    table.results[job.name] = results
    faults = [f"{result.tool} failed with {result.error}" for result in results if result.error]
    if own.cut_off:
        faults.append(f"{own.tool} ran for over {LONGEST_RUN:g} s")
    if not any(other.finished for other in others):
        faults.append("nothing finished to compare with")
    if own.finished:
        faults += [f"the results of {own.tool} and {other.tool} differ"
                   for other in others if other.finished and other.digest != own.digest]
    table.faults += [f"{job.name}: {fault}" for fault in faults]
    table.rows.append([job.name, *(["failed"] + [""] * (len(table.columns) - 2) if faults else row())])
    print(*table.rows[-1], *faults, sep="  ", file=sys.stderr, flush=True)


def race(bench: Bench, job: Job) -> list[Result]:
    """wring's result, then each peer's."""
    command = bench.command(job, "wring")
    own = bench.first_run(job, "wring", command)
    runs = bench.runs * (5 if own.seconds < QUICK else 1)
    key = (job.records, job.input, job.types, job.compare, job.pipe, job.peers)
    if bench.reuse_peers and (cached := bench.cache.get(key)):
        bench.repeat(job, [(command, own)], runs)
        return [own, *(Result(**result) for result in cached)]

    best = LONGEST_RUN
    entrants = []
    for tool in job.peers:
        text = bench.command(job, tool)
        allowance = POLARS_IMPORT * (tool == "polars")
        result = bench.first_run(job, tool, text, best * CUT_OFF + GRACE + allowance)
        if result.cut_off:
            result.times = [best * CUT_OFF]
        elif result.finished:
            best = min(best, result.seconds)
        entrants.append((text, result))
    contenders = [(text, result) for text, result in entrants if result.seconds <= best * CONTENDER + 0.01]
    bench.repeat(job, [(command, own), *contenders], runs)
    if not any(result.error for _, result in entrants):
        bench.cache.put(key, [asdict(result) for _, result in entrants])
    return [own, *(result for _, result in entrants)]


def against_peers(bench: Bench, jobs: list[Job]) -> Table:
    table = Table(["Job", "wring", "Fastest peer", "Ratio", "Goal", "Peak MB (peer's)", "Other peers"])

    def row() -> list[str]:
        fastest, *rest = sorted(peers, key=lambda result: (not result.finished, result.seconds))
        ratio = table.ratios[job.name] = fastest.seconds / own.seconds
        if own.compressed_size and fastest.compressed_size:
            size = own.compressed_size / fastest.compressed_size
            note = f"{job.name}: wring's compressed output is {size:.1%} of the size of {fastest.tool}'s."
            (table.faults if size > SIZE_ALLOWANCE else table.notes).append(note)
        return [
            duration(own.seconds), f"{fastest.tool} {duration(fastest.seconds)}", f"**{ratio:.2f}x**",
            f"{job.goal:g}x" + " (missed)" * (ratio < job.goal), f"{own.peak_mb:.0f} ({fastest.peak_mb:.0f})",
            ", ".join(f"{peer.tool} {'over ' * peer.cut_off}{duration(peer.seconds)}" for peer in rest),
        ]

    for job in jobs:
        own, *peers = race(bench, job)
        record(table, job, [own, *peers], row)
    if ratios := table.ratios:
        worst = min(ratios, key=lambda name: ratios[name])
        table.notes.insert(0, f"**Geometric mean: {statistics.geometric_mean(ratios.values()):.2f}x** over "
                              f"{len(ratios)} jobs. The lowest is {worst}, at {ratios[worst]:.2f}x.")
    table.notes.append(
        f"Times are medians of at least {bench.runs} runs. A peer over {CONTENDER:g} times as slow as the "
        f"fastest runs once, and is stopped at {CUT_OFF:g} times. Polars' import is not counted."
        + " The peers' figures may come from an earlier run." * bench.reuse_peers)
    return table


def with_options(bench: Bench, job: Job, options: str) -> tuple[str, Result]:
    command = f"export WRING_OPTIONS={shlex.quote(options)}; {bench.command(job, 'wring')}"
    return command, bench.first_run(job, f"wring {options}".strip(), command)


def scaling(bench: Bench, jobs: list[Job]) -> Table:
    table = Table(["Job", "Input", "Time", "Per record", "Growth", "In user CPU", "Peak MB",
                   "With ample memory"])
    smallest: dict[str, tuple[float, float]] = {}

    def row() -> list[str]:
        each = tight.seconds / job.records
        user = statistics.median(tight.user_times) / job.records
        first_each, first_user = smallest.setdefault(job.program, (each, user))
        size = (bench.data.folder(job.records) / job.input).stat().st_size
        return [f"{size / 1e9:.2g} GB", duration(tight.seconds), f"{each * 1e9:.0f} ns",
                f"{each / first_each:.2f}x", f"{user / first_user:.2f}x", f"{tight.peak_mb:.0f}",
                duration(ample.seconds)]

    for job in jobs:
        command, tight = with_options(bench, job, "--memory 128M")
        bench.repeat(job, [(command, tight)], bench.runs)
        _, ample = with_options(bench, job, "")
        record(table, job, [tight, ample], row)
    table.notes.append("Under `--memory 128M`. Growth is in time per record, and should be under 1.5x.")
    return table


def threads(bench: Bench, jobs: list[Job]) -> Table:
    table = Table(["Job", "One thread", "Two threads", "Speed-up", "Serial share"])
    cores = sorted(os.sched_getaffinity(0))

    def row() -> list[str]:
        serial = 2 * two.seconds / one.seconds - 1
        share = min(max(serial, 0), 1)
        return [duration(one.seconds), duration(two.seconds), f"{2 / (1 + serial):.2f}x", f"{share:.0%}"]

    for job in jobs:
        # By affinity, which wring follows, so that its I/O threads cannot borrow a second core.
        script = shlex.quote(bench.command(job, "wring"))
        commands = [f"taskset -c {','.join(map(str, cores[:count]))} sh -c {script}" for count in (1, 2)]
        one = bench.first_run(job, "one thread", commands[0])
        two = bench.first_run(job, "two threads", commands[1])
        bench.repeat(job, list(zip(commands, [one, two])), bench.runs)
        record(table, job, [one, two], row)
    table.notes.append("The serial share follows from the speed-up by Amdahl's law.")
    return table


def cluster(bench: Bench, jobs: list[Job]) -> Table:
    table = Table(["Job", "Local CPU", "Cluster CPU", "Ratio", "Goal"])

    def on_slurm(command: str) -> str:
        # The pause lets the tasks' processes be reaped, which is when their CPU time is counted.
        return shlex.join([str(WITH_SLURM), "sh", "-c", f"{command} && sleep 1"])

    def row() -> list[str]:
        here = statistics.median(local.cpu_times)
        there = statistics.median(spread.cpu_times) - statistics.median(idle.cpu_times)
        return [duration(here), duration(there), f"**{there / here:.2f}x**",
                "1.5x at most" + " (missed)" * (there > 1.5 * here)]

    for job in jobs:
        command = bench.command(job, "wring")
        options = shlex.quote(f"--cluster slurm --cluster-only --work {bench.scratch}/cluster")
        commands = [command, on_slurm(f"WRING_OPTIONS={options} {command}"), on_slurm("true")]
        (bench.scratch / "cluster").mkdir(exist_ok=True)
        local, spread, idle = map(bench.first_run, [job] * 3, ["local", "cluster", "idle"], commands)
        bench.repeat(job, list(zip(commands, [local, spread, idle])), bench.runs)
        record(table, job, [local, spread], row)
    table.notes.append("The cluster's figure covers the driver, the tasks and Slurm's helper for each task.")
    return table


@dataclass
class Suite:
    files: str
    runs: int
    run: Callable[[Bench, list[Job]], Table]


SUITES = {
    "headline": Suite("headline.toml", 5, against_peers),
    "breadth": Suite("breadth-*.toml", 3, against_peers),
    "scaling": Suite("scaling.toml", 3, scaling),
    "threads": Suite("headline.toml", 3, threads),
    "cluster": Suite("cluster.toml", 1, cluster),
}
