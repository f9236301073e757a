"""Runs commands in an empty folder, and measures them."""

import hashlib
import json
import os
import resource
import select
import shutil
import signal
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import outputs, peers
from .data import DataStore
from .jobs import Job

LONGEST_RUN = 600.0


@dataclass
class Result:
    """One tool's runs of one job."""

    tool: str
    times: list[float] = field(default_factory=list)
    cpu_times: list[float] = field(default_factory=list)
    user_times: list[float] = field(default_factory=list)
    peak_mb: float = 0
    digest: str = ""
    compressed_size: int = 0
    cut_off: bool = False
    error: str = ""

    @property
    def finished(self) -> bool:
        return not self.cut_off and not self.error

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


class Cache:
    """A dictionary that lasts between runs of the benchmark."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder

    def path(self, key: object) -> Path:
        return self.folder / hashlib.sha1(repr(key).encode()).hexdigest()

    def get(self, key: object) -> Any:
        return json.loads(self.path(key).read_text()) if self.path(key).exists() else None

    def put(self, key: object, value: Any) -> None:
        self.path(key).write_text(json.dumps(value))


class Bench:
    def __init__(self, data: DataStore, scratch: Path, runs: int, reuse_peers: bool) -> None:
        self.data = data
        self.scratch = scratch
        self.work = scratch / "work"
        self.runs = runs
        self.reuse_peers = reuse_peers
        self.cache = Cache(data.root / "cache")

    def command(self, job: Job, tool: str) -> str:
        text = job.command if tool == "wring" else job.peers[tool]
        return peers.command(job, tool, text, self.data.folder(job.records))

    def first_run(self, job: Job, tool: str, command: str, timeout: float = LONGEST_RUN) -> Result:
        """A timed run that also records the peak memory and the results."""
        for path in self.data.folder(job.records).glob(job.input) if job.input else []:
            subprocess.run(["cat", path], stdout=subprocess.DEVNULL, check=True)  # Into the page cache.
        # A process inherits its parent's peak, so the small GNU time stands between it and Python.
        peak_file = self.scratch / "peak"
        result = Result(tool)
        self.run(job, command, result, timeout, ("time", "--quiet", "--format=%M", f"--output={peak_file}"))
        if result.finished:
            result.peak_mb = int(peak_file.read_text()) / 1024
            result.compressed_size = outputs.compressed_size(self.work)
            result.digest = self.digest(job.compare)
        return result

    def repeat(self, job: Job, entrants: list[tuple[str, Result]], runs: int) -> None:
        """Takes turns, so that a change in the machine's mood falls on every command alike."""
        for _ in range(runs - 1):
            for command, result in entrants:
                if result.finished:
                    self.run(job, command, result)

    def digest(self, compare: str) -> str:
        exact = outputs.digest(self.work)
        if compare and self.cache.get((exact, compare)) is None:
            self.cache.put((exact, compare), outputs.digest(self.work, compare))
        return str(self.cache.get((exact, compare))) if compare else exact

    def run(self, job: Job, command: str, result: Result, timeout: float = LONGEST_RUN,
            prefix: tuple[str, ...] = ()) -> None:
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir()
        (self.work / "in").symlink_to(self.data.folder(job.records))
        own_time, messages = self.scratch / "own-time", self.scratch / "messages"
        own_time.unlink(missing_ok=True)
        environment = os.environ | {"OWN_TIME_FILE": str(own_time)}
        with open(self.work / "stdout", "wb") as stdout, open(messages, "wb") as stderr:
            started = time.perf_counter()
            process = subprocess.Popen([*prefix, "sh", "-c", command], cwd=self.work, env=environment,
                                       stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr,
                                       start_new_session=True)
        result.cut_off, status, usage = finish(process.pid, timeout)
        elapsed = time.perf_counter() - started
        process.returncode = status
        result.times.append(float(own_time.read_text()) if own_time.exists() and status == 0 else elapsed)
        result.cpu_times.append(usage.ru_utime + usage.ru_stime)
        result.user_times.append(usage.ru_utime)
        if status != 0 and not result.cut_off:
            result.error = f"status {status}: " + messages.read_text(errors="replace").strip()[-500:]


def finish(pid: int, timeout: float) -> tuple[bool, int, resource.struct_rusage]:
    """Waits for a process group's leader. Returns whether it was cut off, its status and what it used."""
    handle = os.pidfd_open(pid)
    try:
        ended, _, _ = select.select([handle], [], [], timeout)
    finally:
        os.close(handle)
        os.killpg(pid, signal.SIGKILL)
    _, status, usage = os.wait4(pid, 0)
    return not ended, os.waitstatus_to_exitcode(status), usage
