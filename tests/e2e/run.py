#!/usr/bin/env python3
"""Runs transcripts against wring, each under every strategy. docs/development.md gives the format."""

import argparse
import contextlib
import difflib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from transcript import Case, Command, read_cases

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
END_OF_COMMAND = "--end of command--"
MAX_DIFF_LINES = 40

# The environment of each strategy. {tools} is the folder that prepare_tools fills.
STRATEGIES: dict[str, dict[str, str]] = {
    "default": {},
    "serial": {"WRING_OPTIONS": "--threads 1"},
    "blocks": {"WRING_OPTIONS": "--threads 3 --block-size 64"},
    "spill": {"WRING_OPTIONS": "--memory 16M", "WRING_SHARE": "4K"},
    "scalar": {"WRING_SIMD": "off"},
    "pipe": {"LD_PRELOAD": "{tools}/files_as_pipes.so"},
}


def prepare_tools(tools: Path, wring: Path, strategies: list[str]) -> None:
    (tools / "wring").symlink_to(wring.resolve(strict=True))
    if "pipe" in strategies:
        shim = ["-o", str(tools / "files_as_pipes.so"), str(HERE / "files_as_pipes.c")]
        subprocess.run(["cc", "-shared", "-fPIC", "-pthread", *shim], check=True)


def describe_mismatch(command: Command, output: str, status: str) -> str:
    expected = command.expected + [f"[{command.status}]"]
    actual = (output.rstrip("\n").split("\n") if output else []) + [f"[{status}]"]
    diff = list(difflib.unified_diff(expected, actual[:1000], lineterm=""))[3:3 + MAX_DIFF_LINES]
    lines = ["$ " + command.text.replace("\n", "\n  > "), *diff]
    return "\n".join("  " + line[:400].replace("\r", "\\r") for line in lines)


@dataclass
class Runner:
    tools: Path
    strategies: list[str]
    timeout: float
    once: bool

    def environment(self, strategy: str, scratch: Path) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("WRING_", "NO_COLOR"))}
        chosen = {k: v.format(tools=self.tools) for k, v in STRATEGIES[strategy].items()}
        return inherited | chosen | {
            "PATH": f"{self.tools}:{os.environ['PATH']}",
            "TMPDIR": str(scratch / "tmp"),
            "LC_ALL": "C.UTF-8",
            "ROOT": str(ROOT),
            "STRATEGY": strategy,
        }

    def execute(self, case: Case, strategy: str, scratch: Path) -> str:
        """Returns all that the commands print, each one's part ended by a line with its status."""
        folder = scratch / "case"
        folder.mkdir()
        (scratch / "tmp").mkdir()
        if case.path.suffix == ".md" and (ROOT / "samples").is_dir():
            shutil.copytree(ROOT / "samples", folder / "samples")
        script = [
            'source "$ROOT/tests/e2e/prelude.sh"',
            f"end_of_command() {{ local status=$?; printf '\\n%s\\n' {END_OF_COMMAND!r}$status; "
            "return $status; }",
            *(f"{command.text}\nend_of_command" for command in case.commands),
        ]
        (scratch / "script").write_text("\n".join(script) + "\n")
        with open(scratch / "output", "ab") as output:
            shell = subprocess.Popen(
                ["bash", "../script"], cwd=folder, env=self.environment(strategy, scratch),
                stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
            try:
                shell.wait(self.timeout)
            except subprocess.TimeoutExpired:
                output.write(f"\n(timed out after {self.timeout:g} s)".encode())
            # The shell leads its own process group, which holds whatever the case left running.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        return (scratch / "output").read_bytes().decode(errors="backslashreplace")

    def check(self, case: Case) -> str | None:
        """Returns a report of the first command that goes wrong, in the first strategy where one does."""
        for strategy in case.allowed(self.strategies)[:1 if self.once else None]:
            with tempfile.TemporaryDirectory(prefix="wring-case-", ignore_cleanup_errors=True) as scratch:
                printed = self.execute(case, strategy, Path(scratch))
            parts = re.split(f"\n{END_OF_COMMAND}(\\d+)\n", printed) + ["did not finish"]
            for command, output, status in zip(case.commands, parts[::2], parts[1::2]):
                right = status == str(command.status) and command.accepts(output)
                if not status.isdigit() or (command.mark.allows(strategy) and not right):
                    place = f"{os.path.relpath(case.path)}:{command.line}"
                    mismatch = describe_mismatch(command, output, status)
                    return f"FAIL {place} ({strategy}) {case.title}\n{mismatch}"
        return None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wring", type=Path, help="the program to test")
    parser.add_argument("files", type=Path, nargs="*", help="default: tests/e2e/*.test, README.md, docs/*.md")
    parser.add_argument("-s", "--strategies", default=",".join(STRATEGIES), help="default: %(default)s")
    parser.add_argument("--once", action="store_true", help="use only the first strategy that a case allows")
    parser.add_argument("-k", "--title", default="", help="run only cases whose title holds this text")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cases at once")
    parser.add_argument("-t", "--timeout", type=float, default=60, help="seconds for one run of a case")
    return parser.parse_intermixed_args()


def main() -> int:
    arguments = parse_arguments()
    files = arguments.files or [*HERE.glob("*.test"), *ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]
    cases = [case for path in sorted(files) for case in read_cases(path) if arguments.title in case.title]
    strategies = arguments.strategies.split(",")
    named = set(strategies).union(*(command.mark.names for case in cases for command in case.commands))
    if unknown := named - STRATEGIES.keys():
        sys.exit(f"no strategy named {', '.join(sorted(unknown))}; there are {', '.join(STRATEGIES)}")
    cases = [case for case in cases if case.allowed(strategies)]

    failed = 0
    with tempfile.TemporaryDirectory(prefix="wring-tools-") as tools:
        prepare_tools(Path(tools), arguments.wring, strategies)
        runner = Runner(Path(tools), strategies, arguments.timeout, arguments.once)
        with ThreadPoolExecutor(arguments.jobs) as pool:
            for report in filter(None, pool.map(runner.check, cases)):
                failed += 1
                print(report, flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
