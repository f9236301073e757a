"""Reads transcripts, from .test files and from the console blocks of Markdown pages."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

MARK = re.compile(r"(?:\[|<!-- )(skip|only): ([a-z, ]+?)(?:\]| -->)")
STATUS = re.compile(r"\[(\d+)\]")


@dataclass(frozen=True)
class Mark:
    """`skip: a, b` and `only: a, b`, which pick the strategies that apply."""

    only: frozenset[str]
    skip: frozenset[str]

    @property
    def names(self) -> frozenset[str]:
        return (self.only | self.skip) - {"sanitized", "tsan"}

    def allows(self, strategy: str) -> bool:
        sanitizer = os.environ.get("SANITIZED")
        if sanitizer and self.skip & {"sanitized", sanitizer}:
            return False
        return strategy not in self.skip and (not self.only or strategy in self.only)


@dataclass
class Command:
    line: int
    text: str
    mark: Mark
    expected: list[str] = field(default_factory=list)
    status: int = 0

    def accepts(self, output: str) -> bool:
        """Whether the output is as expected. Line ends after its last line do not count."""
        pattern = "".join(
            r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
            for line in self.expected
        )
        output = output.rstrip("\n")
        return re.fullmatch(pattern, output + "\n" if output else "") is not None


@dataclass
class Case:
    path: Path
    title: str
    commands: list[Command]

    def allowed(self, strategies: list[str]) -> list[str]:
        return [name for name in strategies if any(command.mark.allows(name) for command in self.commands)]


def read_mark(text: str) -> Mark:
    def named(wanted: str) -> frozenset[str]:
        lists = [names for kind, names in MARK.findall(text) if kind == wanted]
        return frozenset(",".join(lists).replace(",", " ").split())

    return Mark(named("only"), named("skip"))


def read_commands(lines: list[str], first_line: int, mark: Mark) -> list[Command]:
    commands: list[Command] = []
    for number, line in enumerate(lines, first_line):
        if line.startswith("$ "):
            commands.append(Command(number, line[2:], mark))
        elif commands and not commands[-1].expected and (line.startswith("> ") or line == ">"):
            commands[-1].text += "\n" + line[2:]
        elif commands:
            commands[-1].expected.append(line)
    for command in commands:
        drop_final_blanks(command.expected)
        if command.expected and (status := STATUS.fullmatch(command.expected[-1])):
            command.status = int(status[1])
            command.expected.pop()
            drop_final_blanks(command.expected)
    return commands


def drop_final_blanks(lines: list[str]) -> None:
    while lines and not lines[-1]:
        lines.pop()


def read_test_file(path: Path, lines: list[str]) -> list[Case]:
    # Only a `# ` line after a blank one is a title, so that expected output can hold such lines too.
    starts = [i for i, line in enumerate(lines) if line.startswith("# ") and (i == 0 or not lines[i - 1])]
    cases = []
    for start, end in zip([0] + starts, starts + [len(lines)]):
        if commands := read_commands(lines[start:end], start + 1, read_mark(lines[start])):
            cases.append(Case(path, lines[start].removeprefix("# "), commands))
    return cases


def read_page(path: Path, lines: list[str]) -> list[Case]:
    commands = []
    for start, line in enumerate(lines):
        if line == "```console":
            block = lines[start + 1:lines.index("```", start)]
            commands += read_commands(block, start + 2, read_mark(" ".join(lines[max(start - 2, 0):start])))
    return [Case(path, "examples", commands)] if commands else []


def read_cases(path: Path) -> list[Case]:
    lines = path.read_bytes().decode(errors="backslashreplace").split("\n")
    return read_page(path, lines) if path.suffix == ".md" else read_test_file(path, lines)
