"""Reads job definitions. bench/jobs/README.md describes their keys."""

import shlex
import sys
import tomllib
from dataclasses import dataclass, field, fields, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent.parent / "jobs"
SMALL_RECORDS = 1000


@dataclass(frozen=True)
class Job:
    name: str
    records: int
    input: str = ""
    program: str = ""
    options: str = ""
    wring: str = ""
    types: str = ""
    compare: str = ""
    goal: float = 1
    pipe: bool = False
    peers: dict[str, str] = field(default_factory=dict)

    @property
    def command(self) -> str:
        """wring's shell command, with INPUT where the input goes."""
        words = ["wring", self.options, shlex.quote(self.program.strip()), "INPUT" * bool(self.input)]
        return self.wring or " ".join(filter(None, words))

    @property
    def can_pipe(self) -> bool:
        return bool(self.input) and "*" not in self.input and not self.input.endswith((".7z", ".zip"))


def read_job(name: str, table: dict[str, Any]) -> list[Job]:
    """The job, and its variants. Any key that is not one of Job's names a peer."""
    if sizes := table.pop("sizes", []):
        return [job for n in sizes for job in read_job(f"{name}/{n / 1e6:g}M", table | {"records": n})]
    variants = table.pop("also", [])
    own = {key.name: table.pop(key.name) for key in fields(Job) if key.name in table}
    job = Job(name, peers=table, **own)
    changes: dict[str, dict[str, Any]] = {"pipe": {"pipe": True}, "small": {"records": SMALL_RECORDS}}
    return [job] + [replace(job, name=f"{name}/{variant}", **changes[variant]) for variant in variants]


def load(pattern: str) -> list[Job]:
    jobs = []
    for path in sorted(FOLDER.glob(pattern)):
        tables = tomllib.loads(path.read_text())
        defaults = tables.pop("defaults")
        jobs += [job for name, table in tables.items() for job in read_job(name, defaults | table)]
    return jobs


def select(jobs: list[Job], patterns: list[str], scale: float, pipe: bool) -> list[Job]:
    for pattern in patterns:
        if not any(fnmatch(job.name, pattern) for job in jobs):
            sys.exit(f"no job of this suite matches {pattern}; --list shows them")
    return [
        replace(job, records=max(round(job.records * scale), 100), pipe=job.pipe or (pipe and job.can_pipe))
        for job in jobs
        if any(fnmatch(job.name, pattern) for pattern in patterns or ["*"])
    ]
