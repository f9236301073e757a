"""Installs the peers, and turns a job's definition into each one's command."""

import csv
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from .jobs import Job

CONDA_PACKAGES = ["duckdb-cli", "polars", "miller", "qsv"]
# Only these come from conda-forge: its folder also has a zstd and a Python that would hide the system's.
CONDA_PROGRAMS = {"duckdb": "duckdb", "mlr": "mlr", "qsv": "qsv", "polars-python": "python"}
VERSION_COMMANDS = {
    "wring": "wring --version",
    "DuckDB": "duckdb --version",
    "Polars": "polars-python -c 'import polars; print(polars.__version__)'",
    "Miller": "mlr --version",
    "qsv": "qsv --version",
    "GNU coreutils": "sort --version",
    "igzip": "dpkg-query -W isal",
    "zstd": "zstd --version",
}
RUN_POLARS = Path(__file__).with_name("run_polars.py")
SQL_TYPES = {"text": "VARCHAR", "int": "BIGINT", "money": "DECIMAL(18,2)", "float": "DOUBLE", "date": "DATE"}


def install(folder: Path) -> None:
    if all((folder / "bin" / program).exists() for program in CONDA_PROGRAMS.values()):
        return
    if not shutil.which("micromamba"):
        sys.exit(f"Install micromamba, or give --peers an environment of {', '.join(CONDA_PACKAGES)}.")
    create = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    subprocess.run([*create, "--prefix", str(folder), *CONDA_PACKAGES], stdout=sys.stderr, check=True)


def link(folder: Path, tools: Path) -> None:
    for name, program in CONDA_PROGRAMS.items():
        (tools / name).symlink_to(folder / "bin" / program)


def describe_setting() -> dict[str, str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    setting = {"Hardware": f"{cores} cores of {model[1] if model else platform.machine()}, {memory:.0f} GB"}
    for name, command in VERSION_COMMANDS.items():
        version = re.search(r"\d+(\.\d+)+", subprocess.getoutput(command))
        setting[name] = version[0] if version else "unknown"
    return setting


def duckdb_reader(job: Job, source: str, data: Path) -> str:
    """Declares every column, which saves DuckDB from sniffing and from converting what no step reads."""
    if ".csv" not in job.input:
        return f"'{source}'"
    first = shlex.quote(str(min(data.glob(job.input))))
    header = next(csv.reader([subprocess.getoutput(f"bsdcat {first} 2>/dev/null | head -1")]))
    types = dict(pair.split(":") for pair in job.types.split())
    columns = {name: SQL_TYPES[types.get(name, "text")] for name in header}
    compression = "gzip" if job.input.endswith(".gz") else "auto"
    return (f"read_csv('{source}', auto_detect=false, header=true, escape='\"', columns={columns}, "
            f"compression='{compression}')")


def command(job: Job, tool: str, text: str, data: Path) -> str:
    """The shell command that has `tool` do the job, given its entry in the job's definition."""
    source = "/dev/stdin" if job.pipe else f"in/{job.input}"
    text = text.strip()
    if tool == "duckdb":
        sql = text if ";" in text else f"COPY ({text}) TO 'out.csv'"
        text = shlex.join(["duckdb", "-c", sql.replace("INPUT", duckdb_reader(job, source, data))])
    elif tool == "polars":
        text = shlex.join(["polars-python", str(RUN_POLARS), source, job.types, text])
    else:
        text = text.replace("INPUT", "-" if job.pipe and tool in ("wring", "qsv") else source)
    return f"cat in/{job.input} | {{ {text}; }}" if job.pipe else text
